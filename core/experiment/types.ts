import type { z } from 'zod';
import type { Parameters, Values } from '../plugin.js';
import type * as schema from './common-schema.js';
import type { FileData, StreamData } from '../data/table-schema.js';

export type { Delay, DelayLaw } from '../network/delay-schema.js';
export type { Change, Loss, Network } from '../network/schema.js';
export type { Schedule } from '../schedule/schema.js';
export type { Topology, WeightRule } from '../graph/schema.js';
export type { FileData, StreamData };

export type StepSize = z.output<typeof schema.stepSize>;
export type RoundsDelay = z.output<typeof schema.roundsDelay>;
export type FeedbackDelay = z.output<typeof schema.feedbackDelay>;
export type Domain = z.output<typeof schema.domain>;

/** Beside its fixed fields, each of these holds the parameters that its catalogue entry declares. */
type Declared = Record<string, unknown>;
export type CostSpec = { kind: string; l2: number; l2Intercept?: boolean; l1?: number } & Declared;
export type GeneratedData = { kind: string } & Declared;
export type AlgorithmSpec = {
  name: string;
  label: string;
  stepSize: StepSize;
  maxStaleness: number;
  linkDelay?: RoundsDelay;
  feedbackDelay?: FeedbackDelay;
} & Declared;

/** Of every algorithm, unless it declares a parameter of the same name. */
export interface MethodOptions {
  compress?: { kind: string; consensusStep?: number } & Declared;
  localSteps?: number;
  momentum?: number;
  estimator?: 'saga';
  neighbourTimeoutMs?: number;
  ignoreDomain?: boolean;
  force?: boolean;
}

export type LinearModelData = {
  kind: 'linear-model';
  dimension: number;
  regressorVariance: number;
  noiseVariance: number | number[];
  modelVariance: number;
  models?: number[][];
  drift?: number;
};
export type Data = FileData | StreamData | GeneratedData;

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

export const isFile = (data: Data): data is FileData => data.kind === 'file';
export const isStream = (data: Data): data is StreamData => data.kind === 'stream';
export const isLinearModel = (data: Data): data is LinearModelData => data.kind === 'linear-model';

/** σ_q², or 0. */
export const driftOf = (data: Data) => (isLinearModel(data) ? (data.drift ?? 0) : 0);

/** The schema has checked a spec's declared parameters, so it can stand for their values. */
export const valuesOf = (spec: Declared) => spec as Values<Parameters>;

export type Start = Experiment['start'];
export const isPerAgent = (start: Start): start is number[][] =>
  Array.isArray(start) && Array.isArray(start[0]);
export type Target = NonNullable<Experiment['target']>;
