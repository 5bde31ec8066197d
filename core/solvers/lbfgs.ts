import type { MaybeYield } from '../maybe-yield.js';
import { addScaled } from '../vector.js';
import {
  inner,
  lineSearch,
  moved,
  norm,
  type SmoothFunction,
  type SearchPoint,
} from './line-search.js';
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

/** The last few steps, each with the change of the gradient that it made. */
export class QuasiNewton {
  private pairs: Pair[] = [];

  learn(from: SearchPoint, to: SearchPoint): void {
    const [step, change] = [moved(to.w, -1, from.w), moved(to.gradient, -1, from.gradient)];
    const product = inner(step, change);
    if (product > 0 && this.pairs.push({ step, change, product }) > MEMORY) this.pairs.shift();
  }

  /** False if it knew nothing. */
  forget(): boolean {
    return this.pairs.splice(0).length > 0;
  }

  /** With `isFree`, it keeps to those coordinates, in which alone the gradient may be nonzero. */
  direction(gradient: Float64Array, isFree?: (i: number) => boolean): Float64Array {
    if (!isFree) return directionFrom(gradient, this.pairs);
    const free = Int32Array.from(gradient.keys()).filter(isFree);
    const part = (v: Float64Array) => new Float64Array(free.length).map((_, j) => v[free[j]]);
    const pairs = this.pairs
      .map(({ step, change }) => [part(step), part(change)])
      .map(([step, change]) => ({ step, change, product: inner(step, change) }))
      .filter(({ product }) => product > 0);
    const direction = new Float64Array(gradient.length);
    directionFrom(part(gradient), pairs).forEach((x, j) => (direction[free[j]] = x));
    return direction;
  }
}

/** Limited-memory BFGS, until the gradient is `small` or stops shrinking, or the budget ends. Gives the best point. */
export async function lbfgs(
  objective: SmoothFunction,
  start: SearchPoint,
  small: number,
  maybeYield: MaybeYield,
) {
  const memory = new QuasiNewton();
  let point = start;
  let best = { point, size: norm(point.gradient), at: 0 };
  for (let i = 0; i < ITERATIONS && best.size > small && i - best.at < PATIENCE; i++) {
    const direction = memory.direction(point.gradient);
    const next = await lineSearch(objective, point, direction, 0.5).catch((error) => {
      if (!(error instanceof OutOfBudget)) throw error;
    });
    if (!next) return { ...best.point, cutShort: true };
    if (next === point) break;
    memory.learn(point, next);
    point = next;
    const size = norm(point.gradient);
    const lower = point.value < best.point.value - 1e-12 * Math.abs(point.value);
    if (size < best.size || lower) best = { point, size, at: i };
    await maybeYield();
  }
  return { ...best.point, cutShort: false };
}
