/**
 * What one agent measures at a sampled iteration, as one array: the counters below, then for each
 * trial its squared error, its summed loss and its distance to the truth, then each neighbour's
 * summed excess h − γ by trial, and last the iterates, if the run's budget allows them.
 */
import type { RunSettings } from '../agent/settings.js';
import { numbersIn, wireBytes } from '../network/framing.js';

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
  swinging: 11,
  /** The first trial's first two coordinates, for the view from above. */
  x: 12,
  y: 13,
  /** Of all trials, which share each message. */
  wireBytes: 14,
} as const;
export const COUNTERS = 15;

/** Stored counters in today's form. Those of version 1 had all trials in `bytes`, and no `wireBytes`. */
export function migrateCounters(stored: Float64Array, trials: number): Float64Array {
  if (stored.length !== COUNTER.wireBytes) return stored;
  const [messages, bytes] = [stored[COUNTER.messages], stored[COUNTER.bytes]];
  const counters = Float64Array.of(...stored, bytes);
  if (trials > 1 && messages > 0) {
    const numbers = numbersIn(bytes / messages) / trials;
    counters[COUNTER.bytes] = Math.round(messages * wireBytes(numbers));
  }
  return counters;
}

export function measurementLayout(
  { regret, vectors }: RunSettings,
  trials: number,
  neighbours: number,
  dimension: number,
) {
  const errors = COUNTERS;
  const losses = errors + trials;
  const distances = losses + trials;
  const excesses = distances + trials;
  const iterates = excesses + (regret ? neighbours * trials : 0);
  const length = iterates + (vectors ? trials * dimension : 0);
  return { errors, losses, distances, excesses, iterates, length };
}
