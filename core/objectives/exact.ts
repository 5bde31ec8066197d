/** An agent's whole cost J_k, without its l2 term: for `batch: full`, and to find w°. */
import type { AgentModel } from '../data/linear-model.js';
import type { MaybeYield } from '../maybe-yield.js';
import type { Evaluation } from '../solvers/types.js';
import { expectedLogistic } from '../theory/logistic-expectation.js';
import { addScaledDifference, dot, scaledDifference, squaredDistance } from '../vector.js';
import { MeanLoss, type RowLoss } from './row-loss.js';

export interface ExactCost {
  value(w: Float64Array, at: number): number;
  /** For the point that starts at `at`, written to the same place in `out`. */
  gradient(out: Float64Array, w: Float64Array, at: number): void;
  /** Adds `scale` times the gradient to the point, in one pass and with the same bits as in two. */
  addGradient?(w: Float64Array, at: number, scale: number): void;
  evaluate(
    w: Float64Array,
    hessian: boolean,
    maybeYield: MaybeYield,
  ): Promise<Evaluation> | Evaluation;
}

export function meanOverRows(loss: RowLoss, rows: Float64Array, width: number): ExactCost {
  const count = rows.length / width;
  return {
    value: (w, at) => loss.sum(w, at, rows, 0, count) / count,
    gradient: (out, w, at) => loss.gradient(out, w, at, rows, 0, count),
    async evaluate(w, hessian, maybeYield) {
      const total = new MeanLoss(loss, w, hessian);
      const stride = Math.ceil(50_000 / (hessian ? width * width : width));
      for (let row = 0; row < count; row++) {
        total.add(rows, row * width);
        if (row % stride === 0) await maybeYield();
      }
      return total.mean();
    },
  };
}

/** A quadratic cost's gradient is affine, so one pass over the rows serves every iteration. */
export async function withMoments(
  cost: ExactCost,
  n: number,
  maybeYield: MaybeYield,
): Promise<ExactCost> {
  const { value, gradient, hessian } = await cost.evaluate(new Float64Array(n), true, maybeYield);
  return {
    // A solver starts at 0, so its one Hessian is at hand.
    evaluate: (w, wanted, maybeYield) =>
      wanted && w.every((x) => x === 0)
        ? { value, gradient: gradient.slice(), hessian: hessian!.slice() }
        : cost.evaluate(w, wanted, maybeYield),
    value(w, at) {
      let sum = value;
      for (let i = 0; i < n; i++)
        sum += w[at + i] * (gradient[i] + dot(hessian!, i * n, w, at, n) / 2);
      return sum;
    },
    gradient(out, w, at) {
      for (let i = 0; i < n; i++) out[at + i] = gradient[i] + dot(hessian!, i * n, w, at, n);
    },
  };
}

/** ½ (σ_h² ‖w − w_k°‖² + σ_v²) */
export function expectedSquares(data: AgentModel, model: Float64Array): ExactCost {
  const { regressorVariance, noiseVariance, dimension: n } = data;
  const cost: ExactCost = {
    value: (w, at) => (regressorVariance * squaredDistance(w, at, model, 0, n) + noiseVariance) / 2,
    gradient(out, w, at) {
      if (out.length === n) return scaledDifference(out, regressorVariance, w, model);
      for (let i = 0; i < n; i++) out[at + i] = regressorVariance * (w[at + i] - model[i]);
    },
    addGradient: (w, at, scale) => addScaledDifference(w, at, scale, regressorVariance, model),
    evaluate(w, wanted) {
      const gradient = new Float64Array(n);
      cost.gradient(gradient, w, 0);
      const hessian = wanted ? new Float64Array(n * n) : undefined;
      for (let i = 0; hessian && i < n; i++) hessian[i * n + i] = regressorVariance;
      return { value: cost.value(w, 0), gradient, hessian };
    },
  };
  return cost;
}

export function expectedLogisticCost(data: AgentModel, model: Float64Array): ExactCost {
  const evaluate = expectedLogistic(data, model);
  const evaluateAt = (w: Float64Array, at: number) =>
    evaluate(w.subarray(at, at + model.length), false);
  return {
    evaluate,
    value: (w, at) => evaluateAt(w, at).value,
    gradient: (out, w, at) => out.set(evaluateAt(w, at).gradient, at),
  };
}
