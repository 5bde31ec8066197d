# Eight agents learn one model from unlike data, over links that take 1 to 3 ms. Alone they end far from it.
# DGD and diffusion stop at a bias; DIGing and Exact diffusion remove it, and keep only the samples' noise.
name: consensus
seed: 1
iterations: 150
trials: 20
batch: 50
topology: { kind: erdos-renyi, agents: 8, p: 0.4 }
cost: { kind: least-squares }
data: { kind: linear-model, dimension: 3 }
algorithms:
  - { name: non-cooperative, stepSize: 0.2 }
  - { name: dgd, stepSize: 0.2 }
  - { name: diffusion, stepSize: 0.2 }
  - { name: exact-diffusion, stepSize: 0.2 }
  - { name: diging, stepSize: 0.2 }
network:
  delay: { kind: uniform, minMs: 1, maxMs: 3 }
