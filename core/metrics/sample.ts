/** All agents' measurements at one sampled iteration, summed over agents but not yet over trials. */
import type { RunSettings, Seat } from '../agent/settings.js';
import { squaredDistance } from '../vector.js';
import { COUNTER, COUNTERS, measurementLayout } from './measurement.js';

export const OF_TRIAL = {
  msd: 0,
  centroidError: 1,
  disagreement: 2,
  loss: 3,
  discrepancy: 4,
  distance: 5,
} as const;
export const TRIAL_WIDTH = 6;
export const OF_AGENT = { error: 0, loss: 1, distance: 2 } as const;
export const AGENT_WIDTH = 3;

export interface Sample {
  counters: Float64Array;
  /** The first agent to blow up at `COUNTER.divergedAt`. */
  culprit: number;
  /** `OF_TRIAL`, trial after trial. */
  trials: Float64Array;
  /** `OF_AGENT`, for every agent in one trial and then the next. */
  agents: Float64Array;
  /** Each agent's x and y in the first trial. */
  positions: Float64Array;
}

const placesOf = (...names: (keyof typeof COUNTER)[]) => names.map((name) => COUNTER[name]);
const SUMMED = placesOf('ageSum', 'ageCount', 'atBound', 'lagSum', 'repeated', 'swinging');
/** Summed over agents, but the same in every range of trials. */
const TRAFFIC = placesOf('messages', 'bytes', 'wireBytes');
const LARGEST = placesOf('seconds', 'ageMax', 'lagMax');

/** The counters are whole numbers, so the order of merging cannot change them. */
function absorb(sample: Sample, counters: Float64Array, culprit: number): void {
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

/** Joins the samples of consecutive ranges of trials. */
export function joinSamples([first, ...rest]: Sample[]): Sample {
  for (const { counters, culprit } of rest) absorb(first, counters, culprit);
  const joined = (key: 'trials' | 'agents') => {
    const parts = [first, ...rest].map((sample) => sample[key]);
    const all = new Float64Array(parts.reduce((length, part) => length + part.length, 0));
    parts.reduce((at, part) => (all.set(part, at), at + part.length), 0);
    return all;
  };
  return { ...first, trials: joined('trials'), agents: joined('agents') };
}

/** Makes samples of measurements. */
export class Aggregator {
  readonly layouts: ReturnType<typeof measurementLayout>[];
  /** For each edge: its two ends, each followed by the other's place among its neighbours. */
  private readonly edges: [number, number, number, number][] = [];

  constructor(
    private readonly settings: RunSettings,
    seats: Seat[],
    private readonly trials: number,
    private readonly dimension: number,
    private readonly optimum?: Float64Array,
  ) {
    this.layouts = seats.map((seat) =>
      measurementLayout(settings, trials, seat.neighbours.length, dimension),
    );
    for (const { index: k, neighbours } of settings.regret ? seats : []) {
      neighbours.forEach(({ index: l }, j) => {
        if (k < l)
          this.edges.push([k, j, l, seats[l].neighbours.findIndex((it) => it.index === k)]);
      });
    }
  }

  sample(measurements: Float64Array[]): Sample {
    const { trials, layouts } = this;
    const size = measurements.length;
    const sample: Sample = {
      counters: new Float64Array(COUNTERS),
      culprit: 0,
      trials: new Float64Array(trials * TRIAL_WIDTH),
      agents: new Float64Array(trials * size * AGENT_WIDTH),
      positions: new Float64Array(2 * size),
    };
    measurements.forEach((measured, k) => {
      absorb(sample, measured, k);
      for (const i of TRAFFIC) sample.counters[i] += measured[i];
      sample.positions[2 * k] = measured[COUNTER.x];
      sample.positions[2 * k + 1] = measured[COUNTER.y];
      const { errors, losses, distances } = layouts[k];
      for (let trial = 0; trial < trials; trial++) {
        const at = (trial * size + k) * AGENT_WIDTH;
        const row = trial * TRIAL_WIDTH;
        sample.trials[row + OF_TRIAL.msd] += sample.agents[at + OF_AGENT.error] =
          measured[errors + trial];
        sample.trials[row + OF_TRIAL.loss] += sample.agents[at + OF_AGENT.loss] =
          measured[losses + trial];
        sample.trials[row + OF_TRIAL.distance] += sample.agents[at + OF_AGENT.distance] =
          measured[distances + trial];
      }
    });
    for (let trial = 0, row = 0; trial < trials; trial++, row += TRIAL_WIDTH) {
      sample.trials[row + OF_TRIAL.msd] /= size;
      sample.trials[row + OF_TRIAL.distance] /= size;
      sample.trials[row + OF_TRIAL.discrepancy] = this.discrepancy(measurements, trial);
    }
    if (this.settings.vectors) this.split(measurements, sample.trials);
    return sample;
  }

  private discrepancy(measurements: Float64Array[], trial: number): number {
    const excess = (k: number, j: number) =>
      measurements[k][this.layouts[k].excesses + j * this.trials + trial];
    let sum = 0;
    for (const [k, j, l, i] of this.edges) sum += Math.max(0, (excess(k, j) + excess(l, i)) / 2);
    return sum;
  }

  private split(measurements: Float64Array[], rows: Float64Array): void {
    const { dimension: n, layouts, optimum } = this;
    const size = measurements.length;
    const centroids = new Float64Array(this.trials * n);
    measurements.forEach((measured, k) => {
      const { iterates } = layouts[k];
      for (let i = 0; i < centroids.length; i++) centroids[i] += measured[iterates + i];
    });
    for (let i = 0; i < centroids.length; i++) centroids[i] /= size;
    for (
      let trial = 0, row = 0, at = 0;
      trial < this.trials;
      trial++, row += TRIAL_WIDTH, at += n
    ) {
      let spread = 0;
      for (let k = 0; k < size; k++) {
        spread += squaredDistance(measurements[k], layouts[k].iterates + at, centroids, at, n);
      }
      rows[row + OF_TRIAL.disagreement] = spread / size;
      if (optimum)
        rows[row + OF_TRIAL.centroidError] = squaredDistance(centroids, at, optimum, 0, n);
    }
  }
}
