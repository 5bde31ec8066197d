/** What a cost can do, in whichever of the three forms it is defined. No data is needed to tell. */
import type { Cost, Model } from './types.js';

export interface Traits {
  /** It has a coefficient for each feature and prediction. */
  linear: boolean;
  /** It is a point with a meaning of its own, or one coefficient for each feature, so it can be near a `truth`. */
  comparable: boolean;
  drawsStart: boolean;
  predicts: boolean;
  rowGradients: boolean;
  /** It has a penalty of its own, with a proximal step. */
  proximal: boolean;
  /** It takes no time for the zeros of sparse rows. */
  skipsZeros: boolean;
  /** The time of one of its multiplications, where one in JavaScript takes 1. */
  price: number;
}

export const isModel = (cost: Cost): cost is Model => 'lossAndGradient' in cost;

export function traitsOf(cost: Cost): Traits {
  const model = isModel(cost) ? cost : undefined;
  const byPrediction = 'slope' in cost;
  const linear = byPrediction || Boolean(model?.linear);
  return {
    linear,
    comparable: !model || (linear && model.target !== 'classes'),
    drawsStart: Boolean(model?.start),
    predicts: byPrediction || Boolean(model?.predict),
    rowGradients: !model || Boolean(model.rowGradients),
    proximal: Boolean(model?.prox),
    skipsZeros: byPrediction || Boolean(model?.inPlace),
    price: model?.inPlace?.price ?? 1,
  };
}
