import { LIMITS } from '../limits.js';
import { Random } from '../random.js';

export const SAMPLES = 500;
/** Of all the runs of one result, which must fit into a file. */
const ALL_SAMPLES = 500_000;

/** About how many samples each of so many runs has. */
export const samplesFor = (runs: number) => Math.min(SAMPLES, Math.floor(ALL_SAMPLES / runs));

/** Of a camera's path, in the view from above. */
export const PATH_POINTS = 200;

/**
 * Format version 1 sampled `even`ly, and its records and checkpoints are tied to those samples. They are `open`
 * where the clock ends a run in rounds.
 */
export type Spacing = 'even' | 'scattered' | 'open';

/**
 * Where curves are sampled: 0 to 10, the powers of ten, the last, and one iteration of each stride
 * in between. That one is drawn, since a fixed place would meet a periodic method in one phase only.
 */
export function sampledIterations(
  iterations: number,
  samples = SAMPLES,
  spacing: Spacing = 'scattered',
): number[] {
  const sampled = new Set([iterations]);
  for (let i = 0; i <= 10; i++) sampled.add(i);
  for (let power = 100; power < iterations; power *= 10) sampled.add(power);
  const stride = Math.ceil(iterations / samples);
  const random = new Random(['sampled iterations']);
  for (let end = stride; end < iterations; end += stride) {
    const drawn = end - Math.floor(random.uniform() * stride);
    sampled.add(spacing === 'even' || sampled.has(end) || sampled.has(drawn) ? end : drawn);
  }
  return [...sampled].filter((i) => i <= iterations).sort((a, b) => a - b);
}

/** From one point to the next of a run whose end is not known beforehand. */
const GROWTH = { iterations: 1 / 128, time: 1 / 64 };
const FIRST_MS = 10;

/** Where a run in rounds is sampled if only the clock says when it ends. Whatever its end, it has enough. */
export function openIterations(most: number, samples = SAMPLES): number[] {
  const sampled = [];
  const random = new Random(['sampled iterations']);
  for (let from = 0, stride = 1; from < most; from += stride) {
    stride = Math.max(1, Math.floor((from * GROWTH.iterations * SAMPLES) / samples));
    sampled.push(from + Math.floor(random.uniform() * stride));
  }
  return [...sampled.filter((it) => it < most), most];
}

/** A budget is sampled evenly, and up to eight times as closely near its start, where a curve falls fastest. */
function timesWithin(seconds: number, samples: number): number[] {
  const ticks = [0];
  for (let tick = 0, step = 1; tick < 8 * samples; ticks.push(tick)) {
    if (step < 8 && tick >= step * 8 * Math.ceil(samples / 64)) step *= 2;
    tick += step;
  }
  return ticks.map((tick) => (1000 * seconds * tick) / (8 * samples));
}

/** When an asynchronous run is sampled, in milliseconds. With no budget, that is ever more seldom. */
export function sampledTimes(seconds: number | null | undefined, samples = SAMPLES): number[] {
  if (seconds) return timesWithin(seconds, samples);
  const times = [0];
  for (let ms = 0; ms < 1000 * LIMITS.seconds; times.push(ms))
    ms += Math.max(FIRST_MS, Math.floor((ms * GROWTH.time * SAMPLES) / samples));
  return times;
}

/**
 * The places of the points that are evaluated where the end is not known. Each lies so far beyond the one
 * before that, wherever the run ends, about `points` of them cover all but its first fiftieth.
 */
export function openlyEvaluated(positions: number[], points: number): number[] {
  const places = points > 0 ? [0] : [];
  positions.forEach((it, i) => {
    const isDue = i === positions.length - 1 || it > positions[places.at(-1)!] * (1 + 4 / points);
    if (points > 0 && i > 0 && isDue) places.push(i);
  });
  return places;
}

/** A level is taken from this share of a periodic run, and from at least so many points. */
export const CLOSING_SHARE = 0.1;
export const CLOSING_POINTS = 10;

/** For a run that may have any of some `periods`: how many more points at its end cover their phases. */
export interface Closing {
  periods: number[];
  count: number;
}

/** The last sample and `count` more near it, each as far as can be from the phases of the others. */
function closingIterations(samples: number[], { count, periods }: Closing): number[] {
  const last = samples.at(-1)!;
  const span = Math.max(CLOSING_SHARE * last, Math.min(...periods));
  const recent = samples.filter((it, i) => it > last - span || i >= samples.length - 1 - count);
  const picked = [recent.pop()!];
  const apart = (a: number, b: number, period: number) => {
    const turn = (Math.abs(a - b) % period) / period;
    return Math.min(turn, 1 - turn);
  };
  const novelty = (iteration: number) =>
    periods.reduce(
      (sum, period) => sum + Math.min(...picked.map((it) => apart(it, iteration, period))),
      0,
    );
  while (picked.length <= count && recent.length > 0) {
    const novelties = recent.map(novelty);
    picked.push(...recent.splice(novelties.lastIndexOf(Math.max(...novelties)), 1));
  }
  return picked;
}

/**
 * Of the `samples`, those nearest to `points` evenly spaced iterations, with the first and the last.
 * With a `closing` they are scattered, so that they meet no period in one phase only.
 */
export function evaluatedIterations(
  samples: number[],
  points: number,
  closing?: Closing,
): number[] {
  if (points === 0) return [];
  if (points >= samples.length) return samples;
  const gaps = Math.max(1, points - 1);
  const random = new Random(['evaluated iterations']);
  const place = (i: number) => (closing && i % gaps > 0 ? i + (random.uniform() - 0.5) / 2 : i);
  const nearest = (to: number) =>
    samples.reduce((best, it) => (Math.abs(it - to) < Math.abs(best - to) ? it : best));
  const picked = Array.from({ length: gaps + 1 }, (_, i) =>
    nearest((place(i) * samples.at(-1)!) / gaps),
  );
  if (closing) picked.push(...closingIterations(samples, closing));
  return [...new Set(picked)].sort((a, b) => a - b);
}
