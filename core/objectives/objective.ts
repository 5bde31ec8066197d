/** One agent's cost J_k on its own data. It need not be convex, nor have a minimizer. */
import type { DriftLaw } from '../data/drift.js';
import type { LocalData } from '../data/local.js';
import type { TablePlan } from '../data/table-types.js';
import type { MaybeYield } from '../maybe-yield.js';
import type { Cost } from '../plugin.js';
import type { Random } from '../random.js';
import type { Evaluation, Work } from '../solvers/types.js';
import { copyScaled } from '../vector.js';
import type { ExactCost } from './exact.js';
import type { Penalty } from './l1.js';
import type { L2 } from './l2.js';
import type { RowLoss, StoredLoss } from './row-loss.js';

/** Each trial's rows for one gradient. */
export interface Batch {
  /** Rows for each trial, or 0 for the agent's whole cost. */
  readonly size: number;
  readonly rows: Float64Array;
  rowsAt(trial: number): number;
  /** In place of `rows`, for an objective with a `stored` loss: where each trial's stand in the table. */
  readonly picked?: Int32Array[];
}

export interface Parts {
  cost: Cost;
  data: LocalData;
  rowLoss: RowLoss;
  /** What the loss is multiplied by, and its penalties are not. */
  weight: number;
  l2: L2;
  penalty?: Penalty;
  table?: TablePlan;
  drift?: DriftLaw;
  stored?: StoredLoss;
  exact?: ExactCost;
  fast?: ExactCost;
  work?: Work;
}

/** Gradients and evaluations are those of the smooth part, which is all of it but `penalty`. */
export class Objective {
  readonly cost: Cost;
  readonly dimension: number;
  readonly data: LocalData;
  readonly rowLoss: RowLoss;
  readonly weight: number;
  /** This is `cost.l1`, or else the model's own penalty. */
  readonly penalty?: Penalty;
  /** Where w is a model of a table's columns. */
  readonly table?: TablePlan;
  /** The cost here is that of iteration 0, where it moves. */
  readonly drift?: DriftLaw;
  /** Where a batch need not be copied out of the table. */
  readonly stored?: StoredLoss;
  private readonly l2: L2;
  /** The whole cost without its penalty, which a stream does not have. */
  private readonly exact?: ExactCost;
  /** The same for iterations, and from a quadratic's moments where they pay. Near a perfect fit their value is all rounding. */
  private readonly fast?: ExactCost;
  private readonly known?: Work;

  constructor(parts: Parts) {
    this.cost = parts.cost;
    this.dimension = parts.rowLoss.size;
    this.data = parts.data;
    this.rowLoss = parts.rowLoss;
    this.weight = parts.weight;
    this.penalty = parts.penalty;
    this.table = parts.table;
    this.drift = parts.drift;
    this.stored = parts.stored;
    this.l2 = parts.l2;
    this.exact = parts.exact;
    this.fast = parts.fast ?? parts.exact;
    this.known = parts.work;
  }

  /** Draws the point of `start: random` into the zeros that start at `at`. */
  drawStart(w: Float64Array, at: number, random: Random): void {
    this.rowLoss.drawStart!(w, at, random);
  }

  /** A trial's loss at its point in `w`, for its regret. */
  loss(w: Float64Array, trial: number, batch: Batch): number {
    const { dimension, rowLoss, l2 } = this;
    const at = trial * dimension;
    const mean = batch.size
      ? rowLoss.mean(w, at, batch.rows, batch.rowsAt(trial), batch.size)
      : this.fast!.value(w, at);
    return this.weight * mean + l2.value(w, at);
  }

  /** Every trial's gradient at its point in `w`. */
  gradient(out: Float64Array, w: Float64Array, batch: Batch): void {
    const { dimension, rowLoss } = this;
    const { size, rows, picked } = batch;
    for (let trial = 0, at = 0; at < out.length; trial++, at += dimension) {
      if (picked) this.stored!.mean(w, at, picked[trial], out);
      else if (size > 0) rowLoss.gradient(out, w, at, rows, batch.rowsAt(trial), size);
      else this.wholeGradient(out, w, at);
    }
    this.completeGradient(out, w);
  }

  /** Of the mean loss over all its data, for the point that starts at `at`. */
  wholeGradient(out: Float64Array, w: Float64Array, at: number): void {
    this.fast!.gradient(out, w, at);
  }

  /** Turns the gradient of the rows' mean loss into that of J_k. */
  completeGradient(out: Float64Array, w: Float64Array): void {
    const { l2, weight } = this;
    if (weight !== 1) copyScaled(out, 0, weight, out, 0, out.length);
    l2.addGradient(out, w);
  }

  /** Adds `scale` times its gradient to every trial's point. False where that takes two passes. */
  addGradient(w: Float64Array, scale: number, batch: Batch): boolean {
    const { dimension, rowLoss, fast } = this;
    const { size, rows, picked } = batch;
    if (this.l2.rho > 0 || this.weight !== 1) return false;
    if (picked) {
      // The trials have batches of one size, so the first answers for all.
      for (let trial = 0; trial < picked.length; trial++)
        if (!this.stored!.addGradient?.(w, trial * dimension, scale, picked[trial])) return false;
    } else if (size === 0 && fast!.addGradient) {
      for (let at = 0; at < w.length; at += dimension) fast!.addGradient(w, at, scale);
    } else if (size === 1 && rowLoss.addGradient) {
      for (let trial = 0, at = 0; at < w.length; trial++, at += dimension)
        rowLoss.addGradient(w, at, scale, rows, batch.rowsAt(trial));
    } else return false;
    return true;
  }

  /** The same for an evaluation, in place. */
  complete(evaluation: Evaluation, w: Float64Array): Evaluation {
    const { l2, weight } = this;
    const { value, gradient, hessian } = evaluation;
    evaluation.value = weight * value + l2.value(w);
    this.completeGradient(gradient, w);
    if (hessian) {
      copyScaled(hessian, 0, weight, hessian, 0, hessian.length);
      l2.addHessian(hessian);
    }
    return evaluation;
  }

  /** J_k and its derivatives at one point, for a solver. */
  async evaluate(w: Float64Array, hessian: boolean, maybeYield: MaybeYield): Promise<Evaluation> {
    return this.complete(await this.fast!.evaluate(w, hessian, maybeYield), w);
  }

  /** J_k with all its penalties, and its gradient, in as few passes over the rows as it can. */
  async lossAndGradient(w: Float64Array, maybeYield: MaybeYield): Promise<Evaluation> {
    const exact = this.exact!;
    let evaluation: Evaluation;
    if (this.known) evaluation = await exact.evaluate(w, false, maybeYield);
    else {
      evaluation = { value: exact.value(w, 0), gradient: new Float64Array(this.dimension) };
      exact.gradient(evaluation.gradient, w, 0);
    }
    this.complete(evaluation, w).value += this.penalty?.value(w) ?? 0;
    return evaluation;
  }

  /** Of one `evaluate`. */
  work(): Work {
    const { dimension, data } = this;
    if (!data.rows) return { gradient: dimension, hessian: dimension * dimension };
    const work = this.known ?? this.rowLoss.work(data.rows);
    return this.fast!.hasMoments ? { ...work, hessian: 0 } : work;
  }
}
