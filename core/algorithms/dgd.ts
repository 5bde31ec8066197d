import { addScaled, defineAlgorithm } from '../plugin.js';

/** w ← P[prox(mix(w) − μg)] */
export const dgd = defineAlgorithm({
  name: 'dgd',
  description: 'Decentralized gradient descent: mix, then step along the old gradient.',
  exchanges: 1,
  network: 'balanced-on-average',
  accepts: { asynchrony: true, staleness: true, absence: true, l1: true, domain: true },
  unified: () => ({ combine: [1], dual: [0], penalty: [1, -1], fromAnyStart: true }),
  stacks: true,
  init: () => ({}),
  *iterate(agent) {
    const { w } = agent;
    const g = agent.gradient();
    (yield [w]).mix(w);
    addScaled(w, w, -agent.stepSize, g);
    agent.prox(w);
    agent.project(w);
  },
});
