import type { Result } from '../core/result.js';
import type { Answer, Query, Setup } from '../runtime/queries.js';
import type { Run } from './run.js';

export interface Host {
  node: string;
  /** As in "linux x64". */
  platform?: string;
}

/** The agents of an experiment: on real nodes, or in the simulator. */
export interface Fleet {
  readonly engine: Result['engine'];
  /** Who runs each agent, and on what. */
  hostsOf(agents: string[]): Host[] | undefined;
  /** Asks every agent, each at its own point. */
  ask(setup: Setup, query: Query, points?: Float64Array[]): Promise<Answer[]>;
  /** Gives a run what an earlier process had of it, without waiting for any agent. */
  recall?(run: Run): void;
  /** Where time is real: brings the agents to full speed, outside the run's clock. False if it could not. */
  warmUp?(run: Run): Promise<boolean>;
  /** Fills the run in until it has ended or blown up. Throws if it fails. */
  execute(run: Run): Promise<void>;
}

export async function askJson<T>(fleet: Fleet, setup: Setup, query: Query): Promise<T[]> {
  return (await fleet.ask(setup, query)).map(({ json }) => json as T);
}

/** A failure that the later runs would meet too, such as a node that is gone. */
export class FleetLost extends Error {}
