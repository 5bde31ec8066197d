import { addScaled, defineAlgorithm } from '../plugin.js';
import { waitsBecause } from './exactness.js';
import { initTracking, track } from './tracking.js';

/** t ← mix(t + g − g⁻); w ← mix(w − μt) */
export const augDgm = defineAlgorithm({
  name: 'aug-dgm',
  description: 'Aug-DGM: gradient tracking that adapts before both combinations.',
  exchanges: 2,
  network: 'balanced',
  waitsBecause,
  unified: () => ({ combine: [0, 0, 1], dual: [1, -2, 1], penalty: [0] }),
  stacks: true,
  init: initTracking,
  *iterate(agent, { t, lastG }) {
    const { w } = agent;
    track(t, agent.gradient(), lastG);
    (yield [t]).mix(t);
    addScaled(w, w, -agent.stepSize, t);
    (yield [w]).mix(w);
  },
});
