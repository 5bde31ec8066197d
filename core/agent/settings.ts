/** What an agent is told about a run. Plain JSON. */
import type { AlgorithmSpec, Domain, Schedule } from '../experiment/types.js';
import type { Arcs } from '../schedule/types.js';

/** The same for every agent. */
export interface RunSettings {
  seed: number;
  /** The experiment's T, which sets the step, or else the most that any run may have. */
  horizon: number;
  /**
   * The iterations at which to measure. The last is where the run ends: before the horizon, if a stream does.
   * An asynchronous run has the numbers of its `times` here.
   */
  samples: number[];
  /** In an asynchronous run: when each sample is taken, in milliseconds, and the most bytes of an agent's log. */
  times?: number[];
  logLimit?: number;
  /** A run in rounds ends at its last sample before this time. */
  budgetMs?: number;
  /** Every gradient is 0, since only the run's timing is wanted. */
  withoutData?: boolean;
  /** Those of `samples` at which the curves that need data are evaluated. */
  evaluated: number[];
  /** The names of all that are taken. */
  metrics: string[];
  trials: number;
  dimension: number;
  batch: number | 'full';
  truth?: number[];
  /** Only for an algorithm that accepts one. */
  domain?: Domain;
  algorithm: AlgorithmSpec;
  /** They apply in this order. */
  transforms: { name: string; parameters: Record<string, unknown> }[];
  /** The iterations in a round, of which only the last has links. */
  roundLength: number;
  /** A round has this many. A message's sequence number is round × exchanges + exchange. */
  exchanges: number;
  /** The one exchange only measures the discrepancy, so it counts neither as traffic nor as time. */
  measuresOnly: boolean;
  directed?: boolean;
  /** Only one that is drawn. The others are in each agent's `phases`. */
  schedule?: Schedule;
  /** Of the whole graph, for a schedule that pairs agents off. */
  edges?: [number, number][];
  /** Measure the losses and the discrepancy. */
  regret: boolean;
  /** Send the iterates with each measurement, for the centroid split. */
  vectors: boolean;
}

/**
 * A `hub` has no data, runs its algorithm's `hub` part, and is not measured. It is the one neighbour of
 * its `client`s, which send in even exchanges and are answered in odd ones.
 */
export type Role = 'peer' | 'client' | 'hub';

/** One agent's place in the graph. */
export interface Neighbourhood {
  index: number;
  name: string;
  role: Role;
  /** a_kk. */
  weight: number;
  /** In agent order: all that it has an arc to or from. */
  neighbours: { index: number; name: string; weight: number; gamma: number | null }[];
  /** The rounds take these arcs in turn. An undirected graph whose links are always there has none. */
  phases?: Arcs[];
}

/** The trials that one copy of an agent runs: all of them, except on a simulator's thread. */
export interface Trials {
  first: number;
  count: number;
}

export const lastIteration = ({ samples }: RunSettings) => samples[samples.length - 1];

export const roundOf = ({ roundLength }: RunSettings, iteration: number) =>
  Math.floor(iteration / roundLength);

/** Whether agents go on without a neighbour that is silent. */
export const hasTimeout = ({ algorithm }: RunSettings) => Boolean(algorithm.neighbourTimeoutMs);

/** Whether a node that is killed comes back alone, as a new incarnation, so that nobody rolls back. */
export const hasIncarnations = (settings: RunSettings) =>
  hasTimeout(settings) || settings.times !== undefined;

/** Whether each measurement has its iterates. Under a budget or `maxStaleness`, any may turn out to be evaluated. */
export const sendsIterates = ({ vectors, budgetMs, algorithm }: RunSettings) =>
  vectors || budgetMs !== undefined || algorithm.maxStaleness > 0;

/** Whether a sample gets the iterates of its measurements: an incarnation, or a budget, may end at any time. */
export const keepsIterates = (settings: RunSettings, at: number) =>
  settings.budgetMs !== undefined || (hasIncarnations(settings) && settings.evaluated.includes(at));

/** The weights that one gradient meets in all its rows, over all trials. */
export const numbersRead = (
  { batch, trials }: RunSettings,
  { dimension, data }: { dimension: number; data: { count?: number; width: number } },
) => trials * (batch === 'full' ? (data.count ?? 1) : batch) * Math.max(data.width, dimension);

/** One key for each trial, for a `Random`. */
export const trialKeys = ({ first, count }: Trials, ...key: (string | number)[]) =>
  Array.from({ length: count }, (_, i) => [...key, first + i]);
