# LASSO on generated data: NIDS and PG-EXTRA find w° and its zeros, and proximal DGD and diffusion stop short.
name: lasso
iterations: 600
batch: full
evaluate: { points: 60 }
topology: { kind: ring, agents: 8 }
cost: { kind: least-squares, l1: 1 }
data: { kind: linear-model, dimension: 40, modelVariance: 4 }
algorithms:
  - { name: dgd, stepSize: 0.05 }
  - { name: diffusion, stepSize: 0.05 }
  - { name: pg-extra, stepSize: 0.05 }
  - { name: nids, stepSize: 0.05 }
