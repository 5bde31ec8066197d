/** A cost as the rest of peergrad calls it: set up for the shape of its data, with its parameters bound. */
import type { RowSet } from '../data/row-set.js';
import type { Random } from '../random.js';
import type { Evaluation, Work } from '../solvers/types.js';
import type { Penalty } from './l1.js';

/** What a call to a cost's function takes, in multiplications. */
export const CALL = 20;

/** Of rows that are read where they are kept, by their places. */
export interface StoredLoss {
  /** Of a pass over all rows. */
  readonly work: Work;
  /** Their mean loss at the point that starts at `at`. With `out`, it writes the gradient there at `at`. */
  mean(w: Float64Array, at: number, places: Int32Array, out?: Float64Array): number;
  /** Adds `scale` times that gradient to the point, with the same bits as in two passes. False if it cannot. */
  addGradient?(w: Float64Array, at: number, scale: number, places: Int32Array): boolean;
  addHessians(out: Float64Array, w: Float64Array, places: Int32Array): void;
}

/** A loss on `count` rows that start at `at`, without any penalty. A point starts at `wAt`. */
export interface RowLoss {
  /** M. */
  readonly size: number;
  /** The places of the intercepts and biases in w, in rising order. */
  readonly biases: number[];
  /** The numbers that `predict` writes for each row. */
  readonly outputs: number;
  /** The cost's own, where it has one. */
  readonly penalty?: Penalty;
  drawStart?(w: Float64Array, wAt: number, random: Random): void;
  mean(w: Float64Array, wAt: number, rows: Float64Array, at: number, count: number): number;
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
  /** Writes the predictions for the rows at `places` to an `out` of zeros. */
  predict(out: Float64Array, w: Float64Array, rows: RowSet, places: Int32Array): void;
  /** Of a solver's pass over all `rows`. */
  work(rows: RowSet): Work;
  /** The same loss on rows where they are kept, unless it does as well to write them out one by one. */
  on(rows: RowSet): StoredLoss | undefined;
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
    total.value += loss.mean(w, 0, rows, at, 1);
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
