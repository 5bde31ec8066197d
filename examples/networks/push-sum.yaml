# On a directed graph, plain averaging agrees on the wrong value. Push-sum finds the mean.
name: push-sum
iterations: 200
topology:
  kind: edges
  directed: true
  edges: [[0, 1], [1, 2], [2, 3], [3, 4], [4, 5], [5, 6], [6, 0], [0, 3], [0, 5], [2, 5]]
cost: { kind: least-squares }
data: { kind: linear-model, dimension: 10 }
start: local
algorithms:
  - { name: diffusion, label: plain averaging, stepSize: 0, force: true }
  - { name: gradient-push, label: push-sum, stepSize: 0 }
