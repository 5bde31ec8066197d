/** The MSD and its two parts. */
import { squaredDistance } from '../vector.js';
import type { BuiltInMetric } from './types.js';

export const msd: BuiltInMetric = {
  name: 'msd',
  title: 'Mean-square deviation',
  description: 'The mean over agents and trials of ‖w° − wₖ‖².',
  scale: 'db',
  range: [0, Infinity],
  needs: ['optimum'],
  field: { file: 'msd', short: 'MSD', axis: 'MSD (dB)', band: true, byAgent: true },
  measure: ({ w, optimum }) => squaredDistance(w, 0, optimum!, 0, w.length),
};

export const centroidError: BuiltInMetric = {
  name: 'centroidError',
  title: 'Centroid error',
  description: "The MSD's first part: the squared distance from the agents' mean to w°.",
  scale: 'db',
  needs: ['optimum'],
  field: { file: 'centroid', short: 'Centroid', axis: 'Centroid error (dB)' },
  compare: ({ centroid, optimum }) => squaredDistance(centroid, 0, optimum!, 0, centroid.length),
};

export const disagreement: BuiltInMetric = {
  name: 'disagreement',
  title: 'Disagreement',
  description: "The MSD's second part: the agents' mean squared distance from their mean.",
  scale: 'db',
  field: { file: 'disagreement', short: 'Disagreement', axis: 'Disagreement (dB)' },
  compare({ iterates, centroid }) {
    const n = centroid.length;
    let sum = 0;
    for (let at = 0; at < iterates.length; at += n)
      sum += squaredDistance(iterates, at, centroid, 0, n);
    return sum / (iterates.length / n);
  },
};
