/** A run's samples as curves: the mean over trials of every metric, and of all that was logged. */
import { LIMITS } from '../core/limits.js';
import { isEmpty } from '../core/measurement/sample.js';
import type { BuiltInMetric } from '../core/metrics/types.js';
import type { Band, Curve, RunResult } from '../core/result.js';
import { bandOf } from '../core/statistics/band.js';
import { findPeriod } from '../core/statistics/cycle.js';
import { confidence } from '../core/statistics/intervals.js';
import { mean } from '../core/vector.js';
import { declaredPeriod } from './period.js';
import type { Comparison } from './regret.js';
import type { Run } from './run.js';

/** A curve at the samples that were not lost. */
export function measuredOf({ history, settings }: Run, name: string) {
  const kept = <T>(all: T[]) =>
    all.filter((_, i) => history.samples[i] && !isEmpty(history.samples[i]));
  return { iterations: kept(settings.samples), byTrial: kept(history.byTrial(name)) };
}

/** The iterations after which its curves repeat, or 1. Only a run that has `completed` is searched for one. */
export function cycleOf(run: Run, completed: boolean): number {
  const declared = run.settings.times ? 1 : declaredPeriod(run.plan);
  if (declared > 1) return declared <= run.reached ? declared : 1;
  if (!completed || run.settings.times) return 1;
  const { metrics } = run.settings;
  const error = metrics.includes('msd') ? 'msd' : 'distanceToTruth';
  const curves = [error, 'disagreement'].map((name) => measuredOf(run, name));
  const means = curves.map(({ byTrial }) => byTrial.map(mean));
  return findPeriod(curves[0].iterations, means) ?? 1;
}

/** The curves that are fields of the run itself, with their bands. */
export function fieldsOf(run: Run, cycle: number, comparison?: Comparison) {
  const { history, settings, plan } = run;
  const fields: Record<string, number[] | null> = {
    msd: null,
    centroidError: null,
    disagreement: null,
  };
  const bands: Record<string, Band> = {};
  for (const { name, field, range } of settings.metrics.map(plan.catalogue.metric)) {
    if (!field || (name === 'regret' && !comparison)) continue;
    let byTrial = history.byTrial(name);
    if (name === 'regret')
      byTrial = byTrial.map((losses, i) => losses.map((it, t) => it - comparison!.losses[t][i]));
    // A source need not know its truth.
    if (byTrial.some(([first], i) => Number.isNaN(first) && !isEmpty(history.samples[i]))) continue;
    fields[name] = byTrial.map(mean);
    if (!field.band || settings.trials === 1) continue;
    const phases = byTrial.map((_, i) => Math.floor(settings.samples[i]) % cycle);
    bands[name] = bandOf(byTrial, phases, range);
  }
  return {
    ...(fields as Pick<RunResult, 'msd' | 'centroidError' | 'disagreement' | 'distanceToTruth'>),
    bands: settings.trials > 1 ? bands : undefined,
  };
}

/** `metric` is unset for a curve that was logged. */
function curveOf(
  { history, settings }: Run,
  name: string,
  metric?: BuiltInMetric,
): Curve | undefined {
  const gaps = history.byTrial('suboptimality');
  const all = history.byTrial(name).map((byTrial, i) => {
    // The loss is skewed as its excess over that at w° is.
    const floor = name === 'loss' ? byTrial[0] - gaps[i][0] : NaN;
    const range = Number.isFinite(floor) ? [floor, Infinity] : metric?.range;
    const values = metric?.evaluate ? byTrial : byTrial.filter((value) => !Number.isNaN(value));
    const sound = values.length > 0 && values.every(Number.isFinite);
    return { iteration: settings.samples[i], ...(sound && confidence(values, range)) };
  });
  const points = metric?.evaluate ? all.filter((point) => 'mean' in point) : all;
  if (metric && !points.some((point) => 'mean' in point)) return undefined;
  const column = (key: 'mean' | 'low' | 'high') =>
    key === 'mean' || settings.trials > 1 ? points.map((point) => point[key] ?? null) : [];
  const iterations = points.map(({ iteration }) => iteration);
  return { iterations, mean: column('mean'), low: column('low'), high: column('high') };
}

/** In name order, which no timing can change. */
export const loggedNames = ({ history, plan }: Run) =>
  history.names.filter((name) => !plan.catalogue.metrics.has(name)).sort();

export function curvesOf(run: Run): Record<string, Curve> {
  const { catalogue } = run.plan;
  const metrics = run.settings.metrics.map(catalogue.metric).filter(({ field }) => !field);
  const measured = metrics.flatMap((metric) => {
    const { name, title, description, scale } = metric;
    const curve = curveOf(run, name, metric);
    // A report is drawn without the plugin, so the result says how to show its metric.
    const about = catalogue.isPlugged('metric', name) && { title, description, scale };
    return curve ? [[name, { ...curve, ...about }] as const] : [];
  });
  const logged = loggedNames(run).slice(0, LIMITS.logged);
  return Object.fromEntries([...measured, ...logged.map((name) => [name, curveOf(run, name)!])]);
}
