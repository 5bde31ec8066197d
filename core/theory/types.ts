import type { Spectrum } from '../graph/types.js';

/** Expected values at the iterations asked for. Linear, and cut short where they stop being finite. */
export interface PredictedCurves {
  msd: number[];
  centroidError: number[];
  disagreement: number[];
}

/** Of a run on a file: one of the two. */
export interface Approximation {
  /** For small steps, from the agents' costs near w°. Linear. */
  approximateSteadyStateMsd?: number;
  noApproximation?: string;
}

export interface AlgorithmPrediction extends Approximation {
  label: string;
  algorithm: string;
  parameters: Record<string, unknown>;
  /** Why the exact recursion does not apply. The fields below are then absent. */
  noPrediction?: string;
  stepSize?: number;
  iterations?: number[];
  curves?: PredictedCurves;
  /** Null where the step is not mean-square stable, and absent where it could not be found. */
  steadyStateMsd?: number | null;
  /** To come within 1 dB of the steady state and stay there; null if there is none, or it is 0. */
  settlingIterations?: number | null;
  largestStableStep?: number;
  /** Under drift: the step with the lowest steady state. */
  tracking?: { stepSize: number; steadyStateMsd: number };
  /** With a target: the step that reaches it soonest, or null if none does. */
  target?: { stepSize: number; iterations: number } | null;
  /** The lecture's bound: orders of magnitude with no constants, never a predicted level. */
  orders?: { term: string; value: number }[];
  /** The lecture's σ², heterogeneity Σ_k ‖∇J_k(w°)‖² and the spectrum, for this run's problem. */
  quantities?: Spectrum & { sigmaSquared: number; heterogeneity: number };
}

/** `peergrad predict`, and the body of `POST /api/predict`. Plain JSON. */
export interface Prediction {
  targetDb?: number;
  runs: AlgorithmPrediction[];
  /** Those that a run would begin with. */
  warnings: string[];
}
