/** How well generated rows stand for their expectation. `errors` are draws of the error of a gradient on them. */
import type { MaybeYield } from '../maybe-yield.js';
import { curvatureOf, diagonalOf } from './curvature.js';
import { lbfgs } from './lbfgs.js';
import { inner, moved, norm, type SmoothFunction } from './line-search.js';

/** Up to this many unknowns, one Hessian serves all draws. Past it, a few draws are alike enough. */
const FEW_UNKNOWNS = 64;
const SOLVES = 2;

const meanSquare = (all: Float64Array[]) =>
  all.reduce((sum, it) => sum + inner(it, it), 0) / all.length;

/** The expected squared distance of the `fitted` minimizer from the true one: how far those errors move it. */
export async function fitError(
  objective: SmoothFunction,
  fitted: Float64Array,
  errors: Float64Array[],
  maybeYield: MaybeYield,
): Promise<number> {
  const n = fitted.length;
  const { value, gradient, hessian } = await objective(fitted, n <= FEW_UNKNOWNS);
  if (hessian) {
    // Under l1 or in a domain, w° can be unique where the Hessian is not regular.
    const curvature = await curvatureOf(hessian, diagonalOf(hessian, n), 1e-9, maybeYield);
    if (!curvature.flat) return meanSquare(errors.map(curvature.newtonStep));
  }
  const moves = [];
  for (const error of errors.slice(0, SOLVES)) {
    const tilt = moved(error, -1, gradient);
    const tilted: SmoothFunction = async (w) => {
      const plain = await objective(w, false);
      return {
        value: plain.value + inner(tilt, moved(w, -1, fitted)),
        gradient: moved(plain.gradient, 1, tilt),
      };
    };
    const start = { w: fitted, value, gradient: error };
    const { w } = await lbfgs(tilted, start, 1e-3 * norm(error), maybeYield);
    moves.push(moved(w, -1, fitted));
  }
  return meanSquare(moves);
}

/** Whether a gradient is no further from 0 than its error explains: eight deviations of the mean of z². */
export function isWithinError(gradient: Float64Array, errors: Float64Array[]): boolean {
  const n = gradient.length;
  let squares = 0;
  for (let i = 0; i < n; i++) {
    const variance = errors.reduce((sum, error) => sum + error[i] * error[i], 0) / errors.length;
    if (gradient[i] !== 0) squares += (gradient[i] * gradient[i]) / variance;
  }
  return squares / n <= 1.1 + 8 * Math.sqrt(2 / n);
}
