/** The runs as tables and figures compare them. The result and the CSV files keep every run as it was. */
import { fieldOfAlgorithm } from '../core/experiment/paths.js';
import { builtInMetrics } from '../core/metrics/index.js';
import { COST_LISTS, curveNamed } from '../core/metrics/curves.js';
import { onceFor } from '../core/once.js';
import type { Curve, Growth, Result, RunResult } from '../core/result.js';
import { confidence } from '../core/statistics/intervals.js';
import { groupBy } from './format.js';
import type { Labelled } from './names.js';

/** With `repeats`, it is the mean of those runs, which differ only in their seed. Its intervals are over them. */
export type Compared<Run = RunResult> = Run & {
  repeats?: Run[];
  /** The seeds that are not among them, since they were cancelled. */
  cancelled?: number;
  /** Only in a comparison of experiments, where it may differ from run to run. */
  engine?: Result['engine'];
};

/** So that algorithms with grids of their own share a column and an axis. */
function withSharedPaths<Run extends Labelled>(run: Run): Run {
  const entries = Object.entries(run.parameters).map(([path, value]) => {
    const field = fieldOfAlgorithm(path, run.label);
    return [field ? `algorithms.*.${field}` : path, value];
  });
  const parameters = Object.fromEntries(entries);
  return Object.keys(parameters).length === entries.length ? { ...run, parameters } : run;
}

const withoutSeed = onceFor((given: Labelled): Labelled => {
  const run = withSharedPaths(given);
  const { seed, ...parameters } = run.parameters;
  return { ...run, parameters };
}) as <Run extends Labelled>(run: Run) => Run;

/** Those that differ only in their seed, each without it. */
function bySeed<Run extends Labelled>(runs: readonly Run[]): Run[][] {
  const all = runs.map(withoutSeed);
  return [...groupBy(all, ({ label, parameters }) => JSON.stringify([label, parameters])).values()];
}

/** A fit for each seed, with the algorithm of its runs. */
export const fitsBySeed = (growth: Growth[], runs: readonly RunResult[]) =>
  bySeed(
    growth.map((fit) => ({
      ...fit,
      algorithm: runs.find(({ label }) => label === fit.label)?.algorithm,
    })),
  );

const metricNamed = (name: string) => builtInMetrics.find((it) => it.name === name);
export const rangeOf = (name: string) => metricNamed(name)?.range;

type Values = Curve['mean'];

/** What a line through the samples shows at each of some rising places within it. */
export function readAt(places: number[], xs: number[], values: Values, log: boolean): Values {
  let i = 0;
  return places.map((place) => {
    while (xs[i + 1] <= place) i++;
    const before = values[i];
    const after = values[i + 1];
    if (xs[i] === place) return before;
    if (before == null || after == null) return null;
    const share = (place - xs[i]) / (xs[i + 1] - xs[i]);
    return log && before > 0 && after > 0
      ? before ** (1 - share) * after ** share
      : before * (1 - share) + after * share;
  });
}

/** The mean and its interval at each place, from a list of values for each seed. */
export function bandOver(seeds: Values[], name: string): Pick<Curve, 'mean' | 'low' | 'high'> {
  const points = seeds[0].map((_, i) => {
    const all = seeds.map((values) => values[i]);
    return all.every((it) => it != null) ? confidence(all, rangeOf(name)) : undefined;
  });
  const column = (key: 'mean' | 'low' | 'high') => points.map((it) => it?.[key] ?? null);
  return { mean: column('mean'), low: column('low'), high: column('high') };
}

/** Of the iterations that a seed has, those at which all of the lists can be read. */
type Shared = (own: number[], lists: number[][]) => number[];

/** One seed may lack a sample that was lost with its nodes. */
const sampledByAll: Shared = (own, lists) => {
  const sets = lists.map((list) => new Set(list));
  return own.filter((at) => sets.every((it) => it.has(at)));
};

/** Seeds that the clock ends or samples have few iterations in common, so they are read between their samples. */
const spannedByAll: Shared = (own, lists) =>
  own.filter((at) => lists.every((list) => at >= list[0] && at <= list.at(-1)!));

function meanCurve(
  all: (Curve | undefined)[],
  name: string,
  placesOf: (curves: Curve[]) => number[],
) {
  if (!all.every((it) => it !== undefined)) return undefined;
  const iterations = placesOf(all);
  const log = (metricNamed(name) ?? all[0]).scale !== 'linear';
  const seeds = all.map((curve) => readAt(iterations, curve.iterations, curve.mean, log));
  return { ...all[0], iterations, ...bandOver(seeds, name) };
}

const LISTS = [
  ...Object.values(COST_LISTS),
  'predictedMsd',
  'predictedCentroidError',
  'predictedDisagreement',
] as const;
const FIELDS = builtInMetrics.filter(({ field }) => field).map(({ name }) => name);

