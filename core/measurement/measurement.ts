import type { BuiltInMetric } from '../metrics/types.js';
import { payloadBytes, wireBytes } from '../network/framing.js';

/** What one agent, or a block of them, measures at a sampled iteration. */
export interface Measurement {
  /** The counters, then the columns of the run's metrics, then a column for each of `logged`. */
  values: Float64Array;
  logged: string[];
  /** Every trial's, for the centroid split. */
  iterates?: Float64Array;
  /** This agent of a block was the first to blow up. */
  culprit?: number;
  /** An asynchronous agent has made this many iterations in its present incarnation. */
  made?: number;
}

/** What one agent, or one block of agents, gives for a sample. */
export interface Contribution {
  measurement: Measurement;
  /** They are set where the sample is evaluated, unless they are fetched later. */
  iterates?: Float64Array;
  /** Where the run has incarnations. */
  incarnation?: number;
}

/** A column has a value for each trial of each agent in turn. */
export const columnsOf = ({ edges }: BuiltInMetric, neighbours: number) => (edges ? neighbours : 1);

export const COUNTER = {
  seconds: 0,
  messages: 1,
  /** Of one trial. */
  bytes: 2,
  /** The first iteration at which the iterate blew up, or 0. */
  divergedAt: 3,
  ageSum: 4,
  ageCount: 5,
  ageMax: 6,
  atBound: 7,
  lagSum: 8,
  lagMax: 9,
  repeated: 10,
  oscillating: 11,
  /** The first trial's first two coordinates, for the view from above. */
  x: 12,
  y: 13,
  /** Of all trials, which share each message. */
  wireBytes: 14,
  /** The rows that one trial's gradients have read. A sample has their sum over agents. */
  rowsRead: 15,
} as const;
export const COUNTERS = 16;

export const placesOf = (...names: (keyof typeof COUNTER)[]) => names.map((name) => COUNTER[name]);

/** These are summed over agents, but the same in every range of trials. */
export const SPENT = placesOf('messages', 'bytes', 'wireBytes', 'rowsRead');

/** Stored counters in today's form. Those of version 1 had all trials in `bytes`, and no `wireBytes`. */
export function migrateCounters(stored: Float64Array, trials: number): Float64Array {
  if (stored.length === COUNTER.rowsRead) return Float64Array.of(...stored, NaN);
  if (stored.length !== COUNTER.wireBytes) return stored;
  const [messages, bytes] = [stored[COUNTER.messages], stored[COUNTER.bytes]];
  const counters = Float64Array.of(...stored, bytes, NaN);
  if (trials > 1 && messages > 0) {
    const numbers = Math.floor(payloadBytes(bytes / messages) / 8) / trials;
    counters[COUNTER.bytes] = Math.round(messages * wireBytes(8 * numbers));
  }
  return counters;
}
