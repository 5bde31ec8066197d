import type { LinearCost } from '../plugin.js';
import { expectedSquares, type ClosedForm } from './exact.js';

export const leastSquares: LinearCost & ClosedForm = {
  name: 'least-squares',
  description: '½ (y − hᵀw)²',
  target: 'number',
  convex: true,
  quadratic: true,
  loss: (prediction, y) => 0.5 * (y - prediction) * (y - prediction),
  slope: (prediction, y) => prediction - y,
  curvature: () => 1,
  squaredError: true,
  expected: expectedSquares,
};
