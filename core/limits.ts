import { InputError } from './errors.js';

/** Past any of these an experiment is refused before anything is allocated. */
export const LIMITS = {
  agents: 20_000,
  /** Agents on real nodes. */
  nodes: 512,
  edges: 500_000,
  /** Lists in a `sequence`. */
  phases: 10_000,
  /** Those lists × agents. */
  scheduled: 500_000,
  /** One algorithm may list this many of plugins' transforms. */
  transforms: 32,
  /** Intervals of links in one run, under `neighbourTimeoutMs`. */
  intervals: 20_000,
  dimension: 1_000_000,
  trials: 10_000,
  iterations: 100_000_000,
  seconds: 10_000_000,
  batch: 100_000,
  /** `maxStaleness`, `linkDelay` and `feedbackDelay`. */
  rounds: 1000,
  /** Curves that an algorithm logs. */
  logged: 32,
  /** Algorithms × sweep combinations. */
  runs: 10_000,
  algorithms: 256,
  /** trials × dimension: one vector of one message. */
  vector: 2_000_000,
  /** agents × trials: each has its own random streams. */
  streams: 500_000,
  /** Numbers that all agents hold at once. */
  memory: 500_000_000,
  /** Numbers that SAGA keeps, which every checkpoint has too. */
  rowGradients: 50_000_000,
  /** agents × trials × dimension × batch × iterations. */
  work: 1e13,
  /** Bytes in any one file of a result. A text of much more cannot be read back in one piece. */
  file: 500_000_000,
  /** Entries of a replay record: one for each message of a stale run. */
  record: 50_000_000,
  /** Bytes in the logs of all agents of an asynchronous run. Past that it goes on, with no record. */
  eventLog: 200_000_000,
  /** Messages of `agent.send` that one agent holds for their delays or cuts. */
  unsent: 100_000,
  bodyBytes: 8 * 1024 * 1024,
  queue: 256,
  /** Of the network during one run, scheduled or live. */
  changes: 1000,
  /** (partitions + changes) × edges. */
  conditions: 250_000,
  /** Each change is logged with the whole network: changes × its characters as JSON. */
  changeLog: 4_000_000,
  delayMs: 3_600_000,
} as const;

export function within(amount: number, limit: number, what: string, field: string): void {
  if (amount <= limit) return;
  const [is, most] = [amount, limit].map((n) => Math.ceil(n).toLocaleString('en-US'));
  throw new InputError(`${what} is ${is}, and the limit is ${most}.`, field);
}
