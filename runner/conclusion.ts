/** What follows from a run's curves alone, for a new result and for one that an earlier release stored. */
import { driftOf, isLinearModel, type Experiment } from '../core/experiment/types.js';
import { builtInMetrics } from '../core/metrics/index.js';
import { COST_LISTS, reachedOf } from '../core/metrics/curves.js';
import type { Curve, RunResult } from '../core/result.js';
import { sustainedGrowth } from '../core/statistics/divergence.js';

/** A run's lists with a value for each sample. A prediction is never there where samples were lost. */
const LISTS = [
  'iterations',
  ...Object.values(COST_LISTS),
  ...builtInMetrics.filter(({ field }) => field).map(({ name }) => name),
] as 'iterations'[];

const mapValues = <T>(all: Record<string, T> | undefined, map: (value: T) => T) =>
  all && Object.fromEntries(Object.entries(all).map(([name, value]) => [name, map(value)]));

/** Leaves out the samples that cover no agent, and the estimates of agents that were absent. */
function onlyMeasured(run: RunResult): RunResult {
  const { absences, iterations, localization } = run;
  if (!absences?.length) return run;
  const absent = iterations.map(
    (at) =>
      new Set(absences.flatMap(({ agent, from, to }) => (from <= at && at <= to ? agent : []))),
  );
  const lost = new Set(iterations.filter((_, i) => absent[i].size === run.agents.length));
  const kept = <T>(values: T[], at = iterations) => values.filter((_, i) => !lost.has(at[i]));
  const keptCurve = (curve: Curve): Curve => ({
    ...curve,
    iterations: kept(curve.iterations, curve.iterations),
    mean: kept(curve.mean, curve.iterations),
    low: kept(curve.low, curve.iterations),
    high: kept(curve.high, curve.iterations),
  });
  return {
    ...run,
    ...Object.fromEntries(LISTS.filter((key) => run[key]).map((key) => [key, kept(run[key])])),
    bands: mapValues(run.bands, (band) => band && { low: kept(band.low), high: kept(band.high) }),
    curves: mapValues(run.curves, keptCurve),
    localization: localization && {
      ...localization,
      agents: localization.agents.map((agent) => ({
        ...agent,
        estimates: kept(agent.estimates.map((it, i) => (absent[i].has(agent.name) ? null : it))),
      })),
    },
  };
}

/** The squared length of w°, of the way that drift takes it, and of that to an agent's own model. */
function sizeOf(
  { data }: Experiment,
  iterations: number,
  optimum: Iterable<number> | null | undefined,
) {
  const around = driftOf(data) * iterations + (isLinearModel(data) ? data.modelVariance : 0);
  return [...(optimum ?? [])].reduce((sum, it) => sum + it * it + around, 0);
}

/** The run with only what was measured, the verdict on its growth, and its way to the target. */
export function concluded(
  measured: RunResult,
  experiment: Experiment,
  optimum: Iterable<number> | null | undefined,
): RunResult {
  const run = onlyMeasured(measured);
  // Iterates that swing along the domain's boundary are bounded.
  const judged = run.status === 'completed' && !run.oscillating;
  const reason =
    judged && sustainedGrowth(run, sizeOf(experiment, run.iterations.at(-1)!, optimum));
  if (reason)
    return { ...run, status: 'diverged', reason, steadyState: undefined, reached: undefined };
  const { target } = experiment;
  const timed = target && (run.status === 'completed' || run.status === 'running');
  return { ...run, reached: timed ? reachedOf(run, target) : undefined };
}
