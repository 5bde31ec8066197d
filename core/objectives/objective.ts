/** One agent's cost J_k on its own data. It need not be convex, nor have a minimizer. */
import type { Catalogue } from '../catalogue.js';
import type { DriftLaw } from '../data/drift.js';
import { modelOfAgent } from '../data/linear-model.js';
import { localData, type LocalData, type OwnRows } from '../data/local.js';
import { hasClosedForm, shapeOf, type Problem } from '../data/problem.js';
import type { TablePlan } from '../data/table-types.js';
import { driftOf, type LinearModelData } from '../experiment/types.js';
import type { MaybeYield } from '../maybe-yield.js';
import type { Cost } from '../plugin.js';
import type { Evaluation, Work } from '../solvers/types.js';
import { dot } from '../vector.js';
import { expectedLogisticCost, expectedSquares, meanOverRows, withMoments } from './exact.js';
import type { ExactCost } from './exact.js';
import { rowLoss, type RowLoss } from './row-loss.js';

/** Each trial's rows for one gradient. */
export interface Batch {
  /** Rows for each trial, or 0 for the agent's whole cost. */
  readonly size: number;
  readonly rows: Float64Array;
  rowsAt(trial: number): number;
}

interface Parts {
  cost: Cost;
  dimension: number;
  data: LocalData;
  rowLoss: RowLoss;
  l2: number;
  table?: TablePlan;
  drift?: DriftLaw;
  exact?: ExactCost;
  fast?: ExactCost;
}

/** Past this, taking the moments costs more than it is likely to save. */
const MOMENTS_DIMENSION = 128;

export class Objective {
  readonly cost: Cost;
  readonly dimension: number;
  readonly data: LocalData;
  readonly rowLoss: RowLoss;
  /** Where w is a linear model of a table's columns. */
  readonly table?: TablePlan;
  /** The cost here is that of iteration 0, where it moves. */
  readonly drift?: DriftLaw;
  private readonly l2: number;
  /** The whole cost without its penalty, which a stream does not have. */
  private readonly exact?: ExactCost;
  /** The same from a quadratic's moments, where they pay. Near a perfect fit its value is all rounding. */
  private readonly fast?: ExactCost;

  constructor(parts: Parts) {
    this.cost = parts.cost;
    this.dimension = parts.dimension;
    this.data = parts.data;
    this.rowLoss = parts.rowLoss;
    this.table = parts.table;
    this.drift = parts.drift;
    this.l2 = parts.l2;
    this.exact = parts.exact;
    this.fast = parts.fast ?? parts.exact;
  }

  /** A trial's loss at its point in `w`. */
  loss(w: Float64Array, trial: number, batch: Batch): number {
    const { dimension, rowLoss, l2 } = this;
    const at = trial * dimension;
    const mean = batch.size
      ? rowLoss.sum(w, at, batch.rows, batch.rowsAt(trial), batch.size) / batch.size
      : this.fast!.value(w, at);
    return mean + 0.5 * l2 * dot(w, at, w, at, dimension);
  }

  /** Every trial's gradient at its point in `w`. */
  gradient(out: Float64Array, w: Float64Array, batch: Batch): void {
    const { dimension, rowLoss, fast } = this;
    const { size, rows } = batch;
    for (let trial = 0, at = 0; at < out.length; trial++, at += dimension) {
      if (size > 0) rowLoss.gradient(out, w, at, rows, batch.rowsAt(trial), size);
      else fast!.gradient(out, w, at);
    }
    this.addPenalty(out, w);
  }

  /** Adds the gradient of ½ ρ ‖w‖². */
  addPenalty(out: Float64Array, w: Float64Array): void {
    const { l2 } = this;
    if (l2 > 0) for (let i = 0; i < out.length; i++) out[i] += l2 * w[i];
  }

  /** Adds `scale` times its gradient to every trial's point. False where that takes two passes. */
  addGradient(w: Float64Array, scale: number, batch: Batch): boolean {
    const { dimension, rowLoss, fast } = this;
    const { size, rows } = batch;
    if (this.l2 > 0) return false;
    if (size === 0 && fast!.addGradient) {
      for (let at = 0; at < w.length; at += dimension) fast!.addGradient(w, at, scale);
    } else if (size === 1 && rowLoss.addGradient) {
      for (let trial = 0, at = 0; at < w.length; trial++, at += dimension)
        rowLoss.addGradient(w, at, scale, rows, batch.rowsAt(trial));
    } else return false;
    return true;
  }

  /** Adds ½ ρ ‖w‖², in place. */
  penalize(evaluation: Evaluation, w: Float64Array): Evaluation {
    const { l2, dimension: n } = this;
    evaluation.value += 0.5 * l2 * dot(w, 0, w, 0, n);
    for (let i = 0; i < n; i++) {
      evaluation.gradient[i] += l2 * w[i];
      if (evaluation.hessian) evaluation.hessian[i * n + i] += l2;
    }
    return evaluation;
  }

  /** J_k and its derivatives at one point, for a solver. */
  async evaluate(w: Float64Array, hessian: boolean, maybeYield: MaybeYield): Promise<Evaluation> {
    return this.penalize(await this.fast!.evaluate(w, hessian, maybeYield), w);
  }

  /** J_k and its gradient at one point, in fewer passes over the rows. */
  lossAndGradient(w: Float64Array): Evaluation {
    const gradient = new Float64Array(this.dimension);
    this.exact!.gradient(gradient, w, 0);
    return this.penalize({ value: this.exact!.value(w, 0), gradient }, w);
  }

  /** Of one `evaluate`. */
  work(): Work {
    const { dimension, data } = this;
    if (!data.rows) return { gradient: dimension, hessian: dimension * dimension };
    const work = this.rowLoss.work(data.rows);
    return this.fast === this.exact ? work : { ...work, hessian: 0 };
  }
}

export async function objectiveOf(
  problem: Problem,
  index: number,
  own: OwnRows,
  catalogue: Catalogue,
  maybeYield: MaybeYield,
): Promise<Objective> {
  const cost = catalogue.cost(problem.cost.kind);
  const { dimension, width } = shapeOf(problem, catalogue);
  const data = await localData(problem, index, own, catalogue, maybeYield);
  const loss = rowLoss(cost, problem.cost, dimension, width);
  const table = 'target' in cost ? problem.table : undefined;
  const parts: Parts = { cost, dimension, data, rowLoss: loss, l2: problem.cost.l2, table };
  if (hasClosedForm(problem)) {
    const expected = cost.name === 'logistic' ? expectedLogisticCost : expectedSquares;
    const own = modelOfAgent(problem.data as LinearModelData, index);
    const [variance, curvature] = [driftOf(own), own.regressorVariance];
    parts.exact = expected(own, Float64Array.from(data.truth!));
    if (variance > 0)
      parts.drift = { variance, curvature, follows: curvature / (curvature + parts.l2) };
  } else if (data.rows) {
    parts.exact = meanOverRows(loss, data.rows, width);
    const pays = dimension <= Math.min(MOMENTS_DIMENSION, data.rows.length / width);
    if (cost.quadratic && pays) parts.fast = await withMoments(parts.exact, dimension, maybeYield);
  }
  return new Objective(parts);
}
