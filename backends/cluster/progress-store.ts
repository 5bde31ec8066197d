/** What a running experiment keeps, so that another orchestrator process can take it over. */
import type { LogPart } from '../../core/asynchrony/event-log.js';
import type { Incarnation } from '../../core/delivery/absence-record.js';
import type { MetricHistory } from '../../core/measurement/history.js';
import type { Sample } from '../../core/measurement/sample.js';
import type { Spacing } from '../../core/measurement/sampling.js';
import type { LiveChange } from '../../core/network/timeline.js';
import type { RunEvent } from '../../core/result.js';
import type { Run } from '../../runner/run.js';
import { digestOf } from '../../system/digest.js';

export interface RunState {
  /** The run's place in the experiment. */
  index: number;
  /** Names the run's checkpoints on the nodes. */
  key: string;
  attempt: number;
  /** By the wall clock, in milliseconds. */
  startedAt?: number;
  iterations: number;
  /** What its nodes measure, and how often it is evaluated. */
  metrics: string[];
  points: number;
  /** This is the spacing of the run's samples, at which the checkpoints are taken. */
  spacing: Spacing;
  events: RunEvent[];
  placed: Record<number, number>;
  /** By agent, where the run has incarnations, and what each has spent if it is asynchronous. */
  lives?: Incarnation[][];
  spent?: MetricHistory['spent'];
}

export interface ClusterState {
  pool: string[];
  /** Live changes of the network, each with the run during which it was made. */
  changes: { run: number; change: LiveChange }[];
  run?: RunState;
}

export interface ProgressStore {
  readonly state: ClusterState;
  /** The running run's stored samples. */
  samples(): Sample[];
  /** The stored parts of its logs of events, in order. */
  logs(): LogPart[];
  /** Stores the state, with these samples in place of all from `first` on, and adds to the logs. False if it could not. */
  save(first: number, samples: Sample[], logs: LogPart[]): boolean;
}

/** For an experiment that ends with its process. */
export const unstored = (pool: string[]): ProgressStore => ({
  state: { pool, changes: [] },
  samples: () => [],
  logs: () => [],
  save: () => true,
});

/** Makes a run the one that is stored. If an earlier process began it, it goes on with that one's state. */
export function storedStateOf(cluster: ClusterState, run: Run): RunState {
  const { index, settings, prepared } = run;
  const earlier = cluster.run?.index === index ? cluster.run : undefined;
  const state = (cluster.run = earlier ?? {
    index,
    key: digestOf([prepared.setup.id, index]),
    attempt: 0,
    iterations: 0,
    metrics: settings.metrics,
    points: run.points,
    spacing: run.spacing,
    events: [],
    placed: {},
  });
  run.events = state.events;
  run.placed = state.placed;
  if (earlier) {
    const metrics = earlier.metrics.filter((name) => settings.metrics.includes(name));
    run.setSampling(earlier.spacing, metrics, earlier.points);
  }
  return state;
}
