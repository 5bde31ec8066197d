import { defineLinearCost } from '../plugin.js';

export const leastSquares = defineLinearCost({
  name: 'least-squares',
  description: '½ (y − hᵀw)²',
  target: 'number',
  convex: true,
  quadratic: true,
  loss: (prediction, y) => 0.5 * (y - prediction) * (y - prediction),
  slope: (prediction, y) => prediction - y,
  curvature: () => 1,
});
