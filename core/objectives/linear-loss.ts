import { countOf, isSparse, readerOf, type RowSet } from '../data/row-set.js';
import type { LinearCost, Parameters, Values } from '../plugin.js';
import type { Work } from '../solvers/types.js';
import { addTwiceScaled, copyScaled, dot } from '../vector.js';
import { CALL, type RowLoss } from './row-loss.js';
import { ownDot, sharedDot, SparseLoss } from './sparse-loss.js';

/** A linear cost's work on a row can take less time than making a batch of it, so it is called row by row. */
export class LinearLoss implements RowLoss {
  readonly slopes = 1;
  readonly outputs = 1;

  constructor(
    private readonly cost: LinearCost,
    private readonly values: Values<Parameters>,
    readonly size: number,
    readonly biases: number[],
  ) {}

  mean(w: Float64Array, wAt: number, rows: Float64Array, at: number, count: number) {
    const n = this.size;
    let sum = 0;
    for (let row = 0; row < count; row++, at += n + 1) {
      sum += this.cost.loss(dot(rows, at, w, wAt, n), rows[at + n], this.values);
    }
    return sum / count;
  }

  gradient(
    out: Float64Array,
    w: Float64Array,
    wAt: number,
    rows: Float64Array,
    at: number,
    count: number,
  ) {
    const n = this.size;
    for (let row = 0; row < count; row++, at += n + 1) {
      const slope = this.cost.slope(dot(rows, at, w, wAt, n), rows[at + n], this.values) / count;
      if (row === 0) copyScaled(out, wAt, slope, rows, at, n);
      else for (let i = 0; i < n; i++) out[wAt + i] += slope * rows[at + i];
    }
  }

  slopeAt(prediction: number, target: number) {
    return this.cost.slope(prediction, target, this.values);
  }

  addGradient(w: Float64Array, wAt: number, scale: number, rows: Float64Array, at: number) {
    const n = this.size;
    const slope = this.cost.slope(dot(rows, at, w, wAt, n), rows[at + n], this.values);
    addTwiceScaled(w, wAt, scale, slope, rows, at, n);
  }

  takeSlopes(
    out: Float64Array,
    outAt: number,
    w: Float64Array,
    wAt: number,
    rows: Float64Array,
    at: number,
  ) {
    const n = this.size;
    out[outAt] = this.cost.slope(dot(rows, at, w, wAt, n), rows[at + n], this.values);
  }

  addSlopes(
    out: Float64Array,
    outAt: number,
    scale: number,
    slopes: Float64Array,
    rows: Float64Array,
    at: number,
  ) {
    addTwiceScaled(out, outAt, scale, slopes[0], rows, at, this.size);
  }

  addHessian(out: Float64Array, w: Float64Array, rows: Float64Array, at: number) {
    const n = this.size;
    const curvature = this.cost.curvature(dot(rows, at, w, 0, n), rows[at + n], this.values);
    for (let i = 0; i < n; i++) {
      const scale = curvature * rows[at + i];
      if (scale !== 0) addTwiceScaled(out, i * n, 1, scale, rows, at, n);
    }
  }

  predict(out: Float64Array, w: Float64Array, rows: RowSet, places: Int32Array) {
    const n = this.size;
    if (isSparse(rows)) {
      const shared = sharedDot(rows, w, 0);
      places.forEach((row, i) => (out[i] = shared + ownDot(rows, row, w, 0)));
    } else if (rows instanceof Float64Array) {
      for (let i = 0; i < places.length; i++) out[i] = dot(rows, places[i] * (n + 1), w, 0, n);
    } else {
      const read = readerOf(rows, n + 1);
      places.forEach((row, i) => (out[i] = dot(read(row), 0, w, 0, n)));
    }
  }

  on(rows: RowSet) {
    return isSparse(rows) ? new SparseLoss(this.cost, this.values, rows) : undefined;
  }

  work(rows: RowSet): Work {
    const n = this.size;
    const count = countOf(rows, n + 1);
    const nonzeros =
      rows instanceof Float64Array ? rows.reduce((sum, x) => sum + Number(x !== 0), 0) : count * n;
    return { gradient: count * (4 * n + 2 * CALL), hessian: nonzeros * n };
  }
}
