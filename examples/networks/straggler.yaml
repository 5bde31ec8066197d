# Asynchrony wins. Agent 0 is ten times slower than the others, and lock-step goes at its pace.
# Each run has about the step that brings it to the target soonest.
name: straggler
seconds: 4
topology: { kind: ring, agents: 8 }
cost: { kind: least-squares }
data: { kind: linear-model, dimension: 4 }
batch: full
target: { curve: msd, below: 1e-6 }
algorithms:
  - { name: push-pull, label: lock-step, stepSize: 0.13 }
  - { name: push-pull, label: asynchronous, stepSize: 0.3, asynchronous: true }
network:
  delay: { kind: constant, ms: 2 }
  computeMs: { default: 5, agents: { 0: 50 } }
