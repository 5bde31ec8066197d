/** Ranks each algorithm's swept values by what its runs came to. */
import { fieldOfAlgorithm } from '../core/experiment/paths.js';
import type { Target } from '../core/experiment/types.js';
import { builtInMetrics } from '../core/metrics/index.js';
import type { Result, RunResult } from '../core/result.js';
import { listed } from '../core/text.js';
import { mean } from '../core/vector.js';
import { NOT_NEGATIVE, rangeOf, withInterval } from './compared.js';
import { finalValue, formatOf, missedIn } from './curve-tables.js';
import { extent, formatBytes, formatCount, formatNumber, groupBy } from './format.js';
import { settingName } from './names.js';
import { quantitiesOf, type Quantity } from './quantities.js';
import { shown, tableOf, type Table } from './table.js';

export const COSTS = { iterations: formatCount, seconds: formatNumber, bytes: formatBytes };
export const isCost = (by: string): by is keyof typeof COSTS => Object.hasOwn(COSTS, by);

/** One algorithm under one combination of its own values. Its runs differ in the seed, and in any field that all share. */
export interface Candidate {
  label: string;
  /** By the sweep's paths. */
  parameters: Record<string, unknown>;
  repeats: RunResult[];
}

export interface Tuning {
  by: string;
  /** For each algorithm that has any score. */
  best: Candidate[];
  warnings: string[];
  table: Table;
}

/** The lowest values that these can have, so that a grid cannot be widened past them. */
const FLOORS: Record<string, number> = { localSteps: 1, 'compress.k': 1, 'compress.bits': 2 };

function edgeWarnings(best: Candidate, all: Candidate[]): string[] {
  return Object.entries(best.parameters).flatMap(([path, value]) => {
    const values = [...new Set(all.map(({ parameters }) => parameters[path]))];
    if (values.length < 2 || !values.every((it) => typeof it === 'number')) return [];
    const [least, greatest] = extent(values);
    const field = fieldOfAlgorithm(path, best.label) ?? path;
    const lowest = value === least && least !== (FLOORS[field] ?? 0);
    if (!lowest && value !== greatest) return [];
    return `The best ${field} of ${best.label}, ${value}, is at the edge of the grid. Add ${lowest ? 'smaller' : 'larger'} values.`;
  });
}

/** What runs are judged by. `curve` is the target's, where `by` is a cost. */
interface Criterion {
  by: string;
  curve: string;
  rises: boolean;
  /** Of one run. Undefined if it has none. */
  final(run: RunResult): number | undefined;
  value(run: RunResult): number | undefined;
}

function meanOf({ repeats }: Candidate, of: Criterion['final']): number | undefined {
  const values = repeats.map(of);
  return values.every((it) => it !== undefined) ? mean(values) : undefined;
}

function candidatesOf(runs: RunResult[]): Candidate[][] {
  const own = ({ parameters }: RunResult) =>
    Object.fromEntries(
      Object.entries(parameters).filter(([path]) => path.startsWith('algorithms.')),
    );
  return [...groupBy(runs, ({ label }) => label)].map(([label, all]) =>
    [...groupBy(all, (run) => JSON.stringify(own(run))).values()].map((repeats) => ({
      label,
      parameters: own(repeats[0]),
      repeats,
    })),
  );
}

/** A cost comes first. Those that tie in it, or miss the target, are told apart by where they end, and then by their error. */
function ranked(all: Candidate[], { by, rises, final, value }: Criterion): Candidate[] {
  const error = (run: RunResult) => run.msd?.at(-1) ?? run.curves?.loss?.mean.at(-1) ?? 0;
  const keyed = all.flatMap((candidate) => {
    const end = meanOf(candidate, final);
    const cost = isCost(by) ? (meanOf(candidate, value) ?? Infinity) : 0;
    return end === undefined
      ? []
      : { candidate, keys: [cost, rises ? -end : end, meanOf(candidate, error)!] };
  });
  const order = (a: number[], b: number[]) =>
    a.reduce((found, key, i) => found || key - b[i] || 0, 0);
  return keyed.sort((a, b) => order(a.keys, b.keys)).map(({ candidate }) => candidate);
}

