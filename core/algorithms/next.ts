import { addScaled, defineAlgorithm } from '../plugin.js';
import { waitsBecause } from './exactness.js';
import { initTracking, track } from './tracking.js';

/** t ← mix(t) + g − g⁻; w ← mix(w − μt) */
export const next = defineAlgorithm({
  name: 'next',
  description: 'NEXT: diffusion along a tracked mean gradient.',
  exchanges: 2,
  network: 'balanced',
  waitsBecause,
  unified: () => ({ combine: [0, 1], dual: [1, -2, 1], penalty: [1, -1] }),
  stacks: true,
  init: initTracking,
  *iterate(agent, { t, lastG }) {
    const { w } = agent;
    (yield [t]).mix(t);
    track(t, agent.gradient(), lastG);
    addScaled(w, w, -agent.stepSize, t);
    (yield [w]).mix(w);
  },
});
