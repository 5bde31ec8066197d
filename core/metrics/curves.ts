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

/** The seconds and bytes at some of a run's sampled iterations. */
export function costsAt(run: RunResult, iterations: number[]) {
  const places = new Map(run.iterations.map((iteration, i) => [iteration, i]));
  const at = (all: number[]) => iterations.map((iteration) => all[places.get(iteration)!]);
  return { seconds: at(run.elapsedSeconds), bytes: at(run.bytesSent) };
}

/** The first sample of its curve that meets the target, or null. */
export function reachedOf(run: RunResult, target: CurveTarget): RunResult['reached'] {
  const { below = Infinity, above = -Infinity } = target;
  const curve = curveNamed(run, target.curve);
  const i = curve?.mean.findIndex((it) => it !== null && it <= below && it >= above) ?? -1;
  if (i < 0) return null;
  const iteration = curve!.iterations[i];
  const { seconds, bytes } = costsAt(run, [iteration]);
  return { iteration, seconds: seconds[0], bytes: bytes[0] };
}
