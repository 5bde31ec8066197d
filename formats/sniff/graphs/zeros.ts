import { fault } from '../../graphs/listing.js';
import { lineFor } from '../sniffed.js';

/** As shares of the largest weight, or of 1: solvers leave less than this where they mean 0. */
const SOLVER_ERROR = 1e-6;
/** How many times larger than all such weights every other must be. */
const GAP = 1e3;

export function askZeros(doubt: string, bound: number, shown: string) {
  const advice = `If they are no edges, add to topology ${lineFor('zeroBelow', Number(bound.toPrecision(1)))}. If they are edges, add ${lineFor('zeroBelow', 0)}`;
  return fault(shown, undefined, `${doubt} ${advice}`);
}

/** The size under which a weight is 0. */
export function sniffZero(weights: number[], shown: string): number {
  const sizes = weights.map(Math.abs);
  const largest = (some: number[]) => some.reduce((a, b) => Math.max(a, b), 0);
  const bound = Math.max(SOLVER_ERROR * Math.min(1, largest(sizes)), Number.MIN_VALUE);
  const noise = largest(sizes.filter((size) => size < bound));
  if (sizes.every((size) => size <= noise || size >= GAP * noise)) return bound;
  throw askZeros(`weights such as ${noise} may be a solver's zeros.`, bound, shown);
}
