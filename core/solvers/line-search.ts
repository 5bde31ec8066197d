import { dot } from '../vector.js';
import type { Evaluation } from './types.js';

export type SmoothFunction = (w: Float64Array, hessian: boolean) => Promise<Evaluation>;
export type SearchPoint = Evaluation & { w: Float64Array };

export const inner = (a: Float64Array, b: Float64Array) => dot(a, 0, b, 0, a.length);
export const norm = (a: Float64Array) => Math.sqrt(inner(a, a));
export const moved = (w: Float64Array, length: number, direction: Float64Array) =>
  w.map((x, i) => x + length * direction[i]);

const TRIES = 60;

/**
 * Goes along a descent direction of a convex cost until the slope is at most `flatness` of what it
 * was. It steers by slopes, which stay accurate after differences of values have sunk into rounding.
 * Gives `from` back if it finds nothing better.
 */
export async function lineSearch(
  objective: SmoothFunction,
  from: SearchPoint,
  direction: Float64Array,
  flatness: number,
): Promise<SearchPoint> {
  const initial = inner(from.gradient, direction);
  let low = { length: 0, slope: initial, point: from };
  let high = { length: Infinity, slope: Infinity };
  for (let tries = 0, length = 1; tries < TRIES && initial < 0; tries++) {
    const w = moved(from.w, length, direction);
    if (length < 1 && w.every((x, i) => x === low.point.w[i])) break;
    const point = { w, ...(await objective(w, false)) };
    const slope = inner(point.gradient, direction);
    const noHigher = slope <= 0 || point.value <= from.value + 1e-10 * Math.abs(from.value);
    if (Math.abs(slope) <= -flatness * initial && noHigher) return point;
    if (slope < 0) low = { length, slope, point };
    else high = { length, slope };
    if (high.length === Infinity) {
      length *= slope > initial ? Math.min(initial / (initial - slope), 100) : 100;
    } else {
      // The secant is exact for a quadratic. Across a kink it crawls, so halve in turn with it.
      const secant = low.slope / (low.slope - high.slope) || 0;
      const halve = tries > 1 && tries % 2 === 0;
      const share = halve ? (low.length > 0 ? 0.5 : 0.01) : Math.min(Math.max(secant, 1e-3), 0.99);
      length = low.length + share * (high.length - low.length);
    }
  }
  return low.point;
}
