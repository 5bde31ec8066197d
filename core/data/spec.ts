/** The kinds of an experiment's `data`. */
import type { Declared } from '../parameters.js';
import type { FileData, StreamData } from './table-schema.js';

export type GeneratedData = { kind: string } & Declared;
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

export const isFile = (data: Data): data is FileData => data.kind === 'file';
export const isStream = (data: Data): data is StreamData => data.kind === 'stream';
export const isLinearModel = (data: Data): data is LinearModelData => data.kind === 'linear-model';

/** σ_q², or 0. */
export const driftOf = (data: Data) => (isLinearModel(data) ? (data.drift ?? 0) : 0);
