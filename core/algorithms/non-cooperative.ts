import { defineAlgorithm } from '../plugin.js';

/** w ← P[prox(w − μg)] */
export const nonCooperative = defineAlgorithm({
  name: 'non-cooperative',
  description: 'Baseline: every agent learns alone.',
  exchanges: 0,
  accepts: { asynchrony: true, l1: true, domain: true },
  waitsBecause: 'it exchanges nothing',
  unified: () => ({ combine: [1], dual: [0], penalty: [0], fromAnyStart: true }),
  stacks: true,
  init: () => ({}),
  // eslint-disable-next-line require-yield
  *iterate(agent) {
    agent.descend();
    agent.prox(agent.w);
    agent.project(agent.w);
  },
});
