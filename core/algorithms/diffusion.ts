import { defineAlgorithm } from '../plugin.js';

/** w ← P[prox(mix(w − μg))] */
export const diffusion = defineAlgorithm({
  name: 'diffusion',
  description: 'Adapt, then combine.',
  exchanges: 1,
  network: 'balanced-on-average',
  accepts: { asynchrony: true, staleness: true, absence: true, l1: true, domain: true },
  unified: () => ({ combine: [0, 1], dual: [0], penalty: [0], fromAnyStart: true }),
  stacks: true,
  init: () => ({}),
  *iterate(agent) {
    agent.descend();
    (yield [agent.w]).mix(agent.w);
    agent.prox(agent.w);
    agent.project(agent.w);
  },
});
