/** The figures of online learning under proximity constraints. */
import type { BuiltInMetric } from './types.js';

/** The agents measure their losses. Those of the comparator are taken off once it is known. */
export const regret: BuiltInMetric = {
  name: 'regret',
  title: 'Network delayed regret',
  description:
    'The delayed losses so far, less those of the best fixed points that meet every constraint.',
  scale: 'linear',
  needs: ['regret'],
  field: { file: 'regret', short: 'Regret', axis: 'Reg(t)', band: true, byAgent: true },
  measure: ({ totalLoss }) => totalLoss,
  combine: 'sum',
};

export const discrepancy: BuiltInMetric = {
  name: 'discrepancy',
  title: 'Network discrepancy',
  description:
    "The sum over edges of each one's accumulated excess over γ, where that is positive.",
  scale: 'linear',
  range: [0, Infinity],
  needs: ['regret'],
  field: { file: 'discrepancy', short: 'Discrepancy', axis: 'ND(t)', band: true },
  edges: { measure: (agent, j) => agent.excess(j), join: (a, b) => Math.max(0, (a + b) / 2) },
};
