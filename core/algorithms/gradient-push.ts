import { addScaled, defineAlgorithm } from '../plugin.js';
import { debias, initPushSum, waitsBecause } from './push-sum.js';

/** x ← push(x − μg); s ← push(s); w ← x / s */
export const gradientPush = defineAlgorithm({
  name: 'gradient-push',
  description: 'Gradient-push: a gradient step, then push-sum. It fits any network.',
  exchanges: 1,
  network: 'any',
  waitsBecause,
  pushes: true,
  stacks: true,
  init: initPushSum,
  *iterate(agent, { x, s }) {
    addScaled(x, x, -agent.stepSize, agent.gradient());
    const received = yield [x, s];
    received.push(x, 0);
    received.push(s, 1);
    debias(agent, x, s);
  },
});
