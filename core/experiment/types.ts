import type { z } from 'zod';
import type { Declared } from '../parameters.js';
import type * as schema from './common-schema.js';
import type { Data } from '../data/spec.js';

export type { Delay, DelayLaw } from '../network/delay-schema.js';
export type { Change, Loss, Network } from '../network/schema.js';
export type { Schedule } from '../schedule/schema.js';
export type { Topology, WeightRule } from '../graph/schema.js';
export type { FileData, StreamData } from '../data/table-schema.js';
export * from '../data/spec.js';
export type { Domain } from '../solvers/domain-schema.js';
export type { CurveTarget } from '../metrics/target-schema.js';
export { valuesOf } from '../parameters.js';

export type StepSize = z.output<typeof schema.stepSize>;
export type RoundsDelay = z.output<typeof schema.roundsDelay>;
export type FeedbackDelay = z.output<typeof schema.feedbackDelay>;

export type CostSpec = { kind: string; l2: number; l2Intercept?: boolean; l1?: number } & Declared;
export type AlgorithmSpec = {
  name: string;
  label: string;
  stepSize: StepSize;
  maxStaleness: number;
  linkDelay?: RoundsDelay;
  feedbackDelay?: FeedbackDelay;
  asynchronous?: boolean | null;
  neighbourTimeoutMs?: number | null;
  /** These come from plugins. Each built-in transform has a field of its own. */
  transforms?: ({ name: string } & Declared)[] | null;
  ignoreDomain?: boolean | null;
  force?: boolean | null;
} & Declared;

/** A validated experiment, with every default filled in. */
export type Experiment = z.output<typeof schema.common> & {
  start: NonNullable<z.output<typeof schema.common>['start']>;
  cost: CostSpec;
  data: Data;
  algorithms: AlgorithmSpec[];
};

/** An experiment as a user writes it. */
export type ExperimentInput = z.input<typeof schema.common> & {
  cost: { kind: string; l2?: number; l2Intercept?: boolean; l1?: number } & Declared;
  data: { kind: string } & Declared;
  algorithms: ({ name: string } & Partial<AlgorithmSpec>)[];
};

export const isPerAgent = (start: Experiment['start']): start is number[][] =>
  Array.isArray(start) && Array.isArray(start[0]);
