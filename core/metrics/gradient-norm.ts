import { dot } from '../vector.js';
import type { BuiltInMetric } from './types.js';

export const gradientNorm: BuiltInMetric = {
  name: 'gradientNorm',
  title: 'Gradient norm',
  description: "‖∇J‖ at the agents' mean.",
  scale: 'log',
  range: [0, Infinity],
  needs: ['cost', 'smooth'],
  evaluate: ({ gradient }) => Math.sqrt(dot(gradient, 0, gradient, 0, gradient.length)),
};
