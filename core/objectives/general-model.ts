import type { AnyModel } from './model-loss.js';
import type { GeneralCost } from './types.js';

/** The model that takes the mean of a general cost over a batch. */
export function generalModel(cost: GeneralCost, size: number): AnyModel {
  let ofRow: Float64Array | undefined;
  return {
    name: cost.name,
    description: cost.description,
    quadratic: cost.quadratic,
    init: () => ({ size }),
    loss(w, batch, _state, parameters) {
      let sum = 0;
      for (let r = 0; r < batch.count; r++) sum += cost.loss(w, batch.row(r), parameters);
      return sum / batch.count;
    },
    gradient(w, batch, gradient, _state, parameters) {
      const { count } = batch;
      const own = (ofRow ??= new Float64Array(size));
      for (let r = 0; r < count; r++) {
        cost.gradient(own, w, batch.row(r), parameters);
        for (let i = 0; i < size; i++) gradient[i] += own[i] / count;
      }
    },
    lossAndGradient(w, batch, gradient, state, parameters) {
      this.gradient!(w, batch, gradient, state, parameters);
      return this.loss!(w, batch, state, parameters);
    },
  };
}
