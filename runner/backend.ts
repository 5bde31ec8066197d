import type { QueryAnswer, Query, Setup } from '../formats/agent-data/queries.js';
import type { Final } from '../core/agent/protocol.js';
import type { Result } from '../core/result.js';
import type { Run } from './run.js';

export interface Host {
  node: string;
  /** As in "linux x64". */
  platform?: string;
}

/** The agents of an experiment: on real nodes, or in the simulator. */
export interface Backend {
  readonly engine: Result['engine'];
  /** Who runs each agent, and on what. */
  hostsOf(agents: string[]): Host[] | undefined;
  /** Asks every agent, each at its own point. */
  ask(setup: Setup, query: Query, points?: Float64Array[]): Promise<QueryAnswer[]>;
  /** Gives a run what an earlier process had of it, without waiting for any agent. */
  recall?(run: Run): void;
  /**
   * Where time is real: brings the agents to full speed, outside the run's clock. Gives whether they
   * are still cold, where that needs saying: the experiment set `warmUp`, or has runs to compare.
   */
  warmUp?(run: Run): Promise<boolean>;
  /** Adds samples to the run until it has ended or blown up, and gives its agents' ends. Throws if it fails. */
  execute(run: Run, signal: AbortSignal): Promise<Final[]>;
}

export async function askJson<T>(backend: Backend, setup: Setup, query: Query): Promise<T[]> {
  return (await backend.ask(setup, query)).map(({ json }) => json as T);
}

/** A failure that the later runs would meet too, such as a node that is gone. */
export class BackendLost extends Error {}
