import type { BuiltInMetric } from './types.js';

export const zeroCoefficients: BuiltInMetric = {
  name: 'zeroCoefficients',
  title: 'Zero coefficients',
  description:
    "How many of the coefficients under l1 are 0 in an agent's model: the mean over agents.",
  scale: 'linear',
  range: [0, Infinity],
  needs: ['l1'],
  measure: ({ w, l1 }) => l1!.zeros!(w),
};
