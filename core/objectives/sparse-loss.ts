/**
 * Sums over the entries of sparse rows. A centred row is a sparse row plus `absent`, which all rows share,
 * so that part is taken once for all of them.
 */
import type { SparseRows } from '../data/row-set.js';
import type { LinearCost, Parameters, Values } from '../plugin.js';
import { addTwiceScaled, dot } from '../vector.js';
import type { StoredLoss } from './exact.js';
import { CALL } from './row-loss.js';

/** The part of hᵀw that all rows share, for the weights that start at `at`. */
export const sharedDot = ({ absent, centred }: SparseRows, w: Float64Array, at: number) =>
  centred ? dot(absent, 0, w, at, absent.length) : 0;

/** The rest of it. */
export function ownDot(rows: SparseRows, row: number, w: Float64Array, at: number): number {
  const { starts, columns, values, absent } = rows;
  let sum = 0;
  for (let j = starts[row], end = starts[row + 1]; j < end; j++)
    sum += (values[j] - absent[columns[j]]) * w[at + columns[j]];
  return sum;
}

export function addShared(out: Float64Array, at: number, scale: number, rows: SparseRows): void {
  if (rows.centred) addTwiceScaled(out, at, 1, scale, rows.absent, 0, rows.absent.length);
}

export function addOwn(
  out: Float64Array,
  at: number,
  scale: number,
  rows: SparseRows,
  row: number,
) {
  const { starts, columns, values, absent } = rows;
  for (let j = starts[row], end = starts[row + 1]; j < end; j++)
    out[at + columns[j]] += scale * (values[j] - absent[columns[j]]);
}

/** A linear cost on sparse rows. Unless they are centred, it has the bits of the same rows in full. */
export class SparseLoss implements StoredLoss {
  readonly work = { gradient: 0, hessian: 0 };

  constructor(
    private readonly cost: LinearCost,
    private readonly values: Values<Parameters>,
    private readonly rows: SparseRows,
  ) {
    const { starts, absent, targets } = rows;
    this.work.gradient = 6 * rows.values.length + 2 * CALL * targets.length + 4 * absent.length;
    for (let row = 0; row < targets.length; row++) {
      const entries = starts[row + 1] - starts[row];
      this.work.hessian += 2 * entries * entries + CALL;
    }
  }

  mean(w: Float64Array, at: number, places: Int32Array, out?: Float64Array): number {
    const { cost, values, rows } = this;
    const shared = sharedDot(rows, w, at);
    let [sum, slopes] = [0, 0];
    out?.fill(0, at, at + rows.absent.length);
    for (let i = 0; i < places.length; i++) {
      const row = places[i];
      const prediction = shared + ownDot(rows, row, w, at);
      sum += cost.loss(prediction, rows.targets[row], values);
      if (!out) continue;
      const slope = cost.slope(prediction, rows.targets[row], values) / places.length;
      addOwn(out, at, slope, rows, row);
      slopes += slope;
    }
    if (out) addShared(out, at, slopes, rows);
    return sum / places.length;
  }

  /** With h = s + a: Σ c h hᵀ = Σ c s sᵀ + (Σ c h) aᵀ + a (Σ c s)ᵀ. */
  addHessians(out: Float64Array, w: Float64Array, places: Int32Array): void {
    const { cost, rows } = this;
    const { starts, columns, values, absent, targets } = rows;
    const n = absent.length;
    const shared = sharedDot(rows, w, 0);
    const weighted = new Float64Array(n);
    let total = 0;
    for (const row of places) {
      const curvature = cost.curvature(shared + ownDot(rows, row, w, 0), targets[row], this.values);
      for (let j = starts[row]; j < starts[row + 1]; j++)
        addOwn(out, columns[j] * n, curvature * (values[j] - absent[columns[j]]), rows, row);
      addOwn(weighted, 0, curvature, rows, row);
      total += curvature;
    }
    for (let i = 0; rows.centred && i < n; i++) {
      addShared(out, i * n, weighted[i] + total * absent[i], rows);
      addTwiceScaled(out, i * n, 1, absent[i], weighted, 0, n);
    }
  }
}
