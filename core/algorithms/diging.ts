import { addScaled, defineAlgorithm } from '../plugin.js';
import { waitsBecause } from './exactness.js';
import { initTracking, track } from './tracking.js';

/** t ← mix(t) + g − g⁻; w ← mix(w) − μt */
export const diging = defineAlgorithm({
  name: 'diging',
  description: 'DIGing: DGD along a tracked mean gradient.',
  exchanges: 1,
  network: 'balanced',
  waitsBecause,
  unified: () => ({ combine: [1], dual: [1, -2, 1], penalty: [1, 0, -1] }),
  stacks: true,
  init: initTracking,
  *iterate(agent, { t, lastG }) {
    const { w } = agent;
    const g = agent.gradient();
    const received = yield [w, t];
    received.mix(t, 1);
    track(t, g, lastG);
    received.mix(w, 0);
    addScaled(w, w, -agent.stepSize, t);
  },
});
