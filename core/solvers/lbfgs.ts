import type { MaybeYield } from '../maybe-yield.js';
import { addScaled } from '../vector.js';
import { inner, lineSearch, moved, norm, type SmoothFunction, type Point } from './line-search.js';
import { OutOfBudget } from './types.js';

const MEMORY = 12;
const ITERATIONS = 3000;
/** Iterations with no new smallest gradient after which rounding is taken to have won. */
const PATIENCE = 100;

interface Pair {
  step: Float64Array;
  change: Float64Array;
  product: number;
}

/** Nocedal's two loops: minus the gradient, times the inverse Hessian that the pairs imply. */
function directionFrom(gradient: Float64Array, pairs: Pair[]): Float64Array {
  const last = pairs.at(-1);
  const scale = last ? last.product / inner(last.change, last.change) : 1 / norm(gradient);
  const direction = gradient.map((it) => -it);
  const shares = pairs.toReversed().map(({ step, change, product }) => {
    const share = inner(step, direction) / product;
    addScaled(direction, direction, -share, change);
    return share;
  });
  for (let i = 0; i < direction.length; i++) direction[i] *= scale;
  for (const { step, change, product } of pairs) {
    addScaled(direction, direction, shares.pop()! - inner(change, direction) / product, step);
  }
  return direction;
}

/** Limited-memory BFGS, until the gradient is `small` or stops shrinking, or the budget ends. Gives the best point. */
export async function lbfgs(
  objective: SmoothFunction,
  start: Point,
  small: number,
  maybeYield: MaybeYield,
) {
  const pairs: Pair[] = [];
  let point = start;
  let best = { point, size: norm(point.gradient), at: 0 };
  for (let i = 0; i < ITERATIONS && best.size > small && i - best.at < PATIENCE; i++) {
    const direction = directionFrom(point.gradient, pairs);
    const next = await lineSearch(objective, point, direction, 0.5).catch((error) => {
      if (!(error instanceof OutOfBudget)) throw error;
    });
    if (!next) return { ...best.point, cutShort: true };
    if (next === point) break;
    const step = moved(next.w, -1, point.w);
    const change = moved(next.gradient, -1, point.gradient);
    const product = inner(step, change);
    if (product > 0 && pairs.push({ step, change, product }) > MEMORY) pairs.shift();
    point = next;
    const size = norm(point.gradient);
    const lower = point.value < best.point.value - 1e-12 * Math.abs(point.value);
    if (size < best.size || lower) best = { point, size, at: i };
    await maybeYield();
  }
  return { ...best.point, cutShort: false };
}
