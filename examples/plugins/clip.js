// A transform, which any algorithm can list: it bounds each coordinate of the gradient.
import { defineTransform } from 'peergrad/plugin';

const clip = defineTransform({
  name: 'clip',
  description: 'Bounds each coordinate of the gradient.',
  parameters: { bound: { type: 'number', above: 0, description: 'The largest magnitude.' } },
  init: () => ({}),
  gradient(g, agent, state, { bound }) {
    for (let i = 0; i < g.length; i++) g[i] = Math.max(-bound, Math.min(bound, g[i]));
  },
});

export default { transforms: [clip] };
