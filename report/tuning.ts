/** Each algorithm's best swept values, with their table and what to doubt about them. */
import { fieldOfAlgorithm } from '../core/experiment/paths.js';
import { builtInMetrics } from '../core/metrics/index.js';
import type { Result, RunResult } from '../core/result.js';
import { listed } from '../core/text.js';
import { NOT_NEGATIVE, rangeOf, withInterval } from './compared.js';
import { formatOf } from './curve-tables.js';
import { extent, groupBy } from './format.js';
import { settingName } from './names.js';
import { criterionOf, lastingCost, meanOf, ranked } from './ranking.js';
import type { Candidate, Criterion } from './ranking.js';
import { shown, tableOf, type ReportTable } from './table.js';
import { isXAxis, whyOffAxis, X_AXES } from './x-axes.js';

export interface Tuning {
  by: string;
  /** The test score whose place a validation score took. */
  replaces?: string;
  /** For each algorithm that has any score. */
  best: Candidate[];
  warnings: string[];
  table: ReportTable;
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

function costWarning(best: Candidate, criterion: Criterion): string | false {
  const { by, quantity, value } = criterion;
  const instead = `is judged by its final ${quantity.name}.`;
  const cost = lastingCost(best, criterion);
  if (cost !== undefined)
    return (
      by === 'seconds' &&
      cost === 0 &&
      `Simulated runs take no time without network.delay or computeMs, so ${best.label} ${instead}`
    );
  if (by === 'samples' && best.repeats.every((run) => whyOffAxis(run, by)))
    return `${best.label} reads no rows, so it ${instead} On generated data, give it a batch.`;
  return meanOf(best, value) === undefined
    ? `No value takes ${best.label} to the target on all seeds and keeps it there, so it ${instead}`
    : `At its best values ${best.label} only touches the target, and at none does it end inside, so it ${instead}`;
}

function bestTable(best: Candidate[], criterion: Criterion): ReportTable {
  const { by, quantity, rises, value } = criterion;
  const shared = Object.keys(best[0]?.repeats[0].parameters ?? {}).filter(
    (path) => !path.startsWith('algorithms.'),
  );
  const over = shared.map((path) => (path === 'seed' ? 'the seeds' : `the values of ${path}`));
  // Runs on different problems are no repeats, and have no interval.
  const repeated = String(shared) === 'seed';
  const format = isXAxis(by) ? X_AXES[by].format : formatOf(quantity);
  const cell = (candidate: Candidate) => {
    const run = { ...candidate.repeats[0], repeats: candidate.repeats };
    const score = repeated
      ? withInterval(run, value, format, isXAxis(by) ? NOT_NEGATIVE : rangeOf(by))
      : shown(meanOf(candidate, value), format);
    if (by === 'msd' && run.repeats.some(({ msdBelow }) => msdBelow)) return `< ${score}`;
    if (!isXAxis(by) || lastingCost(candidate, criterion) !== undefined) return score;
    if (score) return 'only touched';
    if (by === 'samples' && whyOffAxis(run, by)) return 'no rows read';
    const some = run.repeats.filter((it) => value(it) !== undefined).length;
    return some > 0 ? `reached in ${some} of ${run.repeats.length}` : 'not reached';
  };
  const header = isXAxis(by) ? `${by} to the target` : `final ${by}`;
  const unit = [!isXAxis(by) && quantity.scale === 'db' && 'dB', repeated && '[95%]']
    .filter(Boolean)
    .join(' ');
  return tableOf<Candidate>(
    best,
    [
      { header: 'run', words: true, key: true, cell: ({ label }) => label },
      { header: 'best values', words: true, cell: ({ parameters }) => settingName(parameters) },
      { header, unit, cell },
    ],
    `The ${rises && !isXAxis(by) ? 'highest' : 'lowest'} ${header}, as a mean over ${listed(over) || 'the trials of one seed'}`,
  );
}

/** Undefined if no run has what `asked` names. */
export function tuningOf(result: Result, asked?: string, highest = false): Tuning | undefined {
  const criterion = criterionOf(result, asked, highest);
  if (!criterion) return undefined;
  const { by, quantity, replaces, rises, targeted } = criterion;
  const known = rises || targeted || builtInMetrics.some(({ name }) => name === quantity.name);
  const warnings = [
    !known && `A lower ${quantity.name} is taken to be better. If a higher one is, add --highest.`,
  ];
  const best = candidatesOf(result.runs).flatMap((all) => {
    const [first] = ranked(all, criterion);
    if (first)
      warnings.push(isXAxis(by) && costWarning(first, criterion), ...edgeWarnings(first, all));
    else
      warnings.push(
        `${all[0].label} was unstable, diverged, oscillated or failed at every value, so it is left out. Try smaller steps.`,
      );
    return first ?? [];
  });
  return {
    by,
    replaces,
    best,
    warnings: warnings.filter((it) => it !== false),
    table: bestTable(best, criterion),
  };
}
