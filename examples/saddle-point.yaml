# Agents with similar goals and noisy data, with late feedback and no common clock. Staying close to their
# neighbours averages the noise away, so they have about half the regret of agents that learn alone.
name: saddle-point
seed: 1
iterations: 2000
topology: { kind: ring, agents: 8 }
cost: { kind: least-squares }
data: { kind: linear-model, dimension: 2, modelVariance: 0.0025, noiseVariance: 3 }
proximity: { gamma: 0.1 }
domain: { kind: ball, radius: 5 }
algorithms:
  - name: saddle-point
    label: asynchronous
    maxStaleness: 5
    feedbackDelay: { kind: uniform, max: 5 }
  - name: online-gradient
    label: alone
    maxStaleness: 5
    feedbackDelay: { kind: uniform, max: 5 }
network:
  delay: { kind: uniform, minMs: 1, maxMs: 3 }
  computeMs: 1
