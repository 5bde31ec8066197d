import { addScaled, defineAlgorithm } from '../plugin.js';

/** w ← P[prox(w − μ · (mean of all agents' g))] */
export const centralized = defineAlgorithm({
  name: 'centralized',
  description: 'Baseline outside the graph: a hub averages all gradients.',
  exchanges: 2,
  accepts: { l1: true, domain: true },
  // With the hub's matrix 11ᵀ/K in place of A.
  unified: () => ({ combine: [0, 1], dual: [0], penalty: [0], fromAnyStart: true }),
  init: () => ({}),
  *iterate(agent) {
    const g = agent.gradient();
    yield [g];
    const mean = (yield [g]).from(0);
    addScaled(agent.w, agent.w, -agent.stepSize, mean);
    agent.prox(agent.w);
    agent.project(agent.w);
  },
  hub: {
    init: () => ({}),
    *iterate({ w: mean, neighbours: { length: agents } }) {
      const received = yield [mean];
      mean.fill(0);
      for (let j = 0; j < agents; j++) addScaled(mean, mean, 1, received.from(j));
      for (let i = 0; i < mean.length; i++) mean[i] /= agents;
      yield [mean];
    },
  },
});
