/** A cost as a plugin or a built-in file defines it. plugin.ts exports all of this. */
import type { RowSet } from '../data/row-set.js';
import type { Parameters, Values } from '../parameters.js';
import type { Random } from '../random.js';
import type { Work } from '../solvers/types.js';

/** What any cost may declare. A property that is left out does not hold. */
interface CostBase<P extends Parameters> {
  name: string;
  description: string;
  parameters?: P;
  /** The Hessian does not depend on w, so one evaluation describes the whole cost. */
  quadratic?: boolean;
  /** Only a convex cost has a w°. Where this is unset, it is tried along a few lines. */
  convex?: boolean;
  /** False for a gradient that is not meant to be that of the loss, such as a clipped one. */
  checkGradient?: boolean;
  /** It has a minimizer along an intercept exactly if every class has a training row. */
  needsEveryClass?: boolean;
  /** Adding one vector to the coefficients of every class leaves the loss as it is. */
  shiftInvariant?: boolean;
  /** A row starts with an observer's x and y, and w with a target's. The result keeps the paths of both. */
  localizes?: boolean;
}

/** What is known of the data when a model is set up. */
export interface DataShape {
  /** The numbers in a row of `x`. */
  features: number;
  /** Whether the last feature is the constant 1. */
  intercept: boolean;
  /** 0 for the target `number`, and 2 for `class`. */
  classes: number;
}

/** What a model's `init` returns. It may also hold whatever else the model's functions need. */
export interface ModelState {
  /** M, the length of w. */
  size: number;
  /** The places in w that `l1` and `l2` leave out. By default they are a `linear` model's intercepts, or none. */
  biases?: number[];
}

/** Some of an agent's rows. Its arrays are reused, so they are valid only during the call. */
export interface ModelBatch {
  readonly count: number;
  /** The features, count × features, row after row. They are written out when they are first read. */
  readonly x: Float64Array;
  /** A target for each row. */
  readonly y: Float64Array;
  /** The features of the i-th row, and then its target. The next call overwrites them. */
  row(i: number): Float64Array;
  /** Rows as the agent keeps them, which may be sparse or packed, and the places of the batch among them. */
  readonly rows: RowSet;
  readonly places: Int32Array;
}

/** What follows the other arguments of each of a model's functions. */
type Own<P extends Parameters, S> = [state: S, parameters: Values<P>];

/** A loss on whole batches. Its functions must not write to `w`, except for `start`, `prox` and `descend`. */
export interface Model<
  P extends Parameters = Parameters,
  S extends ModelState = ModelState,
> extends CostBase<P> {
  /** `class` makes the target ±1, and `classes` makes it the label's place among the labels: 0, 1, … */
  target: 'number' | 'class' | 'classes';
  /** Each prediction is hᵀw for its own part of w, class after class. The result then has coefficients. */
  linear?: boolean;
  /** The loss is a mean of one term for each row, so a batch of one gives a row's gradient. SAGA needs that. */
  rowGradients?: boolean;
  /** It is called for each agent, and also wherever only the size is needed. */
  init(shape: DataShape, parameters: Values<P>): S;
  /** Draws the first point into a `w` of zeros. With it, `start` is `random` by default. */
  start?(w: Float64Array, random: Random, ...own: Own<P, S>): void;
  /** Returns the mean loss over the batch, and writes its gradient to a `gradient` of zeros. */
  lossAndGradient(
    w: Float64Array,
    batch: ModelBatch,
    gradient: Float64Array,
    ...own: Own<P, S>
  ): number;
  /** These compute one half of `lossAndGradient` each, where that is quicker. */
  loss?(w: Float64Array, batch: ModelBatch, ...own: Own<P, S>): number;
  gradient?(w: Float64Array, batch: ModelBatch, gradient: Float64Array, ...own: Own<P, S>): void;
  /**
   * Writes each row's prediction to an `out` of zeros, for test scores. For `class` its sign counts. For
   * `classes` a row has a score for each class, and the highest wins.
   */
  predict?(w: Float64Array, batch: ModelBatch, out: Float64Array, ...own: Own<P, S>): void;
  /** Adds each row's Hessian to `out`, which is M × M. Without it, differences of the gradient are taken. */
  addHessian?(w: Float64Array, batch: ModelBatch, out: Float64Array, ...own: Own<P, S>): void;
  /** Writes the derivative of one row's loss in each prediction of a `linear` model. SAGA keeps only these. */
  slopes?(w: Float64Array, row: Float64Array, out: Float64Array, ...own: Own<P, S>): void;
  /** The value of a term of the cost that is not smooth, and is no part of the loss. It comes with `prox`. */
  penalty?(w: Float64Array, ...own: Own<P, S>): number;
  /** The proximal step of `penalty`, in place. */
  prox?(w: Float64Array, stepSize: number, ...own: Own<P, S>): void;
  /** The model reads `batch.rows` as they are kept, and never `x`. No batch is then split to save memory. */
  inPlace?: {
    /** The time of one of its multiplications, where one in JavaScript takes 1. */
    price: number;
    /** The multiplications of a pass over all `rows`, at that price. */
    work(rows: RowSet, ...own: Own<P, S>): Work;
    /** Adds `scale` times the gradient to `w` in one pass, or returns false and leaves `w` as it is. */
    descend?(w: Float64Array, batch: ModelBatch, scale: number, ...own: Own<P, S>): boolean;
  };
}

/** A model whose loss is a function of the prediction hᵀw and the target y. A row is h, then y. */
export interface LinearCost<P extends Parameters = Parameters> extends CostBase<P> {
  /** `class` makes the target ±1. */
  target: 'number' | 'class';
  loss(prediction: number, y: number, parameters: Values<P>): number;
  /** First derivative in the prediction. */
  slope(prediction: number, y: number, parameters: Values<P>): number;
  /** Second derivative in the prediction. */
  curvature(prediction: number, y: number, parameters: Values<P>): number;
}

/** A model with no target, whose loss is given for one row of named columns. */
export interface GeneralCost<P extends Parameters = Parameters> extends CostBase<P> {
  /** The sets of columns that it can read, in row order. The first that a file has is used. */
  layouts: { columns: string[]; dimension: number }[];
  loss(w: Float64Array, row: Float64Array, parameters: Values<P>): number;
  gradient(out: Float64Array, w: Float64Array, row: Float64Array, parameters: Values<P>): void;
  /** Why a file's row cannot be used, if it cannot. */
  refuse?(row: Float64Array): string | undefined;
}

export type Cost<P extends Parameters = Parameters> = Model<P> | LinearCost<P> | GeneralCost<P>;

export const defineModel = <P extends Parameters, S extends ModelState>(it: Model<P, S>) =>
  it as unknown as Cost;
export const defineLinearCost = <P extends Parameters>(it: LinearCost<P>) => it as unknown as Cost;
export const defineGeneralCost = <P extends Parameters>(it: GeneralCost<P>) =>
  it as unknown as Cost;
