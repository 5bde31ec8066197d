// Decentralized Langevin dynamics with several local steps, on a loss that is not convex.
// It shows what an algorithm may draw and log, and a metric of one's own.
import { defineAlgorithm, defineLinearCost, defineMetric, dot, exp } from 'peergrad/plugin';

const langevin = defineAlgorithm({
  name: 'langevin',
  description: 'Noisy local steps on fresh rows, then one combination.',
  parameters: {
    steps: { type: 'integer', default: 2, min: 1, description: 'Before each combination.' },
    temperature: { type: 'number', default: 1e-4, min: 0, description: 'Of the added noise.' },
  },
  exchanges: 1,
  network: 'balanced',
  init: () => ({}),
  *iterate(agent, _, { steps, temperature }) {
    const { w, dimension, stepSize } = agent;
    const deviation = Math.sqrt(2 * stepSize * temperature);
    for (let step = 0; step < steps; step++) {
      agent.nextBatch();
      const g = agent.gradient();
      for (let trial = 0, at = 0; trial < agent.trials; trial++, at += dimension) {
        const random = agent.random(trial);
        for (let i = at; i < at + dimension; i++)
          w[i] += deviation * random.normal() - stepSize * g[i];
        agent.log('squared gradient', trial, dot(g, at, g, at, dimension));
      }
    }
    (yield [w]).mix(w);
  },
});

const wrong = (prediction, y) => 1 / (1 + exp(y * prediction));

const sigmoid = defineLinearCost({
  name: 'sigmoid',
  description: 'A smooth count of mistakes, which is not convex.',
  target: 'class',
  loss: wrong,
  slope: (prediction, y) => -y * wrong(prediction, y) * wrong(prediction, -y),
  curvature: (p, y) => wrong(p, y) * wrong(p, -y) * (1 - 2 * wrong(p, y)),
});

const largestNorm = defineMetric({
  name: 'largestNorm',
  title: 'Largest norm',
  description: 'The largest ‖w‖ of any agent.',
  measure: ({ w }) => Math.sqrt(dot(w, 0, w, 0, w.length)),
  combine: 'max',
});

export default { algorithms: [langevin], costs: [sigmoid], metrics: [largestNorm] };
