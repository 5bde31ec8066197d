name: campus with measured delays
iterations: 200
topology: { kind: file, path: campus.edges }
cost: { kind: least-squares }
data: { kind: linear-model, dimension: 3 }
algorithms:
  - { name: diffusion, stepSize: 0.05 }
network:
  delay: { kind: file, path: pings.csv }
