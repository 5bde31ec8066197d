/** For the checks that try a plugin's cost at points of their own. */
import type { Random } from '../random.js';
import { norm } from '../solvers/line-search.js';

/** A cost need not be defined at every such point. */
export function orNaN(compute: () => number): number {
  try {
    return compute();
  } catch {
    return NaN;
  }
}

export function randomDirection(random: Random, dimension: number, length = 1): Float64Array {
  const v = new Float64Array(dimension).map(() => random.normal());
  const scale = length / norm(v);
  return v.map((x) => scale * x);
}
