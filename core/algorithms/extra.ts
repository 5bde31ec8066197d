import { defineAlgorithm } from '../plugin.js';
import { waitsBecause } from './exactness.js';

/** m = half(w); y ← y + w − m; w ← m − μg − y */
export const extra = defineAlgorithm({
  name: 'extra',
  description: 'EXTRA: DGD with a dual variable that removes its bias.',
  exchanges: 1,
  network: 'undirected',
  accepts: { compression: 'fine' },
  waitsBecause,
  unified: () => ({ combine: [1], dual: [0.5, -0.5], penalty: [0.5, -0.5] }),
  stacks: true,
  init: (agent) => ({ y: agent.vector(), mixed: agent.vector() }),
  *iterate(agent, { y, mixed }) {
    const { w, stepSize } = agent;
    const g = agent.gradient();
    (yield [w]).mix(mixed);
    for (let i = 0; i < w.length; i++) {
      const m = (w[i] + mixed[i]) / 2;
      y[i] += w[i] - m;
      w[i] = m - stepSize * g[i] - y[i];
    }
  },
});
