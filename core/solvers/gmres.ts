import type { MaybeYield } from '../maybe-yield.js';
import { addScaled } from '../vector.js';
import { inner } from './line-search.js';

const TOLERANCE = 1e-12;
const MOST_STEPS = 500;

/** Solves apply(x) = b by GMRES with no restarts. Undefined if it has not converged in its steps. */
export async function gmres(
  apply: (x: Float64Array) => Float64Array,
  b: Float64Array,
  maybeYield: MaybeYield,
): Promise<Float64Array | undefined> {
  const size = Math.sqrt(inner(b, b));
  if (size === 0) return b;
  const basis = [b.map((it) => it / size) as Float64Array];
  // The Hessenberg matrix by columns, made triangular by Givens rotations as it grows.
  const columns: number[][] = [];
  const rotations: [cos: number, sin: number][] = [];
  const target = [size];
  for (let n = 0; Math.abs(target[n]) > TOLERANCE * size; n++) {
    if (n === MOST_STEPS) return undefined;
    const next = apply(basis[n]);
    const column = basis.map((vector) => {
      const share = inner(next, vector);
      addScaled(next, next, -share, vector);
      return share;
    });
    const rest = Math.sqrt(inner(next, next));
    basis.push(next.map((it) => it / rest));
    rotations.forEach(([cos, sin], i) => {
      const [upper, lower] = [column[i], column[i + 1]];
      column.splice(i, 2, cos * upper + sin * lower, cos * lower - sin * upper);
    });
    const length = Math.hypot(column[n], rest);
    rotations.push([column[n] / length, rest / length]);
    target.splice(n, 1, ...[column[n], -rest].map((it) => (target[n] * it) / length));
    columns.push(column.with(n, length));
    await maybeYield();
  }
  const x = new Float64Array(b.length);
  for (let n = columns.length - 1; n >= 0; n--) {
    const multiple = target[n] / columns[n][n];
    columns[n].forEach((entry, i) => (target[i] -= multiple * entry));
    addScaled(x, x, multiple, basis[n]);
  }
  return x;
}
