/** What can be plotted of a run. It all follows from the metrics' records. */
import { curveNamed } from '../core/metrics/curves.js';
import { builtInMetrics } from '../core/metrics/index.js';
import type { BuiltInMetric, Scale } from '../core/metrics/types.js';
import type { Curve, RunResult } from '../core/result.js';
import { extent, shorten } from './format.js';
import { fileAgainst, X_AXIS_NAMES } from './x-axes.js';

export interface Quantity {
  /** The curve's name in a run. */
  name: string;
  /** Its figure's file, without `.svg`. */
  file: string;
  title: string;
  short: string;
  axis: string;
  caption: string;
  scale: Scale;
  /** It changes most in the first few iterations. */
  logX?: true;
  /** It is one of a run's `curves`, and not a field of the run. */
  listed?: true;
  of(run: RunResult): (Curve & { predicted?: number[]; level?: number }) | undefined;
}

/** Reg_t / t, which has no value at t = 0. */
export function averageRegret({ regret, iterations }: RunResult): (number | null)[] | undefined {
  return regret?.map((value, i) => (iterations[i] > 0 ? value / iterations[i] : null));
}

/** Agents that agree to rounding would stretch the axis to −300 dB. */
function beyondRounding(part: number[] | null | undefined, msd: number[] | null | undefined) {
  return part?.map((value, i) => (value > 1e-14 * (msd?.[i] ?? 0) ? value : 0));
}

/** What the theory adds to a measured curve. */
const PREDICTED: Record<string, (run: RunResult) => object> = {
  msd: (run) => ({ predicted: run.predictedMsd, level: run.approximateSteadyStateMsd }),
  centroidError: (run) => ({ predicted: run.predictedCentroidError }),
  disagreement: (run) => ({
    mean: beyondRounding(run.disagreement, run.msd),
    predicted: beyondRounding(run.predictedDisagreement, run.predictedMsd),
  }),
};

const slugOf = (name: string) =>
  name
    .replace(/(?<=[a-z\d])[A-Z]/g, '-$&')
    .toLowerCase()
    .match(/[\p{L}\d]+/gu)
    ?.join('-')
    .slice(0, 60) ?? '';

function quantityOf({
  name,
  title = name,
  description,
  scale = 'linear',
  field,
}: BuiltInMetric): Quantity {
  const short = shorten(title, 40);
  return {
    ...{ name, title, caption: description, scale },
    ...(field ?? {
      file: slugOf(name),
      short,
      axis: scale === 'db' ? `${short} (dB)` : short,
      listed: true,
    }),
    of(run) {
      const curve = curveNamed(run, name);
      return curve && field ? { ...curve, ...PREDICTED[name]?.(run) } : curve;
    },
  };
}

const AVERAGE_REGRET: Quantity = {
  ...{
    name: 'averageRegret',
    file: 'average-regret',
    title: 'Average regret',
    short: 'Regret / t',
  },
  ...{ axis: 'Reg(t) / t', scale: 'linear', logX: true },
  caption: 'It tends to 0 where regret grows more slowly than t.',
  of(run) {
    const mean = averageRegret(run);
    return mean && { iterations: run.iterations, mean, low: [], high: [] };
  },
};

/** By name. `quantitiesOf` has those of given runs, with the scales that suit them. */
export const QUANTITIES: Record<string, Quantity> = Object.fromEntries(
  builtInMetrics
    .flatMap((metric) => [
      quantityOf(metric),
      ...(metric.name === 'regret' ? [AVERAGE_REGRET] : []),
    ])
    .map((it) => [it.name, it]),
);

/** Logarithmic where the values of the runs that held up are not negative, and far apart. */
function scaleFor(runs: readonly RunResult[], name: string): Scale {
  const stable = runs.filter(({ status }) => status !== 'diverged');
  const values = (stable.length > 0 ? stable : runs).flatMap(
    (run) => curveNamed(run, name)?.mean ?? [],
  );
  const [least, greatest] = extent(values.filter((it): it is number => Boolean(it)));
  return least > 0 && greatest > 30 * least ? 'log' : 'linear';
}

/** Sums over the rounds, which one run may grow far beyond another's. */
const SUMS = ['regret', 'discrepancy'];

/** Logarithmic where a linear axis would press a whole run against 0, unless that hides negative values. */
function scaleOfSum(runs: readonly RunResult[], name: string): Scale {
  const ranges = runs
    .filter(({ status, oscillating }) => status !== 'diverged' && !oscillating)
    .map((run) => ({ run, range: extent(run[name as 'regret'] ?? []) }));
  const [lowest, highest] = extent(ranges.flatMap(({ range }) => range).filter(Number.isFinite));
  // A run that is under way is still to grow.
  const isFlat = ({ run, range: [, peak] }: (typeof ranges)[0]) =>
    run.status === 'completed' && peak > 0 && 20 * peak < highest;
  return lowest >= 0 && ranges.some(isFlat) ? 'log' : 'linear';
}

/** All that any of the runs has: the built-in ones, and then what plugins measured or logged. */
export function quantitiesOf(runs: readonly RunResult[]): Quantity[] {
  const builtIn = Object.values(QUANTITIES).map((it) => {
    if (SUMS.includes(it.name)) return { ...it, scale: scaleOfSum(runs, it.name) };
    const isOpen = builtInMetrics.some(({ name, scale }) => name === it.name && !scale);
    return isOpen ? { ...it, scale: scaleFor(runs, it.name) } : it;
  });
  const others = new Map(runs.flatMap(({ curves = {} }) => Object.entries(curves)));
  for (const { name } of builtInMetrics) others.delete(name);
  const files = new Set<string>();
  const own = [...others].map(([name, { title, description, scale = scaleFor(runs, name) }]) => {
    const caption = description ?? 'What the algorithm logged last: the mean over agents.';
    const stem = ['curve', slugOf(name)].filter(Boolean).join('-');
    let file = stem;
    // With an axis's name at its end, one curve's file could be another's.
    const filesOf = () => X_AXIS_NAMES.map((x) => fileAgainst(file, x));
    const isTaken = () => /-(seconds|bytes)$/.test(file) || filesOf().some((it) => files.has(it));
    for (let i = 2; isTaken(); i++) file = `${stem}-${i}`;
    for (const it of filesOf()) files.add(it);
    return { ...quantityOf({ name, title, description: caption, scale }), file };
  });
  return [...builtIn, ...own].filter((it) => runs.some((run) => it.of(run)?.mean.length));
}
