# `peergrad tune` picks the step on the validation rows, so the held-out rows still give a fair score.
name: panels-tuning
iterations: 200
topology: { kind: ring, agents: 4 }
cost: { kind: least-squares }
data:
  {
    kind: file,
    path: panels.csv,
    target: power,
    split: { column: site },
    holdout: 0.2,
    validation: 0.2,
  }
algorithms:
  - { name: exact-diffusion, stepSize: 0.01 }
sweep:
  algorithms.*.stepSize: [0.003, 0.01, 0.03, 0.1, 0.3]
trials: 10
