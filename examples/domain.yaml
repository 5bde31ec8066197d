# The agents' models lie near (1, 1, 1), outside the ball, so w° is on its boundary.
name: domain
iterations: 2000
trials: 10
topology: { kind: ring, agents: 8 }
cost: { kind: least-squares }
data: { kind: linear-model, dimension: 3, modelVariance: 0.1 }
domain: { kind: ball, radius: 1 }
algorithms:
  - { name: dgd, stepSize: 0.01 }
  - { name: diffusion, stepSize: 0.01 }
  - { name: non-cooperative, stepSize: 0.01 }
  - { name: centralized, stepSize: 0.01 }
