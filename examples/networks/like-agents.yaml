# Asynchrony does not win. All agents are alike, so lock-step waits little, and its messages are never stale.
# Each run has about the step that brings it to the target soonest.
name: like-agents
seconds: 2
topology: { kind: ring, agents: 8 }
cost: { kind: least-squares }
data: { kind: linear-model, dimension: 4 }
batch: full
target: { curve: msd, below: 1e-6 }
algorithms:
  - { name: push-pull, label: lock-step, stepSize: 0.13 }
  - { name: push-pull, label: asynchronous, stepSize: 0.2, asynchronous: true }
network:
  delay: { kind: constant, ms: 1 }
  computeMs: { kind: lognormal, medianMs: 10, sigma: 0.1 }
