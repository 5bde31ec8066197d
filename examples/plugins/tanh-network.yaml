# A network of your own, scored on held-out rows. Needs --plugin examples/plugins/tanh-network.js.
name: tanh-network
iterations: 3000
topology: { kind: ring, agents: [north, east, south, west] }
cost: { kind: tanh-network, units: 8 }
data:
  { kind: file, path: ../own-data/panels.csv, target: power, split: { column: site }, holdout: 0.2 }
batch: 8
algorithms:
  - { name: diffusion, stepSize: 0.002 }
  - { name: non-cooperative, stepSize: 0.002 }
