import type { MaybeYield } from '../maybe-yield.js';
import { addScaled, meanOf } from '../vector.js';
import type { Objective } from './objective.js';

/** A prime, so that each group meets all phases of rows that repeat with a period. */
const GROUPS = 31;

/**
 * Draws of the error that the gradient on an agent's generated rows has, against its expectation. Each is
 * how far one group of the rows is from them all, scaled to the variance of the whole.
 */
export async function gradientErrors(
  { rowLoss, data, dimension }: Objective,
  w: Float64Array,
  maybeYield: MaybeYield,
): Promise<Float64Array[]> {
  const groups = Math.min(GROUPS, data.count!);
  const size = Math.floor(data.count! / groups);
  const means = Array.from({ length: groups }, () => new Float64Array(dimension));
  const gradient = new Float64Array(dimension);
  for (let row = 0; row < groups * size; row++) {
    rowLoss.gradient(gradient, w, 0, data.rows as Float64Array, row * data.width, 1);
    addScaled(means[row % groups], means[row % groups], 1 / size, gradient);
    if (row % 256 === 0) await maybeYield();
  }
  const overall = meanOf(means);
  return means.map((own) => own.map((g, i) => (g - overall[i]) / Math.sqrt(groups - 1)));
}
