/** Whether a run's MSD has settled, and at what level. */
import type { SteadyState } from '../result.js';
import { cycleMean, phaseMeans, phaseWeights } from './cycle.js';
import { confidence, finite, finiteMean, margin, student95 } from './intervals.js';

/** A stretch of a run: every trial's MSD at each sample. */
type Stretch = ArrayLike<number>[];

const FEWEST_SAMPLES = 12;
/** With fewer trials, the noise is judged along the curve instead of across them. */
const ENOUGH_TRIALS = 5;
/** A stretch that holds fewer independent values may be any part of a slow swing. */
const FEWEST_INDEPENDENT = 10;
/** A real drift is ignored under this share of the level, if it has shrunk by `SLOWED` or more. */
const SMALL_DRIFT = 0.02;
const SLOWED = 1 / 3;
/** Under this share of the curve's peak, or of 1, the MSD is rounding, which wanders. */
const ROUNDING = 1e-22;

const log = (msd: number) => Math.log(Math.max(msd, Number.MIN_VALUE));

const byTrial = (stretch: Stretch) =>
  Array.from(stretch[0], (_, trial) => stretch.map((sample) => sample[trial]));

function lagged(values: number[], lag: number): number {
  let sum = 0;
  for (let i = lag; i < values.length; i++) sum += values[i] * values[i - lag];
  return sum;
}

/** What their common line leaves of some curves. */
function detrended(curves: number[][]): number[][] {
  const count = curves[0].length;
  const time = curves[0].map((_, i) => i - (count - 1) / 2);
  const mean = finiteMean(curves.map(finiteMean));
  const moments = curves.map((curve) => curve.reduce((sum, it, i) => sum + it * time[i], 0));
  const slope = finiteMean(moments) / lagged(time, 0);
  return curves.map((curve) => curve.map((it, i) => it - mean - slope * time[i]));
}

/** The 95% margin of some curves' mean, by Geyer's initial positive sequence of their autocovariances. */
function marginAlong(curves: number[][]): { margin: number; independent: number } {
  const noise = detrended(curves);
  const count = noise.length * noise[0].length;
  const covariance = (lag: number) => noise.reduce((sum, it) => sum + lagged(it, lag), 0) / count;
  const variance = covariance(0);
  if (!(variance > 0)) return { margin: 0, independent: Infinity };
  let sum = -variance;
  for (let lag = 0; ; lag += 2) {
    const pair = covariance(lag) + covariance(lag + 1);
    if (!(pair > 0)) break;
    sum += 2 * pair;
  }
  const independent = count / Math.max(1, sum / variance);
  // The line took some of the slow noise with it, and an estimate from few values is itself unsure.
  const left = Math.max(1, independent - 5);
  return {
    margin: student95(Math.ceil(independent / 2)) * Math.sqrt(variance / left),
    independent,
  };
}

/** The relative 95% margins of a stretch's level, and of the drift between its halves. */
function noiseOf(stretch: Stretch, level: number) {
  const trials = byTrial(stretch).map((curve) => curve.map((it) => it / level));
  if (trials.length < ENOUGH_TRIALS) {
    const { margin, independent } = marginAlong(trials);
    return { below: margin, above: margin, noise: 2 * margin, independent };
  }
  const { mean, low, high } = confidence(trials.map(finiteMean), [0, Infinity]);
  const middle = stretch.length >> 1;
  const changes = trials.map(
    (it) => log(finiteMean(it.slice(middle))) - log(finiteMean(it.slice(0, middle))),
  );
  // What is left of a cycle is the same in all trials, so only the jumps of their mean show it.
  const curve = stretch.map((sample) => log(finiteMean(sample)));
  const bends = curve.slice(2).map((it, i) => it - 2 * curve[i + 1] + curve[i]);
  const common = (2 * Math.sqrt(lagged(bends, 0) / 6)) / bends.length;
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
  const level = cycleMean(curve, phaseWeights(iterations, period));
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
  if (span < period || iterations.length - first < FEWEST_SAMPLES) return undefined;
  const stretch =
    period > 1
      ? withoutCycle(iterations.slice(first), perTrial.slice(first), period)
      : perTrial.slice(first);
  const level = finiteMean(stretch.map(finiteMean));
  // As the mean of the trials' logarithms, since those that blow up or die away lie far apart.
  const logLevel = (part: Stretch) => finiteMean(byTrial(part).map((it) => log(finiteMean(it))));
  const middle = period > 1 ? edge(1) - first : stretch.length >> 1;
  const drift = logLevel(stretch.slice(middle)) - logLevel(stretch.slice(0, middle));
  const [earliest, earlier, early] = [4, 3, 2].map((spans) => {
    const [from, to] = [edge(spans), edge(spans - 1)];
    const weights = phaseWeights(iterations.slice(from, to), period);
    return cycleMean(perTrial.slice(from, to).map(finiteMean), weights) / (level || 1);
  });
  return {
    ...noiseOf(stretch, level || 1),
    fromIteration: iterations[first],
    level,
    drift,
    driftBefore: early - earlier,
    slowing: (early - earlier) / (earlier - earliest),
  };
}

type Measured = NonNullable<ReturnType<typeof measure>>;

/** How far the level still lies above its limit, as a share of it, if the transient dies away as it has so far. */
function remainderOf({ driftBefore, slowing, noise }: Measured): number {
  if (!(Math.abs(driftBefore) > noise && slowing > 0)) return 0;
  const ratio = Math.min(slowing, 0.8);
  return (-driftBefore * ratio * (1 + ratio)) / (2 * (1 - ratio));
}

function hasSettled(measured: Measured): boolean {
  const { drift, driftBefore, noise, independent } = measured;
  const size = Math.abs(drift);
  if (size <= 1e-12) return true;
  const before = Math.abs(driftBefore);
  if (size <= SMALL_DRIFT && size <= SLOWED * before && noise <= before) return true;
  return (
    independent >= FEWEST_INDEPENDENT &&
    size <= 1.5 * noise &&
    Math.abs(remainderOf(measured)) <= noise / 2
  );
}

function settledAt(measured: Measured): SteadyState {
  const { fromIteration, level: msd, drift, below, above } = measured;
  const remainder = remainderOf(measured);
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
  const isFlat = (it: Measured) => (it.level <= rounding ? it.drift >= -Math.LN2 : hasSettled(it));
  if (isFlat(half)) return settledAt(half);
  // A steady fall would leave half the drift here. Noise that only hides it is no flattening.
  const bent = (it: Measured) =>
    Math.abs(it.drift) + it.noise <= Math.abs(half.drift) / 4 || half.slowing <= SLOWED / 2;
  if (quarter && bent(quarter) && isFlat(quarter)) return settledAt(quarter);
  const trend = Math.abs(half.drift) > half.noise ? half.drift : half.drift + half.driftBefore;
  if (Math.abs(trend) <= half.noise / 2) return { settled: false, trend: 'too short' };
  return { settled: false, trend: trend < 0 ? 'falling' : 'rising' };
}
