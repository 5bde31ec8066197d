import { Random } from '../random.js';
import { inner, moved } from '../solvers/line-search.js';
import type { Objective } from './objective.js';
import { orNaN, randomDirection } from './probing.js';

const LINES = 12;
/** The scale of w is not known, so the distances double from 1/16 to 16,384. */
const DISTANCES = Array.from({ length: 19 }, (_, i) => (1 << i) / 16);
const ALONG_LINE = [...DISTANCES.toReversed().map((it) => -it), 0, ...DISTANCES];

/** Along any line, a convex cost's slope never falls. This tries lines near `centre`, on some `rows`. */
export function looksConvex(
  objective: Objective,
  rows: Float64Array,
  centre: Float64Array,
): boolean {
  const { dimension, data } = objective;
  const random = new Random(['convex']);
  const batch = { size: rows.length / data.width, rows, rowsAt: () => 0 };
  const gradient = new Float64Array(dimension);
  for (let line = 0; line < LINES && batch.size > 0; line++) {
    const direction = randomDirection(random, dimension);
    const through = moved(centre, line % 3, randomDirection(random, dimension));
    const slopeAt = (w: Float64Array) => {
      // Outside the cost's domain, the formula for its gradient may still give a number.
      if (!Number.isFinite(objective.loss(w, 0, batch))) return NaN;
      objective.gradient(gradient, w, batch);
      return inner(gradient, direction);
    };
    const slopes = ALONG_LINE.map((it) => orNaN(() => slopeAt(moved(through, it, direction))));
    const sizes = slopes.filter(Number.isFinite).map(Math.abs);
    const usual = sizes.sort((a, b) => a - b)[sizes.length >> 1];
    const falls = (slope: number, before: number) =>
      slope < before - 1e-7 * (Math.abs(slope) + Math.abs(before) + usual);
    if (slopes.some((slope, i) => falls(slope, slopes[i - 1]))) return false;
  }
  return true;
}
