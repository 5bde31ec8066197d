/** What an experiment gives: `result.json`, and the body of `GET …/result`. Plain JSON. */
import type { Experiment, Network } from './experiment/types.js';
import type { Spectrum } from './graph/types.js';

export const RESULT_FORMAT_VERSION = 1;

export interface GraphSummary extends Spectrum {
  agents: string[];
  edges: [string, string][];
  positions?: number[][];
}

/** A 95% confidence interval over trials at each sampled iteration. */
export interface Band {
  low: number[];
  high: number[];
}

/** The MSD's level over the end of a run, or the verdict that it has none. Linear, not dB. */
export type SteadyState =
  | { settled: true; fromIteration: number; msd: number; low: number; high: number }
  | { settled: false; trend: 'falling' | 'rising' | 'too short' };

export interface AgentResult {
  name: string;
  /** Who ran it; null in the simulator. */
  node: string | null;
  /** That node's, as in "linux x64". */
  platform?: string;
  /** The rows that it learns from; null for generated data. */
  rows: number | null;
  /** At the last sample, as a mean over trials. */
  msd: number | null;
  regret?: number;
  distanceToTruth?: number;
}

/** One direction of an edge. */
export interface LinkResult {
  from: string;
  to: string;
  /** The mean of the delay law. */
  askedMs: number;
  /** The mean time from send to arrival; null if nothing was sent. */
  measuredMs: number | null;
  messages: number;
  bytes: number;
  /** Transmissions that injected loss took, each sent again. */
  lost: number;
}

export interface RunEvent {
  /** From the run's first iteration. */
  seconds: number;
  /** The last iteration that every agent had reached. */
  iteration: number;
  kind:
    | 'network'
    | 'cut'
    | 'heal'
    | 'node-lost'
    | 'rollback'
    | 'start-over'
    | 'resumed'
    | 'storage'
    | 'input-ended';
  detail: string;
  /** The conditions that a change put in force. */
  network?: Network;
}

/** The first trial's model in a file's own units: prediction = intercept + Σ coefficient · column. */
export interface FittedModel {
  target: string;
  coefficients: { column: string; value: number }[];
  intercept: number;
  /** For two classes: a prediction above 0 means `positive`. */
  labels?: { positive: string; negative: string };
  /** Each agent's own model on all held-out rows: the mean over agents. */
  holdout?: { rows: number; rmse?: number; accuracy?: number };
}

/** The view from above, for the `bearing` cost: the first trial's x and y. */
export interface Localization {
  /** Where it is known. */
  target: number[] | null;
  /** `path` is the camera's; `estimates` has a point for each sampled iteration. */
  agents: { name: string; path: number[][]; estimates: number[][] }[];
}

export type RunStatus = 'running' | 'completed' | 'diverged' | 'failed' | 'cancelled';

export interface RunResult {
  label: string;
  algorithm: string;
  /** Its sweep values, by field path. */
  parameters: Record<string, unknown>;
  /** `running` appears only in live events. */
  status: RunStatus;
  reason?: string;
  /** Sentences for the summary and the report. */
  notes: string[];
  /** A baseline that does not use the graph. */
  outsideGraph?: true;
  /** Only where a sweep makes them differ from the result's. */
  graph?: GraphSummary;
  optimum?: number[] | null;

  /** Every curve has a value for each of these. Curves are linear, finite means over trials. */
  iterations: number[];
  /** Null where there is no w°, as on a live stream. */
  msd: number[] | null;
  /** Null also past the budget for vectors. */
  centroidError: number[] | null;
  disagreement: number[] | null;
  elapsedSeconds: number[];
  bytesSent: number[];
  /** With two or more trials. */
  bands?: { msd?: Band; regret?: Band; discrepancy?: Band };
  steadyState?: SteadyState;

  predictedMsd?: number[];
  predictedCentroidError?: number[];
  predictedDisagreement?: number[];
  /** Why there is no prediction. */
  noPrediction?: string;

  regret?: number[];
  discrepancy?: number[];
  /** x*, a row for each agent, first trial. */
  comparator?: number[][];
  /** The largest optimality residual of any trial's comparator. */
  comparatorResidual?: number;
  /** The losses that were suffered, summed over rounds and agents. */
  totalLoss?: number;
  /** The iterates swing along the domain's boundary. */
  oscillating?: boolean;
  /** Mean over agents of the distance to each one's true point. */
  distanceToTruth?: number[];
  localization?: Localization;
  model?: FittedModel;

  /** A row for each agent, first trial. Empty unless the run reached its last iteration. */
  finalIterates: number[][];
  seconds: number;
  messages: number;
  /** Of one trial, like `bytesSent` and a link's `bytes`. */
  bytes: number;
  /** Of all trials together. Release 0.1.0 wrote none, and had this in `bytes`. */
  wireBytes?: number;
  /** In rounds. `atBound` is the share of messages used at the largest age allowed. */
  staleness: { mean: number; max: number; atBound: number };
  /** Of the feedback, in rounds. `repeated` is the share of rounds that repeat a loss. */
  lag?: { mean: number; max: number; repeated: number };
  agents: AgentResult[];
  links: LinkResult[];
  events: RunEvent[];
}

/** Whether a run came to its own end. Divergence is a finding. */
export const hasEnded = ({ status }: { status: RunStatus }) =>
  status === 'completed' || status === 'diverged';

/** Slopes of log(final value) against log(T) across a sweep over `iterations`. */
export interface Growth {
  label: string;
  /** The other sweep values, which these runs share. */
  parameters: Record<string, unknown>;
  iterations: number[];
  regretExponent: number | null;
  discrepancyExponent: number | null;
  /** Why an exponent is null. */
  note?: string;
}

export interface Result {
  formatVersion: typeof RESULT_FORMAT_VERSION;
  engine: 'network' | 'simulator';
  /** Equal bits are promised on one platform and architecture. */
  environment: { peergrad: string; node: string; platform: string; architecture: string };
  /** The digest of each plugged-in part that was used. */
  plugins: Record<string, string>;
  experiment: Experiment;
  graph: GraphSummary;
  optimum: number[] | null;
  /** w° in the file's own units. */
  model?: FittedModel;
  notes: string[];
  runs: RunResult[];
  growth?: Growth[];
}
