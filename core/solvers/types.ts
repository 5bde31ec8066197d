import { InputError } from '../errors.js';

/** A cost and its derivatives at one point. */
export interface Evaluation {
  value: number;
  gradient: Float64Array;
  /** M × M, row after row. Present when it was asked for. */
  hessian?: Float64Array;
}

/** Asks every agent about its own cost, agent k at `points[k]`. Rows never leave the agents. */
export type Oracle = (points: Float64Array[], hessian: boolean) => Promise<Evaluation[]>;

/** The multiplications in one evaluation, and those that its Hessian adds. */
export interface Work {
  gradient: number;
  hessian: number;
}

/** A cost has no single minimizer, or none was found. */
export class NoOptimum extends InputError {}

export class OutOfBudget extends NoOptimum {
  constructor() {
    super(
      'the solver was stopped, so as not to hold up the start. With optimum: always it takes as long as it needs',
      'optimum',
    );
  }
}
