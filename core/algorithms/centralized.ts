import { addScaled, defineAlgorithm } from '../plugin.js';

/** w ← P[prox(w − μ · (mean of all agents' g))] */
export const centralized = defineAlgorithm({
  name: 'centralized',
  description: 'Baseline outside the graph: a hub averages all gradients.',
  exchanges: 1,
  hub: true,
  accepts: { l1: true, domain: true },
  waitsBecause: 'it runs outside the graph',
  // With the hub's matrix 11ᵀ/K in place of A.
  unified: () => ({ combine: [0, 1], dual: [0], penalty: [0], fromAnyStart: true }),
  init: (agent) => ({ mean: agent.vector() }),
  *iterate(agent, { mean }) {
    (yield [agent.gradient()]).mix(mean);
    addScaled(agent.w, agent.w, -agent.stepSize, mean);
    agent.prox(agent.w);
    agent.project(agent.w);
  },
});
