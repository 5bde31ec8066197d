/** Whether a run's MSD has settled, and at what level. */
import type { SteadyState } from '../result.js';
import { cycleMean, phaseMeans } from './cycle.js';
import { confidence, finite, finiteMean, margin } from './intervals.js';
import { marginAlong, rootMeanSquare, transientOf } from './relaxation.js';

/** A stretch of a run: every trial's MSD at each sample. */
type Stretch = ArrayLike<number>[];

const FEWEST_SAMPLES = 12;
/** With fewer trials, the noise is judged along the curve instead of across them. */
const ENOUGH_TRIALS = 5;
/** A stretch that holds fewer independent values may be any part of a slow swing. */
const FEWEST_INDEPENDENT = 3;
/** A stretch must begin this many relaxation times after the start. */
const FEWEST_RELAXATIONS = 6;
/** A real drift is ignored under this share of the level, if it has shrunk by `SLOWED` or more. */
const SMALL_DRIFT = 0.02;
const SLOWED = 1 / 4;
/** Under this share of the curve's peak, or of 1, the MSD is rounding, which wanders. */
const ROUNDING = 1e-22;

const log = (msd: number) => Math.log(Math.max(msd, Number.MIN_VALUE));

const byTrial = (stretch: Stretch) =>
  Array.from(stretch[0], (_, trial) => stretch.map((sample) => sample[trial]));

/** The relative 95% margins of a stretch's level, and of the drift between its halves. */
function noiseOf(stretch: Stretch, level: number, most: number) {
  const trials = byTrial(stretch).map((curve) => curve.map((it) => it / level));
  if (trials.length < ENOUGH_TRIALS) {
    const { margin, independent } = marginAlong(trials, most);
    // In logarithms and about each trial's own level, a steady fall is a line and no noise.
    const logs = trials.map((curve) => curve.map(log));
    const swings = logs.map((curve) => {
      const mean = finiteMean(curve);
      return curve.map((it) => it - mean);
    });
    return {
      below: margin,
      // A stretch that missed the large errors has too little scatter as well.
      above: margin * (1 + Math.min(margin, 1) / 2),
      noise: 2 * Math.min(margin, marginAlong(swings, most).margin),
      independent,
    };
  }
  const { mean, low, high } = confidence(trials.map(finiteMean), [0, Infinity]);
  const middle = stretch.length >> 1;
  const changes = trials.map(
    (it) => log(finiteMean(it.slice(middle))) - log(finiteMean(it.slice(0, middle))),
  );
  // What is left of a cycle is the same in all trials, so only the jumps of their mean show it.
  const curve = stretch.map((sample) => log(finiteMean(sample)));
  const bends = curve.slice(2).map((it, i) => it - 2 * curve[i + 1] + curve[i]);
  const common = (2 * rootMeanSquare(bends)) / Math.sqrt(6 * bends.length);
  return {
    below: Math.max(log(mean / low) || 0, common),
    above: Math.max(log(high / mean) || 0, common),
    noise: Math.max(margin(changes), 2 * common),
    independent: Infinity,
  };
}

/** Each sample as it would be at the cycle's mean level. */
function withoutCycle(iterations: number[], stretch: Stretch, period: number): Stretch {
  const curve = stretch.map(finiteMean);
  const level = cycleMean(iterations, curve, period);
  return phaseMeans(iterations, curve, period).map((mean, i) =>
    Array.from(stretch[i], (it) => (mean > 0 ? level * (it / mean) : level)),
  );
}

