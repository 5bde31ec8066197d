import { dot, squaredDistance } from '../vector.js';
import type { BuiltInMetric } from './types.js';

export const loss: BuiltInMetric = {
  name: 'loss',
  title: 'Loss',
  description: "The cost J, with its penalties, at the agents' mean.",
  needs: ['cost'],
  evaluate: ({ loss }) => loss,
};

export const suboptimality: BuiltInMetric = {
  name: 'suboptimality',
  title: 'Suboptimality',
  description: "The cost at the agents' mean, less that at w°.",
  scale: 'log',
  range: [0, Infinity],
  needs: ['cost', 'optimum'],
  evaluate({ loss, optimalLoss, centroid, optimum }) {
    const gap = loss - optimalLoss;
    const n = centroid.length;
    const apart =
      squaredDistance(centroid, 0, optimum!, 0, n) > 1e-6 * dot(centroid, 0, centroid, 0, n);
    // Near w°, rounding can give a lower loss. Elsewhere that shows w° to be only a local minimum.
    return apart && gap < -1e-9 * Math.abs(optimalLoss) ? gap : Math.max(0, gap);
  },
};
