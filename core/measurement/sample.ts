import { concatenated } from '../vector.js';
import { COUNTER, COUNTERS, placesOf } from './measurement.js';

/** All agents' measurements at one sampled iteration, combined over agents but not yet over trials. */
export interface Sample {
  trials: number;
  counters: Float64Array;
  /** The first agent to blow up at `COUNTER.divergedAt`. */
  culprit: number;
  /** By curve, a value for each trial. NaN is no value. */
  values: Map<string, Float64Array>;
  /** For the metrics that are kept by agent: every agent's in one trial, and then in the next. */
  agents: Map<string, Float64Array>;
  /** Each agent's x and y in the first trial. */
  positions: Float64Array;
  /** Where the run has incarnations, this names each agent's that is covered, or is −1. */
  lives?: number[];
  /** In an asynchronous run, for each of those in turn: its iterations, and then its `SPENT` counters. */
  spent?: Float64Array;
  /** The history makes this of those: the agents' mean count of iterations, in all their incarnations. */
  iterations?: number;
  /** To evaluate it: every covered agent's iterate in one trial, and then in the next. */
  iterates?: Float64Array;
  evaluated?: true;
  /**
   * Under `maxStaleness`: all agents as they stood at its time, if some had come to later samples. Each is
   * then taken by its last measurement, which is `leads[k]` samples on.
   */
  standing?: Sample & { leads: number[] };
}

export const emptySample = (trials: number, agents: number): Sample => ({
  trials,
  counters: new Float64Array(COUNTERS),
  culprit: 0,
  values: new Map(),
  agents: new Map(),
  positions: new Float64Array(2 * agents),
  iterates: undefined,
});

const SUMMED = placesOf('ageSum', 'ageCount', 'atBound', 'lagSum', 'repeated', 'oscillating');
const LARGEST = placesOf('seconds', 'ageMax', 'lagMax');

/** The counters are whole numbers, so the order of merging cannot change them. */
export function mergeCounters(sample: Sample, counters: Float64Array, culprit: number): void {
  const total = sample.counters;
  for (const i of SUMMED) total[i] += counters[i];
  for (const i of LARGEST) total[i] = Math.max(total[i], counters[i]);
  const theirs = counters[COUNTER.divergedAt];
  const ours = total[COUNTER.divergedAt] || Infinity;
  if (theirs > 0 && (theirs < ours || (theirs === ours && culprit < sample.culprit))) {
    total[COUNTER.divergedAt] = theirs;
    sample.culprit = culprit;
  }
}

export const isEmpty = ({ lives }: Sample) => lives?.every((life) => life < 0) ?? false;

export const noValues = (trials: number) => new Float64Array(trials).fill(NaN);

/** Joins the samples of consecutive ranges of trials. */
export function joinSamples(parts: Sample[]): Sample {
  const [first, ...rest] = parts;
  for (const { counters, culprit } of rest) mergeCounters(first, counters, culprit);
  const joined = (key: 'values' | 'agents') =>
    new Map(
      [...new Set(parts.flatMap((part) => [...part[key].keys()]))].map((name) => [
        name,
        concatenated(parts.map((part) => part[key].get(name) ?? noValues(part.trials))),
      ]),
    );
  return {
    ...first,
    trials: parts.reduce((sum, { trials }) => sum + trials, 0),
    values: joined('values'),
    agents: joined('agents'),
    standing:
      first.standing && (joinSamples(parts.map(({ standing }) => standing!)) as Sample['standing']),
    iterates: first.iterates && concatenated(parts.map(({ iterates }) => iterates!)),
  };
}