/** The last `2 × span` iterations of a run, and how the curve came down to them. */
function measure(iterations: number[], perTrial: Stretch, span: number, period: number) {
  const edge = (spans: number) => {
    const from = iterations.at(-1)! - spans * span;
    // Both ends of a whole number of cycles would count one phase twice.
    return iterations.findIndex((it) => it > from || (it === from && period === 1));
  };
  const first = edge(2);
  const count = iterations.length - first;
  const middle = period > 1 ? edge(1) - first : count >> 1;
  // A whole half may have been lost with its nodes.
  if (span < period || count < FEWEST_SAMPLES || middle === 0) return undefined;
  const stretch =
    period > 1
      ? withoutCycle(iterations.slice(first), perTrial.slice(first), period)
      : perTrial.slice(first);
  const level = finiteMean(stretch.map(finiteMean));
  // As the mean of the trials' logarithms, since those that blow up or die away lie far apart.
  const logLevel = (part: Stretch) => finiteMean(byTrial(part).map((it) => log(finiteMean(it))));
  const drift = logLevel(stretch.slice(middle)) - logLevel(stretch.slice(0, middle));
  const { time, remainder } = transientOf(iterations, perTrial.map(finiteMean), first);
  const [earlier, early] = [3, 2].map((spans) => {
    const [from, to] = [edge(spans), edge(spans - 1)];
    const curve = perTrial.slice(from, to).map(finiteMean);
    return cycleMean(iterations.slice(from, to), curve, period) / (level || 1);
  });
  return {
    ...noiseOf(stretch, level || 1, span / time),
    remainder,
    relaxations: iterations[first] / time,
    fromIteration: iterations[first],
    level,
    drift,
    driftBefore: early - earlier,
  };
}

type Measured = NonNullable<ReturnType<typeof measure>>;

/** The share of the level that may be left of the transient, or undefined if the stretch has not settled. */
function remainderOf(measured: Measured): number | undefined {
  const { drift, driftBefore, noise, independent, remainder, relaxations } = measured;
  const size = Math.abs(drift);
  if (size <= 1e-12) return 0;
  const stationary =
    size <= 1.5 * noise &&
    independent >= FEWEST_INDEPENDENT &&
    relaxations >= FEWEST_RELAXATIONS &&
    Math.abs(remainder) <= noise / 3;
  // It is only extrapolated, and the stretches that pass are those that hide it best.
  if (stationary) return 2 * remainder;
  const before = Math.abs(driftBefore);
  const fading = size <= SMALL_DRIFT && size <= SLOWED * before && noise <= before;
  return fading ? -Math.sign(driftBefore) * (2 * size + noise) : undefined;
}

function settledAt(measured: Measured, rounding: number): SteadyState | undefined {
  const { fromIteration, level: msd, drift, below, above } = measured;
  if (msd <= rounding && drift < -Math.LN2) return undefined;
  const remainder = msd <= rounding ? 0 : remainderOf(measured);
  if (remainder === undefined) return undefined;
  // A drift too small to prove may still be real, so the interval is never narrower than it.
  const widened = (margin: number, bias: number) =>
    Math.exp(Math.max(margin + Math.max(0, bias), Math.min(Math.abs(drift), 1)));
  return {
    settled: true,
    fromIteration,
    msd,
    low: msd / widened(below, remainder),
    high: finite(msd * widened(above, -remainder)),
  };
}

/**
 * The level over the last half of a run, or over its last quarter if the curve flattened only by
 * then; or the verdict that it has none. `perTrial[sample][trial]` is the MSD. With a `period`, the
 * level is the mean over whole cycles.
 */
export function steadyState(iterations: number[], perTrial: Stretch, period = 1): SteadyState {
  const [half, quarter] = [1 / 4, 1 / 8].map((share) => {
    const span = share * iterations.at(-1)!;
    return measure(iterations, perTrial, period > 1 ? span - (span % period) : span, period);
  });
  if (!half) return { settled: false, trend: 'too short' };
  const rounding = ROUNDING * Math.max(1, ...perTrial.map(finiteMean));
  // A steady fall would leave half the drift in the quarter. Noise that only hides it is no flattening.
  const flattened =
    quarter &&
    (Math.abs(quarter.drift) + quarter.noise <= Math.abs(half.drift) / 4 ||
      Math.abs(quarter.remainder) < Math.abs(half.remainder) / 10);
  const settled = settledAt(half, rounding) ?? (flattened && settledAt(quarter, rounding));
  if (settled) return settled;
  const trend = Math.abs(half.drift) > half.noise ? half.drift : half.drift + half.driftBefore;
  if (Math.abs(trend) <= half.noise / 2) return { settled: false, trend: 'too short' };
  return { settled: false, trend: trend < 0 ? 'falling' : 'rising' };
}
