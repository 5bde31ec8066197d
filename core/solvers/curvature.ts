import type { MaybeYield } from '../maybe-yield.js';
import { factor, solve, substituteBack } from './cholesky.js';
import { inner } from './line-search.js';

/** Curvature under this share of the columns' own is taken for rounding. */
const FLAT = 5e-14;
/** A pivot above this is never rounding, whatever the combination behind it. */
const CLEAR = 1e-6;

export type Curvature =
  | { newtonStep(gradient: Float64Array): Float64Array; flat?: undefined }
  /** The coordinates of a direction with no curvature. */
  | { flat: number[] };

export const diagonalOf = (matrix: Float64Array, n: number) =>
  Float64Array.from({ length: n }, (_, i) => matrix[i * n + i]);

/**
 * Factors a Hessian in units in which `reference`, a curvature for each coordinate, is 1. So the
 * verdict does not depend on the columns' units. `damping` is added to the diagonal in those units.
 */
export async function curvatureOf(
  hessian: Float64Array,
  reference: Float64Array,
  damping: number,
  maybeYield: MaybeYield,
): Promise<Curvature> {
  const n = reference.length;
  const unit = reference.map((it) => (it > 0 ? 1 / Math.sqrt(it) : 1));
  const matrix = hessian.map((it, at) => it * unit[Math.floor(at / n)] * unit[at % n]);
  for (let i = 0; i < n; i++) matrix[i * n + i] += damping;

  // The mix of earlier columns that comes nearest to this one. Its rounding adds up in the pivot.
  const combination = (row: number) =>
    substituteBack(matrix, n, matrix.slice(row * n, row * n + row));
  const accept = (pivot: number, row: number) => {
    if (pivot > CLEAR) return true;
    const mix = combination(row);
    return pivot > FLAT * (1 + inner(mix, mix));
  };
  const row = await factor(matrix, n, accept, maybeYield);
  if (row < n) {
    const mix = combination(row);
    return { flat: [...[...mix.keys()].filter((i) => Math.abs(mix[i]) > 1e-6), row] };
  }
  const scaled = (v: Float64Array, sign: number) => v.map((it, i) => sign * it * unit[i]);
  return { newtonStep: (gradient) => scaled(solve(matrix, scaled(gradient, 1)), -1) };
}
