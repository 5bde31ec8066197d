import { addScaled, defineAlgorithm } from '../plugin.js';
import { initTracking, track } from './tracking.js';

/** t ← t + g − g⁻; w ← mix(w − μt); t ← push(t) */
export const pushPull = defineAlgorithm({
  name: 'push-pull',
  description: 'Push-Pull: iterates are pulled and tracked gradients pushed. It fits any network.',
  exchanges: 1,
  network: 'any',
  accepts: { asynchrony: true, absence: true, staleness: true },
  pushes: true,
  stacks: true,
  init: initTracking,
  *iterate(agent, { t, lastG }) {
    const { w } = agent;
    track(t, agent.gradient(), lastG);
    addScaled(w, w, -agent.stepSize, t);
    const received = yield [w, t];
    received.mix(w, 0);
    received.push(t, 1);
  },
});
