/** A metric is one record. The result, tables, CSV, plots, REST schema and replay all loop over them. */
import type { TablePlan } from '../data/table-types.js';
import type { Penalty } from '../objectives/l1.js';

/** What a run must have for a metric to be taken in it. */
export const NEEDS = [
  'optimum',
  'truth',
  'regret',
  'cost',
  'smooth',
  'l1',
  'testClasses',
  'testNumbers',
  'validationClasses',
  'validationNumbers',
  'timeout',
] as const;
export type MetricNeed = (typeof NEEDS)[number];

/** One agent in one trial. */
export interface AgentPoint {
  readonly name: string;
  readonly iteration: number;
  readonly w: Float64Array;
  readonly optimum?: Float64Array;
  /** The point that it should find, in the units of `table` if there is one. */
  readonly truth?: Float64Array;
  readonly table?: TablePlan;
  readonly l1?: Penalty;
  /** With regret: its delayed losses so far. */
  readonly totalLoss: number;
  /** With regret: the sum so far of ‖x_i − x_j‖² − γ, against its j-th neighbour. */
  excess(j: number): number;
}

/** All agents in one trial. */
export interface NetworkPoint {
  /** Each agent's iterate, one after another. */
  readonly iterates: Float64Array;
  /** The agents' mean, w_c. */
  readonly centroid: Float64Array;
  readonly optimum?: Float64Array;
}

/** The same, with what the agents' data says of it. */
export interface EvaluatedPoint extends NetworkPoint {
  readonly iteration: number;
  /** With `cost`: J(w_c), the gradient of all of it but `l1`, and J(w°) where there is a w°. */
  readonly loss: number;
  readonly gradient: Float64Array;
  readonly optimalLoss: number;
  /** With test rows: the accuracy or RMSE of each agent's own model. */
  readonly testScores: Float64Array;
  /** The same with validation rows. */
  readonly validationScores: Float64Array;
}

export const COMBINATIONS = ['mean', 'sum', 'min', 'max'] as const;
export const SCALES = ['linear', 'log', 'db'] as const;
export type Scale = (typeof SCALES)[number];

/** It has `measure` or `evaluate`. NaN is no value. */
export interface Metric {
  /** Its key in a run's `curves`. */
  name: string;
  description: string;
  /** Over its figure and its column. The name by default. */
  title?: string;
  /** Of its figure. By default logarithmic where its values are positive and far apart. */
  scale?: Scale;
  needs?: readonly MetricNeed[];
  /** On each agent, at every sampled iteration. It takes the run's time, so keep it short. */
  measure?(agent: AgentPoint): number;
  /** Of the agents' measures. The mean by default. */
  combine?: (typeof COMBINATIONS)[number];
  /** At each of the `evaluate.points`, once the run's clock has stopped. */
  evaluate?(point: EvaluatedPoint): number;
}

/** What only the built-in ones have. */
export interface BuiltInMetric extends Metric {
  /** The values that it can take, which its interval keeps to. */
  range?: readonly [number, number];
  /** At every sampled iteration, while all agents' iterates fit their budget. */
  compare?(point: NetworkPoint): number;
  /** Each end of an edge measures the link, and the edges' values are summed. */
  edges?: { measure(agent: AgentPoint, j: number): number; join(a: number, b: number): number };
  /** A field of the run itself, and not one of its `curves`. */
  field?: {
    /** Its figure's file, its name in few letters, and the label of its axis. */
    file: string;
    short: string;
    axis: string;
    /** It is in `bands`, and in each of `agents`. */
    band?: true;
    byAgent?: true;
  };
}
