/** Reads any curve of a run by its name, wherever the result keeps it. */
import type { CurveTarget } from './target-schema.js';
import type { Curve, RunResult } from '../result.js';
import { builtInMetrics } from './index.js';

const FIELDS = new Set(builtInMetrics.filter(({ field }) => field).map(({ name }) => name));

export function curveNamed(run: RunResult, name: string): Curve | undefined {
  const { iterations, curves = {}, bands = {} } = run;
  if (!FIELDS.has(name)) return Object.hasOwn(curves, name) ? curves[name] : undefined;
  const mean = run[name as 'msd'];
  return mean ? { iterations, mean, ...(bands[name] ?? { low: [], high: [] }) } : undefined;
}

/** What a run spends besides iterations, each with its list of the total at every sample. */
export const COST_LISTS = {
  seconds: 'elapsedSeconds',
  bytes: 'bytesSent',
  samples: 'samplesUsed',
} as const;
export type RunCost = keyof typeof COST_LISTS;

/** Gives a cost at some of a run's sampled iterations, or undefined if an earlier release did not count it. */
export function costsAt(run: RunResult, cost: RunCost, iterations: number[]): number[] | undefined {
  const all = run[COST_LISTS[cost]];
  const places = new Map(run.iterations.map((iteration, i) => [iteration, i]));
  return all && iterations.map((iteration) => all[places.get(iteration)!]);
}

/** The run as a figure against seconds shows it: with all agents as they stood at each time. */
export const asItStood = <Run extends RunResult>(run: Run): Run =>
  run.standing
    ? {
        ...run,
        ...run.standing,
        bands: run.bands && { ...run.bands, ...run.standing.bands },
        standing: undefined,
      }
    : run;

/** The first sample of its curve that meets the target, or null. Its seconds are those of the agents as they stood. */
export function reachedOf(run: RunResult, target: CurveTarget): RunResult['reached'] {
  const byRound = firstMeeting(run, target);
  const byTime = run.standing && firstMeeting(asItStood(run), target);
  return byTime ? { ...(byRound ?? byTime), seconds: byTime.seconds } : byRound;
}

function firstMeeting(run: RunResult, target: CurveTarget): RunResult['reached'] {
  const { below = Infinity, above = -Infinity } = target;
  const curve = curveNamed(run, target.curve);
  const i = curve?.mean.findIndex((it) => it !== null && it <= below && it >= above) ?? -1;
  if (i < 0) return null;
  const iteration = curve!.iterations[i];
  const place = run.iterations.indexOf(iteration);
  const reached = { iteration, seconds: run.elapsedSeconds[place], bytes: run.bytesSent[place] };
  // An exact gradient reads no rows, and 0 would pass for the best of counts.
  return run.samplesUsed?.at(-1) ? { ...reached, samples: run.samplesUsed[place] } : reached;
}
