import { exp, log1p } from '../math.js';
import type { LinearCost } from '../plugin.js';
import { expectedLogisticCost, type ClosedForm } from './exact.js';

export const sigmoid = (x: number) => 1 / (1 + exp(-x));
/** log(1 + eˣ), without overflow. */
export const softplus = (x: number) => Math.max(x, 0) + log1p(exp(-Math.abs(x)));

export const logistic: LinearCost & ClosedForm = {
  name: 'logistic',
  description: 'log(1 + exp(−y hᵀw)), y = ±1',
  target: 'class',
  convex: true,
  needsEveryClass: true,
  loss: (prediction, y) => softplus(-y * prediction),
  slope: (prediction, y) => -y * sigmoid(-y * prediction),
  curvature: (prediction) => sigmoid(prediction) * sigmoid(-prediction),
  expected: expectedLogisticCost,
};