function costWarning(
  best: Candidate,
  { by, curve, final, value }: Criterion,
  { below = Infinity, above = -Infinity }: Target,
) {
  const [cost, end] = [meanOf(best, value), meanOf(best, final)!];
  if (cost === undefined)
    return `No value takes ${best.label} to the target on all seeds, so it is judged by its final ${curve}.`;
  if (by === 'seconds' && cost === 0)
    return `Simulated runs take no time without network.delay or computeMs, so ${best.label} is judged by its final ${curve}.`;
  return end > below || end < above
    ? `At its best values ${best.label} only touches the target, likely by noise: its mean ${curve} ends at ${formatNumber(end)}. Raise trials, and tune again.`
    : undefined;
}

function bestTable(best: Candidate[], { by, rises, value }: Criterion, quantity: Quantity): Table {
  const shared = Object.keys(best[0]?.repeats[0].parameters ?? {}).filter(
    (path) => !path.startsWith('algorithms.'),
  );
  const over = shared.map((path) => (path === 'seed' ? 'the seeds' : `the values of ${path}`));
  // Runs on different problems are no repeats, and have no interval.
  const repeated = String(shared) === 'seed';
  const format = isCost(by) ? COSTS[by] : formatOf(quantity);
  const cell = (candidate: Candidate) => {
    const run = { ...candidate.repeats[0], repeats: candidate.repeats };
    const score = repeated
      ? withInterval(run, value, format, isCost(by) ? NOT_NEGATIVE : rangeOf(by))
      : shown(meanOf(candidate, value), format);
    return score ?? missedIn(run);
  };
  const header = isCost(by) ? `${by} to the target` : `final ${by}`;
  const unit = [!isCost(by) && quantity.scale === 'db' && 'dB', repeated && '[95%]']
    .filter(Boolean)
    .join(' ');
  return tableOf<Candidate>(
    best,
    [
      { header: 'run', words: true, key: true, cell: ({ label }) => label },
      { header: 'best values', words: true, cell: ({ parameters }) => settingName(parameters) },
      { header, unit, cell },
    ],
    `The ${rises && !isCost(by) ? 'highest' : 'lowest'} ${header}, as a mean over ${listed(over) || 'the trials of one seed'}`,
  );
}

/** By default the final MSD, or the loss unless every run has a w°. Undefined if no run has what `by` names. */
export function tuningOf(
  { runs, experiment: { target } }: Result,
  asked?: string,
  highest = false,
): Tuning | undefined {
  const by = asked ?? (runs.every((run) => run.msd || run.status === 'failed') ? 'msd' : 'loss');
  const curve = isCost(by) ? target!.curve : by;
  const quantity = quantitiesOf(runs).find(({ name }) => name === curve);
  if (!quantity) return undefined;
  const targeted = curve === target?.curve;
  const rises =
    highest || (targeted ? target.above !== undefined : /accuracy|^zeroCoefficients$/i.test(curve));
  const final = (run: RunResult) => (run.oscillating ? undefined : finalValue(run, quantity));
  const cost = (run: RunResult) =>
    run.reached?.[by === 'iterations' ? 'iteration' : (by as 'bytes')];
  const criterion = { by, curve, rises, final, value: isCost(by) ? cost : final };

  const known = rises || targeted || builtInMetrics.some(({ name }) => name === curve);
  const warnings = [
    !known && `A lower ${curve} is taken to be better. If a higher one is, add --highest.`,
  ];
  const best = candidatesOf(runs).flatMap((all) => {
    const [first] = ranked(all, criterion);
    if (first)
      warnings.push(
        (isCost(by) && costWarning(first, criterion, target!)) ?? false,
        ...edgeWarnings(first, all),
      );
    else
      warnings.push(
        `${all[0].label} diverged, oscillated or failed at every value, so it is left out. Try smaller steps.`,
      );
    return first ?? [];
  });
  return {
    by,
    best,
    warnings: warnings.filter((it) => it !== false),
    table: bestTable(best, criterion, quantity),
  };
}
