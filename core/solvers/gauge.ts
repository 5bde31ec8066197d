/**
 * `softmax` is the same if one number is added to all its intercepts, and no gradient changes their sum.
 * A penalty on that sum picks one of its minimizers, and moves none.
 */
import type { SmoothFunction } from './line-search.js';

export interface Gauge {
  /** The intercepts' places in w, and what they must sum to. */
  places: number[];
  sum: number;
}

/** How far the sum is from what it must be. */
export const offsetOf = ({ places, sum }: Gauge, w: Float64Array) =>
  places.reduce((total, i) => total + w[i], 0) - sum;

/** Gives the direction in which all `places` move together this curvature, in place. */
export function addCurvature(hessian: Float64Array, places: number[], curvature: number): void {
  const n = Math.sqrt(hessian.length);
  for (const i of places) for (const j of places) hessian[i * n + j] += curvature / places.length;
}

export function withGauge(objective: SmoothFunction, gauge: Gauge): SmoothFunction {
  const { places } = gauge;
  // That is about what the loss has along one intercept.
  const curvature = 1 / places.length;
  return async (w, withHessian) => {
    const { value, gradient, hessian } = await objective(w, withHessian);
    const offset = offsetOf(gauge, w);
    const slope = (curvature * offset) / places.length;
    for (const i of places) gradient[i] += slope;
    if (hessian) addCurvature(hessian, places, curvature);
    return { value: value + (slope * offset) / 2, gradient, hessian };
  };
}
