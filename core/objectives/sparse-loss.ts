/**
 * Sums over the entries of sparse rows. A centred row is a sparse row plus `absent`, which all rows share,
 * so that part is taken once for all of them.
 */
import type { SparseRows } from '../data/row-set.js';
import type { LinearCost, Parameters, Values } from '../plugin.js';
import { addTwiceScaled, dot } from '../vector.js';
import { CALL, type StoredLoss } from './row-loss.js';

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
      this.work.hessian += entries * entries + CALL;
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
    const [weighted, own] = [new Float64Array(n), new Float64Array(n)];
    const lower = new Float64Array(n * n);
    let total = 0;
    for (let i = 0; i < places.length; i++) {
      const row = places[i];
      const curvature = cost.curvature(shared + ownDot(rows, row, w, 0), targets[row], this.values);
      for (let first = starts[row], j = first; j < starts[row + 1]; j++) {
        const at = columns[j] * n;
        const scale = curvature * (own[j - first] = values[j] - absent[columns[j]]);
        weighted[columns[j]] += scale;
        for (let k = first; k <= j; k++) lower[at + columns[k]] += scale * own[k - first];
      }
      total += curvature;
    }
    for (let i = 0; i < n; i++) {
      for (let j = 0; j < n; j++) {
        const centring = (weighted[i] + total * absent[i]) * absent[j] + absent[i] * weighted[j];
        out[i * n + j] += lower[i > j ? i * n + j : j * n + i] + centring;
      }
    }
  }
}
