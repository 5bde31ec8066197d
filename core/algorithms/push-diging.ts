import { addScaled, defineAlgorithm } from '../plugin.js';
import { debias, initPushSum, waitsBecause } from './push-sum.js';
import { initTracking, track } from './tracking.js';

/** t ← t + g − g⁻; x ← push(x − μt); s ← push(s); t ← push(t); w ← x / s */
export const pushDiging = defineAlgorithm({
  name: 'push-diging',
  description: 'Push-DIGing: push-sum along a tracked mean gradient. It fits any network.',
  exchanges: 1,
  network: 'any',
  accepts: { compression: 'fixed-links' },
  waitsBecause,
  pushes: true,
  stacks: true,
  init: (agent) => ({ ...initPushSum(agent), ...initTracking(agent) }),
  *iterate(agent, { x, s, t, lastG }) {
    track(t, agent.gradient(), lastG);
    addScaled(x, x, -agent.stepSize, t);
    const received = yield [x, s, t];
    [x, s, t].forEach((vector, field) => received.push(vector, field));
    debias(agent, x, s);
  },
});
