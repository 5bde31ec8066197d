import { defineLinearCost } from '../plugin.js';

export const sigmoid = (x: number) => 1 / (1 + Math.exp(-x));
/** log(1 + eˣ), without overflow. */
export const softplus = (x: number) => Math.max(x, 0) + Math.log1p(Math.exp(-Math.abs(x)));

export const logistic = defineLinearCost({
  name: 'logistic',
  description: 'log(1 + exp(−y hᵀw)), y = ±1',
  target: 'class',
  convex: true,
  loss: (prediction, y) => softplus(-y * prediction),
  slope: (prediction, y) => -y * sigmoid(-y * prediction),
  curvature: (prediction) => sigmoid(prediction) * sigmoid(-prediction),
});
