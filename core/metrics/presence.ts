import type { BuiltInMetric } from './types.js';

export const agentsPresent: BuiltInMetric = {
  name: 'agentsPresent',
  title: 'Agents present',
  description: 'The agents that a sample covers. Every other curve is over these alone.',
  scale: 'linear',
  range: [0, Infinity],
  needs: ['timeout'],
  measure: () => 1,
  combine: 'sum',
};
