import type { MaybeYield } from '../maybe-yield.js';
import { dot } from '../vector.js';

/** Multiplications between turns of the event loop. */
const SLICE = 1_000_000;

/**
 * Overwrites the lower triangle of an n × n matrix with L, where L Lᵀ is the matrix. Returns n, or
 * the first row whose pivot `accept` refuses; the rows above it are then factored. A row's leading
 * zeros cost nothing, which makes rings and grids cheap.
 */
export async function factor(
  matrix: Float64Array,
  n: number,
  accept: (pivot: number, row: number) => boolean,
  maybeYield: MaybeYield,
): Promise<number> {
  const first = new Int32Array(n);
  for (let i = 0, work = 0; i < n; i++) {
    while (first[i] < i && matrix[i * n + first[i]] === 0) first[i]++;
    const pivot = eliminate(matrix, n, i, first);
    if (!accept(pivot, i)) return i;
    matrix[i * n + i] = Math.sqrt(pivot);
    work += (i - first[i]) * (i - first[i]) + n;
    if (work > SLICE) {
      work = 0;
      await maybeYield();
    }
  }
  return n;
}

function eliminate(matrix: Float64Array, n: number, i: number, first: Int32Array): number {
  const row = i * n;
  let pivot = matrix[row + i];
  for (let j = first[i]; j < i; j++) {
    const from = Math.max(first[i], first[j]);
    const known = dot(matrix, row + from, matrix, j * n + from, j - from);
    const entry = (matrix[row + j] - known) / matrix[j * n + j];
    matrix[row + j] = entry;
    pivot -= entry * entry;
  }
  return pivot;
}

/** Solves Lᵀx = b in place, with as many rows of L as b has entries. */
export function substituteBack(lower: Float64Array, n: number, b: Float64Array): Float64Array {
  for (let i = b.length - 1; i >= 0; i--) {
    const x = (b[i] /= lower[i * n + i]);
    for (let j = 0; j < i; j++) b[j] -= lower[i * n + j] * x;
  }
  return b;
}

/** The x with L Lᵀ x = b. */
export function solve(lower: Float64Array, b: Float64Array): Float64Array {
  const n = b.length;
  const x = b.slice();
  for (let i = 0; i < n; i++) x[i] = (x[i] - dot(lower, i * n, x, 0, i)) / lower[i * n + i];
  return substituteBack(lower, n, x);
}
