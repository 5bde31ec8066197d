/** Ranks each algorithm's swept values by what its runs came to. */
import type { Result, RunResult } from '../core/result.js';
import { listed } from '../core/text.js';
import { mean } from '../core/vector.js';
import { fieldOfAlgorithm, NOT_NEGATIVE, rangeOf, withInterval } from './compared.js';
import { finalValue, formatOf } from './curve-tables.js';
import { extent, formatBytes, formatCount, formatNumber, groupBy } from './format.js';
import { settingName } from './names.js';
import { quantitiesOf } from './quantities.js';
import { tableOf, type Table } from './table.js';

export const COSTS = { iterations: formatCount, seconds: formatNumber, bytes: formatBytes };
export const isCost = (by: string): by is keyof typeof COSTS => Object.hasOwn(COSTS, by);

/** One algorithm under one combination of its own values. Its runs differ in the seed, and in any field that all share. */
export interface Candidate {
  label: string;
  /** By the sweep's paths. */
  parameters: Record<string, unknown>;
  repeats: RunResult[];
  /** The mean over its runs. Undefined if one has none, as one that diverged. */
  score?: number;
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

/** By default the final MSD, or the loss unless every run has a w°. Undefined if no run has what `by` names. */
export function tuningOf(
  { runs, experiment: { target } }: Result,
  asked?: string,
): Tuning | undefined {
  const by = asked ?? (runs.every((run) => run.msd || run.status === 'failed') ? 'msd' : 'loss');
  const curve = isCost(by) ? target!.curve : by;
  const quantity = quantitiesOf(runs).find(({ name }) => name === curve);
  if (!quantity) return undefined;
  const rises =
    curve === target?.curve
      ? target.above !== undefined
      : /Accuracy$|^zeroCoefficients$/.test(curve);
  const final = (run: RunResult) => (run.oscillating ? undefined : finalValue(run, quantity));
  const cost = (run: RunResult) =>
    final(run) === undefined
      ? undefined
      : run.reached?.[by === 'iterations' ? 'iteration' : (by as 'bytes')];
  const meanOf = (repeats: RunResult[], of: typeof final) => {
    const values = repeats.map(of);
    return values.every((it) => it !== undefined) ? mean(values) : undefined;
  };
  const valueOf = isCost(by) ? cost : final;
  /** The cost to the target comes first. Those that tie in it, or miss the target, are told apart by where they end. */
  const keysOf = ({ repeats, score }: Candidate) => {
    const end = meanOf(repeats, final);
    return [
      isCost(by) ? (score ?? Infinity) : 0,
      end === undefined ? Infinity : rises ? -end : end,
    ];
  };

  const own = ({ parameters }: RunResult) =>
    Object.fromEntries(
      Object.entries(parameters).filter(([path]) => path.startsWith('algorithms.')),
    );
  const candidates = [
    ...groupBy(runs, (run) => JSON.stringify([run.label, own(run)])).values(),
  ].map((repeats): Candidate => {
    const [{ label }] = repeats;
    return {
      label,
      parameters: own(repeats[0]),
      repeats,
      score: meanOf(repeats, valueOf),
    };
  });
  const warnings: string[] = [];
  const best = [...groupBy(candidates, ({ label }) => label).values()].flatMap((all) => {
    const ranked = all.map((it) => ({ it, keys: keysOf(it) }));
    const [{ it: first, keys }] = ranked.sort(
      (a, b) => a.keys[0] - b.keys[0] || a.keys[1] - b.keys[1] || 0,
    );
    if (keys[1] === Infinity) {
      warnings.push(
        `${first.label} diverged, oscillated or failed at every value, so it is left out. Try smaller steps.`,
      );
      return [];
    }
    if (first.score === undefined)
      warnings.push(
        `${first.label} reaches the target on every seed at no value, so it is judged by its final ${curve}.`,
      );
    else if (by === 'seconds' && first.score === 0)
      warnings.push(
        `Simulated runs take no time without network.delay or computeMs, so ${first.label} is judged by its final ${curve}.`,
      );
    warnings.push(...edgeWarnings(first, all));
    return first;
  });

  const format = isCost(by) ? COSTS[by] : formatOf(quantity);
  const range = isCost(by) ? NOT_NEGATIVE : rangeOf(by);
  const table = tableOf<Candidate>(
    best,
    [
      { header: 'run', words: true, key: true, cell: ({ label }) => label },
      { header: 'best values', words: true, cell: ({ parameters }) => settingName(parameters) },
      {
        header: isCost(by) ? `${by} to the target` : `final ${by}`,
        unit: !isCost(by) && quantity.scale === 'db' ? 'dB' : undefined,
        cell: ({ repeats }) =>
          withInterval({ ...repeats[0], repeats }, valueOf, format, range) ?? 'not reached',
      },
    ],
    `Tuned by the mean over ${meansOver(runs)}`,
  );
  return { by, best, warnings, table };
}

function meansOver(runs: RunResult[]): string {
  const shared = Object.keys(runs[0].parameters).filter((path) => !path.startsWith('algorithms.'));
  return shared.length > 0
    ? listed(shared.map((path) => (path === 'seed' ? 'the seeds' : `the values of ${path}`)))
    : 'the trials of one seed';
}