function meanOf(repeats: RunResult[]): Compared {
  const [first] = repeats;
  const mean = (of: (run: RunResult) => number | undefined) => {
    const values = repeats.map(of);
    return values.every((it) => it !== undefined) ? confidence(values).mean : undefined;
  };
  const endOf = ({ iterations }: RunResult) => iterations.at(-1) ?? 0;
  const shortest = repeats.reduce((a, b) => (endOf(b) < endOf(a) ? b : a));
  const inStep = repeats.every((run) => !run.asynchronous && endOf(run) === endOf(first));
  const placesOf = (all: Pick<Curve, 'iterations'>[]) => {
    const lists = all.map(({ iterations }) => iterations);
    return (inStep ? sampledByAll : spannedByAll)(lists[repeats.indexOf(shortest)], lists);
  };
  const iterations = placesOf(repeats);
  const along = (key: (typeof LISTS)[number]) => {
    if (!repeats.every((run) => run[key])) return undefined;
    const log = key.startsWith('predicted');
    const seeds = repeats.map((run) => readAt(iterations, run.iterations, run[key]!, log));
    return bandOver(seeds, key).mean.filter((it) => it !== null);
  };
  const curveOf = (name: string) =>
    [
      name,
      meanCurve(
        repeats.map((run) => curveNamed(run, name)),
        name,
        placesOf,
      ),
    ] as const;
  const fields = FIELDS.map(curveOf);
  const stopped = repeats.find(({ status }) => status !== 'completed');
  return {
    ...first,
    ...{ repeats, iterations, status: stopped?.status ?? 'completed', reason: stopped?.reason },
    ...Object.fromEntries(LISTS.map((key) => [key, along(key)])),
    ...Object.fromEntries(
      fields.map(([name, curve]) => [name, curve?.mean.slice(0, iterations.length) ?? null]),
    ),
    bands: Object.fromEntries(
      fields.flatMap(([name, curve]) =>
        curve ? [[name, { low: curve.low, high: curve.high }]] : [],
      ),
    ) as RunResult['bands'],
    curves: Object.fromEntries(
      Object.keys(first.curves ?? {})
        .map(curveOf)
        .filter(([, curve]) => curve),
    ) as RunResult['curves'],
    standing: undefined,
    approximateSteadyStateMsd: mean((run) => run.approximateSteadyStateMsd),
    bytes: mean((run) => run.bytes)!,
    period: repeats.find((run) => run.period)?.period,
    oscillating: repeats.some((run) => run.oscillating),
    events: repeats.flatMap((run) => run.events),
  };
}

const means = new WeakMap<RunResult, Compared>();

/** While a sweep grows, only the setting that gained a seed is averaged again. */
function keptMeanOf(repeats: RunResult[]): Compared {
  const kept = means.get(repeats[0]);
  const holds =
    kept?.repeats!.length === repeats.length && repeats.every((it, i) => it === kept.repeats![i]);
  return holds ? kept : means.set(repeats[0], meanOf(repeats)).get(repeats[0])!;
}

/** One for each algorithm and setting. A run that is under way stands alone. A seed that failed counts, since a mean of the others would flatter. */
export const compared = onceFor((runs: readonly Compared[]): Compared[] => {
  // Experiments that differ in their seed are compared, and not averaged.
  if (runs.some(({ engine }) => engine)) return [...runs];
  if (!runs.some(({ parameters }) => 'seed' in parameters)) return runs.map(withSharedPaths);
  const running = runs.filter(({ status }) => status === 'running');
  const ended = bySeed(runs.filter((run) => !running.includes(run))).map((all) => {
    const repeats = all.filter(({ status }) => status !== 'cancelled');
    const run = repeats.length > 1 ? keptMeanOf(repeats) : { ...(repeats[0] ?? all[0]), repeats };
    return { ...run, cancelled: repeats.length && all.length - repeats.length };
  });
  return [...ended, ...running.map(withSharedPaths)];
});

/** The runs that it stands for. */
export const repeatsOf = <Run>(run: Compared<Run>): Run[] =>
  run.repeats?.length ? run.repeats : [run];

/** Undefined unless every seed has a value. */
export function overSeeds<Run>(
  run: Compared<Run>,
  valueOf: (run: Run) => number | null | undefined,
  range?: readonly [number, number],
) {
  const values = repeatsOf(run).map(valueOf);
  return values.every((it) => it != null) ? confidence(values, range) : undefined;
}

/** A table's cell: the value, or its mean and 95% interval over seeds. It has none unless every seed has one. */
export function withInterval<Run>(
  run: Compared<Run>,
  valueOf: (run: Run) => number | null | undefined,
  format: (value: number) => string,
  range?: readonly [number, number],
): string | undefined {
  const values = repeatsOf(run).map(valueOf);
  if (!values.every((it) => it != null)) return undefined;
  const { mean, low, high } = confidence(values, range);
  if (values.every((it) => it === values[0])) return format(values[0]);
  return format(low) === format(high)
    ? format(mean)
    : `${format(mean)} [${format(low)}, ${format(high)}]`;
}

export const NOT_NEGATIVE = [0, Infinity] as const;
