/** The level at which a curve ends, whatever phase of a periodic method the run stops in. */
import { CLOSING_POINTS, CLOSING_SHARE } from '../measurement/sampling.js';
import type { Curve, RunResult } from '../result.js';
import { cycleMean, phaseMeans, product } from './cycle.js';

/** The change from one cycle to the next, between like phases. One that noise could make counts as none. */
function trendOf(iterations: number[], cycles: number[], values: number[], period: number): number {
  const centred = (all: number[]) =>
    phaseMeans(iterations, all, period).map((mean, i) => all[i] - mean);
  const x = centred(cycles);
  const y = centred(values);
  const slope = product(x, y) / product(x, x);
  const noise = y.map((it, i) => it - slope * x[i]);
  // The means of the phases take about a quarter of the degrees of freedom.
  const variance = product(noise, noise) / (0.75 * x.length - 1) / product(x, x);
  const kept = 1 - (9 * variance) / (slope * slope);
  return kept > 0 && variance >= 0 ? slope * kept : 0;
}

/** Samples of earlier cycles fill in the phases of the last one, once they are moved along the trend. */
function lastCycleMean(iterations: number[], values: number[], period: number): number {
  const cycles = iterations.map((it) => Math.floor((iterations.at(-1)! - it) / period));
  const positive = values.every((it) => it > 0);
  const trend = trendOf(iterations, cycles, positive ? values.map(Math.log) : values, period);
  const moved = values.map((it, i) =>
    positive ? it * Math.exp(-trend * cycles[i]) : it - trend * cycles[i],
  );
  const level = cycleMean(iterations, moved, period);
  return Math.min(Math.max(level, Math.min(...values)), Math.max(...values));
}

const isMonotone = (values: number[]) =>
  [1, -1].some((sign) => values.every((it, i) => i === 0 || sign * (it - values[i - 1]) >= 0));

/**
 * A curve's last value, or its mean over the last cycle if the run has a `period`. Undefined if the
 * curve has no value at the run's last iteration.
 */
export function finalLevel(
  run: Pick<RunResult, 'iterations' | 'period' | 'regret' | 'discrepancy' | 'bands'>,
  curve: Pick<Curve, 'iterations' | 'mean'> | undefined,
): number | undefined {
  const end = run.iterations.at(-1)!;
  const last = curve?.mean[curve.iterations.indexOf(end)] ?? undefined;
  const { period, regret, discrepancy, bands } = run;
  if (!curve || !period || last === undefined) return last;
  // A sum over the rounds holds every phase already.
  const edges = [bands?.regret, bands?.discrepancy].flatMap((band) => [band?.low, band?.high]);
  if ([regret, discrepancy, ...edges].some((sum) => sum === curve.mean)) return last;
  const known = curve.iterations
    .map((iteration, i) => ({ iteration, value: curve.mean[i] }))
    .filter(({ iteration, value }) => iteration <= end && value != null);
  const closing = known.filter(
    ({ iteration }, i) =>
      iteration > end - Math.max(CLOSING_SHARE * end, period) ||
      (i >= known.length - CLOSING_POINTS && iteration > (1 - 2 * CLOSING_SHARE) * end),
  );
  const iterations = closing.map(({ iteration }) => iteration);
  const values = closing.map(({ value }) => value!);
  // A curve that goes one way through whole cycles does not follow them.
  if (isMonotone(values) && end - iterations[0] >= period) return last;
  return lastCycleMean(iterations, values, period);
}
