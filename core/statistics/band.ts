/** The band of a densely sampled error over trials. */
import type { Band } from '../result.js';
import { mean } from '../vector.js';
import { product } from './cycle.js';
import { confidence, dispersionOf, finiteMean, gammaInterval } from './intervals.js';

/** More trials than this know their scatter well enough at each sample alone. */
const FEW_TRIALS = 4;
/** Samples to either side that lend their scatter, and the most of those before a sample that may. */
const REACH = 30;
const SHARE_BEFORE = 1 / 3;
/** A worth that is itself estimated counts for this much. */
const TRUSTED = 0.6;

/** How many independent samples these are worth for a variance, by Satterthwaite's rule. */
function worthOf(deviations: number[][]): number {
  const count = deviations.length;
  const covariance = (lag: number) => {
    let sum = 0;
    for (let i = lag; i < count; i++) sum += product(deviations[i], deviations[i - lag]);
    return sum / (count - lag);
  };
  const variance = covariance(0);
  let repeats = 1;
  for (let lag = 1; lag < count; lag++) {
    const correlation = Math.min(1, Math.abs(covariance(lag) / variance));
    repeats += 2 * (1 - lag / count) * correlation * correlation;
  }
  return count / repeats;
}

/**
 * A 95% interval at each sample. Two or three trials say little of their scatter, which makes an
 * interval wide. But relative to the mean it changes slowly, so the samples around tell it too.
 */
function intervalsOf(byTrial: ArrayLike<number>[], range?: readonly number[]) {
  const trials = byTrial[0]?.length;
  const pooled = trials <= FEW_TRIALS && range?.[0] === 0 && range[1] === Infinity;
  const ratios = (pooled ? byTrial : []).map((values) => {
    const level = finiteMean(values);
    return Array.from(values, (it) => it / level);
  });
  const dispersions = ratios.map(dispersionOf);
  const deviations = ratios.map((all) => all.map((it) => it - 1));
  return byTrial.map((values, i) => {
    const reach = Math.min(REACH, Math.floor(SHARE_BEFORE * i));
    const around = <T>(all: T[]) => all.slice(i - reach, i + reach + 1);
    const dispersion = mean(around(dispersions));
    // Trials that agree, or of which one is 0, follow no gamma law.
    if (!(dispersions[i] > 0 && dispersion < Infinity)) return confidence(values, range);
    const freedom = Math.round((trials - 1) * (1 + TRUSTED * (worthOf(around(deviations)) - 1)));
    if (freedom < 2 * trials) return confidence(values, range);
    return gammaInterval(finiteMean(values), dispersion, trials, freedom);
  });
}

/** `phases` has each sample's place in the run's cycle. Only samples of one phase scatter alike. */
export function bandOf(
  byTrial: ArrayLike<number>[],
  phases: number[],
  range?: readonly number[],
): Band {
  const intervals = new Array<{ low: number; high: number }>(byTrial.length);
  const byPhase = new Map(phases.map((phase): [number, number[]] => [phase, []]));
  phases.forEach((phase, i) => byPhase.get(phase)!.push(i));
  for (const places of byPhase.values()) {
    const found = intervalsOf(
      places.map((i) => byTrial[i]),
      range,
    );
    places.forEach((place, i) => (intervals[place] = found[i]));
  }
  return { low: intervals.map(({ low }) => low), high: intervals.map(({ high }) => high) };
}
