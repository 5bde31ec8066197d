/** Curves that rise and fall with a period, as under local steps or a sequence of graphs. */
import { mean } from '../vector.js';

export const product = (a: number[], b: number[]) => a.reduce((sum, it, i) => sum + it * b[i], 0);

/** The share of a cycle that each sample stands for: the phases that are nearer to it than to any other. */
function phaseWeights(iterations: number[], period: number): number[] {
  const counts = new Map<number, number>();
  for (const it of iterations) counts.set(it % period, (counts.get(it % period) ?? 0) + 1);
  const phases = [...counts.keys()].sort((a, b) => a - b);
  const around = [phases.at(-1)! - period, ...phases, phases[0] + period];
  const shares = new Map(phases.map((it, i) => [it, (around[i + 2] - around[i]) / 2 / period]));
  return iterations.map((it) => shares.get(it % period)! / counts.get(it % period)!);
}

/** The mean over whole cycles, however unevenly the samples fall into the phases. */
export const cycleMean = (iterations: number[], values: number[], period: number) =>
  product(values, phaseWeights(iterations, period));

const binOf = (iteration: number, period: number, bins: number) =>
  Math.floor(((iteration % period) * bins) / period);

/** For each sample, the mean of the values in its part of the cycle. A part has about four or more. */
export function phaseMeans(iterations: number[], values: number[], period: number): number[] {
  const bins = Math.min(period, Math.ceil(iterations.length / 4));
  const parts = Array.from({ length: bins }, (): number[] => []);
  iterations.forEach((it, i) => parts[binOf(it, period, bins)].push(values[i]));
  const means = parts.map(mean);
  return iterations.map((it) => means[binOf(it, period, bins)]);
}

const NEIGHBOURS = 3;
const MOST_BINS = 16;
const LONGEST_PERIOD = 2000;
const FEWEST_CYCLES = 4;
/** Twice the log-likelihood that a period must gain. Noise alone stays far below it. */
const EVIDENCE = 60;

/** A swing under this share of a curve changes no figure. */
const SMALLEST_SWING = 1e-3;

/** How far the middle one of some values lies from their line, in logarithms. */
function swingOf(times: number[], values: number[]): number {
  // Agents that have just agreed have a disagreement of 0.
  const floor = 1e-3 * mean(values);
  const logs = values.map((it) => Math.log(Math.max(it, floor)));
  const centre = mean(times);
  const offsets = times.map((it) => it - centre);
  const slope = product(offsets, logs) / product(offsets, offsets);
  return logs[NEIGHBOURS] - mean(logs) - slope * offsets[NEIGHBOURS] || 0;
}

/** How each value stands to its neighbours, as a rank about 0. Neither a trend nor a burst shows in it. */
function localRanks(iterations: number[], values: number[]): number[] {
  const swings = values.slice(2 * NEIGHBOURS).map((_, i) => {
    const around = (all: number[]) => all.slice(i, i + 2 * NEIGHBOURS + 1);
    return swingOf(around(iterations), around(values));
  });
  if (swings.every((it) => Math.abs(it) < SMALLEST_SWING)) return [];
  const sorted = swings.toSorted((a, b) => a - b);
  return swings.map((it) => (sorted.indexOf(it) + sorted.lastIndexOf(it) + 1 - swings.length) / 2);
}

/** The period that best explains the last half of some positive curves, if any does beyond doubt. */
export function findPeriod(iterations: number[], curves: number[][]): number | undefined {
  const from = iterations.length >> 1;
  const times = iterations.slice(from + NEIGHBOURS, -NEIGHBOURS);
  const longest = Math.min(LONGEST_PERIOD, (times.at(-1)! - times[0]) / FEWEST_CYCLES);
  const sums = new Float64Array(MOST_BINS);
  const counts = new Float64Array(MOST_BINS);
  let best: { period?: number; evidence: number } = { evidence: EVIDENCE };
  for (const ranks of curves.map((curve) =>
    localRanks(iterations.slice(from), curve.slice(from)),
  )) {
    const squares = product(ranks, ranks);
    for (let period = 2; squares > 0 && period <= longest; period++) {
      const bins = Math.min(period, MOST_BINS, times.length >> 2);
      sums.fill(0);
      counts.fill(0);
      for (let i = 0; i < times.length; i++) {
        const bin = binOf(times[i], period, bins);
        sums[bin] += ranks[i];
        counts[bin]++;
      }
      let explained = 0;
      for (let bin = 0; bin < bins; bin++) explained += (sums[bin] * sums[bin]) / counts[bin] || 0;
      const left = Math.max(1 - explained / squares, 1e-3);
      const evidence = -times.length * Math.log(left) - 2 * bins;
      if (evidence > best.evidence) best = { period, evidence };
    }
  }
  return best.period;
}
