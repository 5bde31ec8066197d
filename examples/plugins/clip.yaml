# A step at which plain diffusion blows up. Needs --plugin examples/plugins/clip.js.
name: clip
iterations: 1000
topology: { kind: ring, agents: 4 }
cost: { kind: least-squares }
data: { kind: linear-model, dimension: 20 }
algorithms:
  - { name: diffusion, label: plain, stepSize: 0.4 }
  - { name: diffusion, label: clipped, stepSize: 0.4, transforms: [{ name: clip, bound: 0.5 }] }
