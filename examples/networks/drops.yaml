# Lost messages cost diffusion little until most are lost. The dashed line is the exact prediction.
name: drops
iterations: 600
trials: 500
topology: { kind: ring, agents: 8 }
schedule: { kind: drops, rate: 0 }
cost: { kind: least-squares }
data: { kind: linear-model, dimension: 4, modelVariance: 0.1 }
algorithms:
  - { name: diffusion, stepSize: 0.02 }
sweep:
  schedule.rate: [0, 0.2, 0.4, 0.6, 0.8, 0.9]
