# A small step lags behind a drifting target, and a large one is noisy. peergrad predict finds the best.
name: drift
iterations: 2000
trials: 100
topology: { kind: ring, agents: 8 }
cost: { kind: least-squares }
data: { kind: linear-model, dimension: 4, modelVariance: 0, drift: 0.0001 }
start: 1
algorithms:
  - { name: diffusion, stepSize: 0.025 }
sweep:
  algorithms.diffusion.stepSize: [0.003, 0.006, 0.012, 0.025, 0.05, 0.1, 0.2]
