# Plain averaging: each agent starts at its own value and only mixes. A denser graph agrees in fewer iterations.
name: averaging
iterations: 150
topology: { kind: ring, agents: 8 }
cost: { kind: least-squares }
data: { kind: linear-model, dimension: 10 }
start: local
target: { curve: msd, below: 1.0e-6 }
algorithms:
  - { name: diffusion, label: averaging, stepSize: 0 }
sweep:
  topology.kind: [path, ring, star, complete]
