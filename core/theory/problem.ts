import { pointOf, type Point } from '../agent/domain.js';
import { localModel, modelOfAgent, modelStream } from '../data/linear-model.js';
import { driftOf, isPerAgent, type LinearModelData } from '../experiment/types.js';
import type { TheoryInput } from './scope.js';

/** The least-squares problem's constants. */
export interface Constants {
  /** σ_h². */
  curvature: number;
  /** Agent k's gradient noise is noiseFloors[k] + noiseSlope × E‖w_k − w_k°‖². */
  noiseFloors: number[];
  noiseSlope: number;
  /** M σ_q². */
  drift: number;
}

/** For a run that `whyNoPrediction` lets through. */
export function problemOf({ experiment, graph }: TheoryInput) {
  const { seed, start, batch } = experiment;
  const data = experiment.data as LinearModelData;
  const { dimension, regressorVariance: curvature } = data;
  const share = batch === 'full' ? 0 : 1 / batch;
  const local = (k: number) => new Float64Array(localModel(data, k, modelStream(seed, k)));
  const startOf = (k: number) =>
    start === 'local'
      ? local(k)
      : pointOf(isPerAgent(start) ? start[k] : (start as Point), dimension);
  const constants: Constants = {
    curvature,
    noiseFloors: graph.agents.map(
      (_, k) => share * dimension * curvature * modelOfAgent(data, k).noiseVariance,
    ),
    noiseSlope: share * (dimension + 1) * curvature * curvature,
    drift: dimension * driftOf(data),
  };
  return { local, startOf, constants };
}
