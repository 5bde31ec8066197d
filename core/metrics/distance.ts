import { unstandardized } from '../data/units.js';
import { squaredDistance } from '../vector.js';
import type { BuiltInMetric } from './types.js';

export const distanceToTruth: BuiltInMetric = {
  name: 'distanceToTruth',
  title: 'Distance to the truth',
  description: "The mean over agents of the distance to each one's true point.",
  scale: 'log',
  needs: ['truth'],
  field: { file: 'distance', short: 'Distance', axis: 'Mean distance', byAgent: true },
  measure({ w, truth, table }) {
    if (!truth) return NaN;
    const terms = table?.target ? unstandardized(table, w) : w;
    // `centre: true` implies an intercept even where none is learnt, and the truth then has none.
    const implied = terms.length > w.length ? terms[w.length] : 0;
    return Math.sqrt(squaredDistance(terms, 0, truth, 0, w.length) + implied * implied);
  },
};
