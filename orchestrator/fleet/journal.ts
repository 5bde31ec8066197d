/** What a running experiment keeps, so that another orchestrator process can take it over. */
import type { Change } from '../../core/experiment/types.js';
import type { Sample } from '../../core/metrics/sample.js';
import type { RunEvent } from '../../core/result.js';

export interface RunState {
  /** The run's place in the experiment. Version 1 has none, and never outlived its run. */
  index?: number;
  /** Names the run's checkpoints on the nodes. */
  key: string;
  attempt: number;
  /** By the wall clock, in milliseconds. */
  startedAt?: number;
  iterations: number;
  events: RunEvent[];
  placed: Record<number, number>;
}

export interface FleetState {
  pool: string[];
  /** Live changes of the network, each with the run during which it was made. */
  changes: { run: number; change: Change }[];
  run?: RunState;
}

export interface Journal {
  readonly state: FleetState;
  /** The running run's stored samples. */
  samples(): Sample[];
  /** Stores the state, with these samples in place of all from `first` on. False if it could not. */
  save(first: number, samples: Sample[]): boolean;
}

/** For an experiment that ends with its process. */
export const forgetful = (pool: string[]): Journal => ({
  state: { pool, changes: [] },
  samples: () => [],
  save: () => true,
});
