# Agent 3 is gone for 1.2 s. The others learn on without it, and all reach w° once it is back.
# Here a partition takes it away. Under an orchestrator, you can kill its node and start it again.
name: outage
iterations: 1000
topology: { kind: ring, agents: 6 }
cost: { kind: least-squares }
data: { kind: linear-model, dimension: 4 }
batch: full
algorithms:
  - { name: push-pull, stepSize: 0.03, neighbourTimeoutMs: 300 }
network:
  computeMs: 4
  partitions: [{ atMs: 800, forMs: 1200, agents: [3] }]
