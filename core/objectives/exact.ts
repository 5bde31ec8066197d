/** An agent's whole cost J_k, without its l2 term: for `batch: full`, and to find w°. */
import type { AgentModel } from '../data/linear-model.js';
import { countOf, placesUpTo, readerOf, type RowSet } from '../data/row-set.js';
import type { MaybeYield } from '../maybe-yield.js';
import type { Evaluation } from '../solvers/types.js';
import { expectedLogistic } from '../theory/logistic-expectation.js';
import {
  addScaled,
  addScaledDifference,
  dot,
  scaledDifference,
  squaredDistance,
} from '../vector.js';
import { MeanLoss, type RowLoss, type StoredLoss } from './row-loss.js';

export interface ExactCost {
  /** Its Hessian is at hand. */
  hasMoments?: true;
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

/** What is known of a built-in cost on the rows of `linear-model`. */
export interface ClosedForm {
  /** Gives the cost's expectation over an agent's rows, which follow `model`. */
  expected?(data: AgentModel, model: Float64Array): ExactCost;
  /** The loss is ½ (y − hᵀw)², so the gradient is linear in the error and the local model is the minimizer. */
  squaredError?: true;
}

/** Multiplications between turns of the event loop. */
const SLICE = 3e7;

/** The places of `count` rows, in parts that each take a short time, if all take `work`. */
export function slicesOf(count: number, work: number): Int32Array[] {
  const [all, size] = [placesUpTo(count), Math.ceil((count * SLICE) / work)];
  return Array.from({ length: count && Math.ceil(count / size) }, (_, i) =>
    all.subarray(i * size, (i + 1) * size),
  );
}

export function meanOverStored(loss: StoredLoss, count: number): ExactCost {
  const all = placesUpTo(count);
  return {
    value: (w, at) => loss.mean(w, at, all),
    gradient: (out, w, at) => void loss.mean(w, at, all, out),
    async evaluate(w, wanted, maybeYield) {
      const [gradient, part] = [new Float64Array(w.length), new Float64Array(w.length)];
      const hessian = wanted ? new Float64Array(w.length * w.length) : undefined;
      let value = 0;
      for (const places of slicesOf(count, loss.work.gradient + (wanted ? loss.work.hessian : 0))) {
        const share = places.length / count;
        value += share * loss.mean(w, 0, places, part);
        addScaled(gradient, gradient, share, part);
        if (hessian) loss.addHessians(hessian, w, places);
        await maybeYield();
      }
      return { value, gradient, hessian: hessian?.map((sum) => sum / count) };
    },
  };
}

/** Rows that are not kept as doubles are written out one by one, and give the same bits. */
export function meanOverRows(loss: RowLoss, rows: RowSet, width: number): ExactCost {
  const count = countOf(rows, width);
  const read = readerOf(rows, width);
  const evaluate: ExactCost['evaluate'] = async (w, hessian, maybeYield) => {
    const total = new MeanLoss(loss, w, hessian);
    const stride = Math.ceil(50_000 / (hessian ? width * width : width));
    for (let row = 0; row < count; row++) {
      if (rows instanceof Float64Array) total.add(rows, row * width);
      else total.add(read(row), 0);
      if (row % stride === 0) await maybeYield();
    }
    return total.mean();
  };
  if (rows instanceof Float64Array) {
    return {
      evaluate,
      value: (w, at) => loss.mean(w, at, rows, 0, count),
      gradient: (out, w, at) => loss.gradient(out, w, at, rows, 0, count),
    };
  }
  // Only a cost with a target has such rows, and this one is linear.
  const slope = new Float64Array(1);
  return {
    evaluate,
    value(w, at) {
      let sum = 0;
      for (let row = 0; row < count; row++) sum += loss.mean(w, at, read(row), 0, 1);
      return sum / count;
    },
    gradient(out, w, at) {
      out.fill(0, at, at + width - 1);
      for (let row = 0; row < count; row++) {
        const full = read(row);
        loss.takeSlopes(slope, 0, w, at, full, 0);
        slope[0] /= count;
        loss.addSlopes(out, at, 1, slope, full, 0);
      }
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
    hasMoments: true,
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
