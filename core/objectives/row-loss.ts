import { countOf, type RowSet } from '../data/row-set.js';
import type { CostSpec } from '../experiment/types.js';
import { valuesOf } from '../experiment/types.js';
import type { GeneralCost, LinearCost, Parameters, Values } from '../plugin.js';
import type { Evaluation, Work } from '../solvers/types.js';
import { addTwiceScaled, copy, copyScaled, dot } from '../vector.js';

/** A cost on `count` rows that start at `at`, without its l2 term. A point starts at `wAt`. */
export interface RowLoss {
  sum(w: Float64Array, wAt: number, rows: Float64Array, at: number, count: number): number;
  /** Writes the mean gradient to `out` at `wAt`. */
  gradient(
    out: Float64Array,
    w: Float64Array,
    wAt: number,
    rows: Float64Array,
    at: number,
    count: number,
  ): void;
  /** Adds `scale` times one row's gradient to the point, in one pass and with the same bits as in two. */
  addGradient?(w: Float64Array, wAt: number, scale: number, rows: Float64Array, at: number): void;
  /** Only a linear cost has it. */
  slopeAt?(prediction: number, target: number): number;
  /** How many numbers, with the row itself, make up one row's gradient. It is linear in them. */
  readonly slopes: number;
  takeSlopes(
    out: Float64Array,
    outAt: number,
    w: Float64Array,
    wAt: number,
    rows: Float64Array,
    at: number,
  ): void;
  /** Adds `scale` times the gradient that some slopes make up. */
  addSlopes(
    out: Float64Array,
    outAt: number,
    scale: number,
    slopes: Float64Array,
    rows: Float64Array,
    at: number,
  ): void;
  addHessian(out: Float64Array, w: Float64Array, rows: Float64Array, at: number): void;
  /** Of a solver's pass over all `rows`. */
  work(rows: RowSet): Work;
}

/** What a call to a cost's function takes, in multiplications. */
export const CALL = 20;

class LinearLoss implements RowLoss {
  readonly slopes = 1;

  constructor(
    private readonly cost: LinearCost,
    private readonly values: Values<Parameters>,
    private readonly dimension: number,
  ) {}

  sum(w: Float64Array, wAt: number, rows: Float64Array, at: number, count: number) {
    const n = this.dimension;
    let sum = 0;
    for (let row = 0; row < count; row++, at += n + 1) {
      sum += this.cost.loss(dot(rows, at, w, wAt, n), rows[at + n], this.values);
    }
    return sum;
  }

  gradient(
    out: Float64Array,
    w: Float64Array,
    wAt: number,
    rows: Float64Array,
    at: number,
    count: number,
  ) {
    const n = this.dimension;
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
    const n = this.dimension;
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
    const n = this.dimension;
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
    addTwiceScaled(out, outAt, scale, slopes[0], rows, at, this.dimension);
  }

  addHessian(out: Float64Array, w: Float64Array, rows: Float64Array, at: number) {
    const n = this.dimension;
    const curvature = this.cost.curvature(dot(rows, at, w, 0, n), rows[at + n], this.values);
    for (let i = 0; i < n; i++) {
      const scale = curvature * rows[at + i];
      if (scale !== 0) addTwiceScaled(out, i * n, 1, scale, rows, at, n);
    }
  }

  work(rows: RowSet): Work {
    const n = this.dimension;
    const count = countOf(rows, n + 1);
    const nonzeros =
      rows instanceof Float64Array ? rows.reduce((sum, x) => sum + Number(x !== 0), 0) : count * n;
    return { gradient: count * (4 * n + 2 * CALL), hessian: nonzeros * n };
  }
}

class GeneralLoss implements RowLoss {
  private readonly point: Float64Array;
  private readonly row: Float64Array;
  private readonly slope: Float64Array;

  constructor(
    private readonly cost: GeneralCost,
    private readonly values: Values<Parameters>,
    /** The dimension, since nothing less says what the gradient is. */
    readonly slopes: number,
    width: number,
  ) {
    this.point = new Float64Array(slopes);
    this.slope = new Float64Array(slopes);
    this.row = new Float64Array(width);
  }

