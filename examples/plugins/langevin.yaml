# The cost is not convex, so there is no w° and no MSD. The loss and the plugin's own curves tell the runs apart.
# Needs --plugin examples/plugins/langevin.js.
name: langevin
iterations: 300
trials: 10
topology: { kind: ring, agents: 4 }
cost: { kind: sigmoid }
data: { kind: linear-model, dimension: 5, modelVariance: 0.1 }
evaluate: { points: 31 }
target: { curve: loss, below: 0.2 }
algorithms:
  - { name: diffusion, stepSize: 0.1 }
  - { name: langevin, stepSize: 0.1, steps: 4 }
