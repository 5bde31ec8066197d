# The same cameras on wide, fast loops, so that each can find the target alone, but at a higher regret.
name: uav-wide
iterations: 4000
topology: { kind: ring, agents: 8 }
cost: { kind: bearing }
data: { kind: uav, loopRadius: 10, period: 200 }
proximity: { gamma: 0.1 }
domain: { kind: ball, radius: 20 }
algorithms:
  - name: saddle-point
    label: asynchronous
    feedbackDelay: { kind: uniform, max: 5 }
    maxStaleness: 5
  - name: saddle-point
    label: synchronous
  - name: online-gradient
    label: alone
    feedbackDelay: { kind: uniform, max: 5 }
    maxStaleness: 5
network:
  delay: { kind: uniform, minMs: 0.5, maxMs: 2 }
  computeMs: 1
