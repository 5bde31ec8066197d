/** A cost as a plugin or a built-in file defines it. plugin.ts exports all of this. */
import type { Parameters, Values } from '../parameters.js';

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
}

/** A loss of the prediction hᵀw and the target y. A row is h, then y. */
export interface LinearCost<P extends Parameters = Parameters> extends CostBase<P> {
  /** `class` makes the target ±1. */
  target: 'number' | 'class';
  loss(prediction: number, y: number, parameters: Values<P>): number;
  /** First derivative in the prediction. */
  slope(prediction: number, y: number, parameters: Values<P>): number;
  /** Second derivative in the prediction. */
  curvature(prediction: number, y: number, parameters: Values<P>): number;
}

/** Any other loss, on named columns. */
export interface GeneralCost<P extends Parameters = Parameters> extends CostBase<P> {
  /** The sets of columns that it can read, in row order. The first that a file has is used. */
  layouts: { columns: string[]; dimension: number }[];
  loss(w: Float64Array, row: Float64Array, parameters: Values<P>): number;
  gradient(out: Float64Array, w: Float64Array, row: Float64Array, parameters: Values<P>): void;
  /** Why a file's row cannot be used, if it cannot. */
  refuse?(row: Float64Array): string | undefined;
}

/** `softmax` and `mlp`, which are built in. A row is h, and then the place of its class among the labels. */
export interface ClassifierCost<P extends Parameters = Parameters> extends CostBase<P> {
  target: 'classes';
}

export type Cost<P extends Parameters = Parameters> =
  LinearCost<P> | GeneralCost<P> | ClassifierCost<P>;

export const defineLinearCost = <P extends Parameters>(it: LinearCost<P>) => it as unknown as Cost;
export const defineGeneralCost = <P extends Parameters>(it: GeneralCost<P>) =>
  it as unknown as Cost;
