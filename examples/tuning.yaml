# Three algorithms, each at four steps and on five seeds. `peergrad tune` picks the best step of each.
name: tuning
iterations: 300
topology: { kind: ring, agents: 8 }
cost: { kind: least-squares }
data: { kind: linear-model, dimension: 5 }
algorithms:
  - { name: dgd, stepSize: 0.01 }
  - { name: diging, stepSize: 0.01 }
  - { name: exact-diffusion, stepSize: 0.01 }
sweep:
  algorithms.*.stepSize: [0.003, 0.01, 0.03, 0.1]
  seed: [1, 2, 3, 4, 5]