  private load(w: Float64Array, wAt: number, rows: Float64Array, at: number) {
    copy(this.point, 0, w, wAt, this.point.length);
    copy(this.row, 0, rows, at, this.row.length);
  }

  sum(w: Float64Array, wAt: number, rows: Float64Array, at: number, count: number) {
    let sum = 0;
    for (let row = 0; row < count; row++, at += this.row.length) {
      this.load(w, wAt, rows, at);
      sum += this.cost.loss(this.point, this.row, this.values);
    }
    return sum;
  }

  gradient(
    out: Float64Array,
    w: Float64Array,
    wAt: number,
    rows: Float64Array,
    at: number,
    count: number,
  ) {
    const { slope } = this;
    for (let i = 0; i < slope.length; i++) out[wAt + i] = 0;
    for (let row = 0; row < count; row++, at += this.row.length) {
      this.load(w, wAt, rows, at);
      this.cost.gradient(slope, this.point, this.row, this.values);
      for (let i = 0; i < slope.length; i++) out[wAt + i] += slope[i] / count;
    }
  }

  takeSlopes(
    out: Float64Array,
    outAt: number,
    w: Float64Array,
    wAt: number,
    rows: Float64Array,
    at: number,
  ) {
    this.load(w, wAt, rows, at);
    this.cost.gradient(this.slope, this.point, this.row, this.values);
    out.set(this.slope, outAt);
  }

  addSlopes(out: Float64Array, outAt: number, scale: number, slopes: Float64Array) {
    addTwiceScaled(out, outAt, 1, scale, slopes, 0, slopes.length);
  }

  /** By central differences, which a long step makes exact for a quadratic. */
  addHessian(out: Float64Array, w: Float64Array, rows: Float64Array, at: number) {
    const { point, slope } = this;
    const n = point.length;
    for (let i = 0; i < n; i++) {
      const step = (this.cost.quadratic ? 1 : 1e-5) * Math.max(1, Math.abs(w[i]));
      for (let sign = -1; sign <= 1; sign += 2) {
        this.load(w, 0, rows, at);
        point[i] += sign * step;
        this.cost.gradient(slope, point, this.row, this.values);
        for (let j = 0; j < n; j++) {
          const half = (sign * slope[j]) / (4 * step);
          out[i * n + j] += half;
          out[j * n + i] += half;
        }
      }
    }
  }

  work(rows: RowSet): Work {
    const [n, width] = [this.point.length, this.row.length];
    const gradient = countOf(rows, width) * 2 * (4 * (n + width) + CALL);
    return { gradient, hessian: n * gradient };
  }
}

export function rowLoss(
  cost: LinearCost | GeneralCost,
  spec: CostSpec,
  dimension: number,
  width: number,
): RowLoss {
  return 'layouts' in cost
    ? new GeneralLoss(cost, valuesOf(spec), dimension, width)
    : new LinearLoss(cost, valuesOf(spec), dimension);
}

/** The mean of a loss and its derivatives at one point, over rows given one by one. */
export class MeanLoss {
  private readonly total: Evaluation;
  private readonly slope: Float64Array;
  private count = 0;

  constructor(
    private readonly loss: RowLoss,
    private readonly w: Float64Array,
    hessian: boolean,
  ) {
    const n = w.length;
    this.slope = new Float64Array(n);
    this.total = { value: 0, gradient: new Float64Array(n) };
    if (hessian) this.total.hessian = new Float64Array(n * n);
  }

  add(rows: Float64Array, at: number): void {
    const { loss, w, total, slope } = this;
    total.value += loss.sum(w, 0, rows, at, 1);
    loss.gradient(slope, w, 0, rows, at, 1);
    for (let i = 0; i < slope.length; i++) total.gradient[i] += slope[i];
    if (total.hessian) loss.addHessian(total.hessian, w, rows, at);
    this.count++;
  }

  mean(): Evaluation {
    const divided = (x: number) => x / this.count;
    const { value, gradient, hessian } = this.total;
    return {
      value: divided(value),
      gradient: gradient.map(divided),
      hessian: hessian?.map(divided),
    };
  }
}
