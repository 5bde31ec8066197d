import type { FittedModel, Growth, LinkResult, Result, RunResult } from '../core/result.js';
import { finalLevel } from '../core/statistics/level.js';
import { mean } from '../core/vector.js';
import {
  fitsBySeed,
  compared,
  NOT_NEGATIVE,
  overSeeds,
  repeatsOf,
  withInterval,
  type Compared,
} from './compared.js';
import { extent, formatBytes, formatCount, formatDb, formatNumber, formatRange } from './format.js';
import { runName } from './names.js';
import { keyColumns, shown, tableOf, type ColumnOf, type ReportTable } from './table.js';
import { isTimed, type Runs } from './x-axes.js';

/** The last values of a run that stopped early are not final ones. */
export function finalOf(run: RunResult, curve: number[] | null | undefined): number | undefined {
  const current = run.status === 'completed' || run.status === 'running';
  return current && curve
    ? finalLevel(run, { iterations: run.iterations, mean: curve })
    : undefined;
}

function statusOf(run: RunResult): string {
  return run.oscillating && run.status === 'completed' ? 'oscillating' : run.status;
}

function steadyStateOf(run: Compared) {
  const states = repeatsOf(run).map(({ steadyState }) => steadyState);
  if (states.includes(undefined) || run.status !== 'completed') return undefined;
  const state = states.find((it) => !it!.settled) ?? states[0]!;
  if (!state.settled) {
    const some = states.filter((it) => !it!.settled).length;
    const trend = state.trend === 'too short' ? state.trend : `still ${state.trend}`;
    return some < states.length ? `unsettled in ${some} of ${states.length}` : trend;
  }
  if (states.length > 1)
    return withInterval(
      run,
      ({ steadyState }) => (steadyState as typeof state).msd,
      formatDb,
      NOT_NEGATIVE,
    );
  const [level, low, high] = [state.msd, state.low, state.high].map(formatDb);
  return low === high ? level : `${level} [${low}, ${high}]`;
}

function meanAndMax(
  run: Compared,
  of: (run: RunResult) => { mean: number; max: number } | undefined,
) {
  const all = repeatsOf(run).flatMap((it) => of(it) ?? []);
  const [, max] = extent(all.map((it) => it.max));
  return max > 0 && `${mean(all.map((it) => it.mean)).toFixed(1)} / ${max}`;
}

export const statusColumn: ColumnOf<Compared> = {
  header: 'status',
  words: true,
  cell(run) {
    const [status, repeats] = [statusOf(run), repeatsOf(run)];
    const some = repeats.filter((it) => statusOf(it) === status).length;
    const all = repeats.length + (run.cancelled ?? 0);
    return some < all ? `${status} in ${some} of ${all}` : status;
  },
};

/** For what cannot be negative. */
const amount =
  (of: (run: RunResult) => number | undefined, format = formatNumber) =>
  (run: Compared) =>
    withInterval(run, of, format, NOT_NEGATIVE);

export const trafficColumn: ColumnOf<Compared> = {
  header: 'bytes',
  cell: amount((run) => (run.iterations.length > 0 ? run.bytes : undefined), formatBytes),
};

export function runsTable(
  result: Runs & Pick<Result, 'engine'>,
  timed = isTimed(result),
): ReportTable {
  const { engine } = result;
  const runs = compared(result.runs);
  const final = (curve: (run: RunResult) => number[] | null | undefined, format = formatNumber) =>
    amount((run) => finalOf(run, curve(run)), format);
  const signed = (name: 'regret' | 'discrepancy') => (run: Compared) =>
    withInterval(run, (it) => finalOf(it, it[name]), formatNumber);
  const trials = runs.flatMap(repeatsOf).some(({ bytes, wireBytes }) => wireBytes > bytes);
  const secondsOn = (wanted: Result['engine']) => (run: Compared) =>
    (run.engine ?? engine) === wanted && amount((it) => it.seconds)(run);
  const percent = (share: number) => `${Math.round(100 * share)}%`;
  return tableOf<Compared>(runs, [
    ...keyColumns(runs, true),
    { header: 'seeds', cell: ({ repeats }) => shown(repeats?.length, formatCount) },
    statusColumn,
    { header: 'consensus', unit: 'step', cell: (run) => shown(run.consensusStep, formatNumber) },
    { header: 'MSD', unit: 'dB', cell: final((run) => run.msd, formatDb) },
    // Theory has no noise to put an interval on.
    {
      header: 'predicted',
      unit: 'dB',
      cell: (run) => shown(overSeeds(run, (it) => finalOf(it, it.predictedMsd))?.mean, formatDb),
    },
    { header: 'steady state', unit: 'dB [95%]', cell: steadyStateOf },
    {
      header: 'approximate',
      unit: 'steady, dB',
      cell: (run) => shown(run.approximateSteadyStateMsd, formatDb),
    },
    { header: 'regret', cell: signed('regret') },
    { header: 'discrepancy', cell: signed('discrepancy') },
    { header: 'distance', unit: 'to truth', cell: final((run) => run.distanceToTruth) },
    {
      header: 'staleness',
      unit: 'mean / max',
      cell: (run) => !run.asynchronous && meanAndMax(run, (it) => it.staleness),
    },
    {
      header: 'reuses',
      unit: 'mean / max',
      cell: (run) => run.asynchronous && meanAndMax(run, (it) => it.staleness),
    },
    { header: 'lag', unit: 'mean / max', cell: (run) => meanAndMax(run, (it) => it.lag) },
    {
      header: 'repeated',
      unit: 'losses',
      cell: amount(({ lag }) => (lag?.max ? lag.repeated : undefined), percent),
    },
    {
      header: 'iterations',
      cell: (run) => timed && amount((it) => it.iterations.at(-1), formatCount)(run),
    },
    { header: 'seconds', cell: secondsOn('network') },
    { header: 'seconds', unit: 'virtual', cell: secondsOn('simulator') },
    { header: 'messages', cell: amount((run) => run.messages, formatCount) },
    { ...trafficColumn, unit: trials ? 'a trial' : undefined },
    {
      header: 'wire bytes',
      unit: 'all trials',
      cell: amount((run) => (trials ? run.wireBytes : undefined), formatBytes),
    },
  ]);
}

export function runsFootnote(
  { runs }: Pick<Result, 'runs'>,
  { reuses = true } = {},
): string | undefined {
  const seeds = extent(compared(runs).flatMap(({ repeats }) => repeats?.length || []));
  const sentences = [
    runs.some((run) => run.outsideGraph) &&
      '† A baseline outside the graph: its agents talk only to a hub.',
    runs.some((run) => run.period) &&
      'The final values of a periodic run are means over its last cycle.',
    runs.some((run) => run.asynchronous) &&
      "An asynchronous run's iterations are the agents' mean count.",
    runs.some((run) => run.asynchronous && run.staleness.max > 0) &&
      reuses &&
      'Its reuses are the times that a message had been used before.',
    seeds[1] > 1 &&
      `Values are means over ${[...new Set(seeds)].join(' to ')} seeds, with 95% intervals in brackets.`,
  ];
  return sentences.filter(Boolean).join(' ') || undefined;
}

export type MeasuredLink = LinkResult & { measuredMs: number };

export function measuredLinks(run: RunResult): MeasuredLink[] {
  return run.links.filter((link): link is MeasuredLink => link.measuredMs !== null);
}

export const sumOver = <L extends LinkResult>(links: L[], of: (link: L) => number) =>
  links.reduce((total, link) => total + of(link), 0);

/** Over all the links' messages. */
export function meanDelay(links: MeasuredLink[]): number {
  const messages = sumOver(links, (link) => link.messages);
  return sumOver(links, (link) => link.measuredMs * link.messages) / (messages || 1);
}

export function growthTable({ growth, runs }: Result): ReportTable | undefined {
  if (!growth?.length) return undefined;
  const exponent = (fit: Compared<Growth>, key: 'regretExponent' | 'discrepancyExponent') =>
    withInterval(
      fit,
      (it) => it[key],
      (value) => value.toFixed(2),
    ) ?? 'not fitted';
  const fits = fitsBySeed(growth, runs).map((repeats) => ({ ...repeats[0], repeats }));
  return tableOf<Growth>(
    fits,
    [
      ...keyColumns(fits),
      { header: 'T', cell: (fit) => fit.iterations.length > 0 && formatRange(fit.iterations) },
      { header: 'regret', unit: 'theorem: ≤ ½', cell: (fit) => exponent(fit, 'regretExponent') },
      {
        header: 'discrepancy',
        unit: 'theorem: ≤ ¾',
        cell: (fit) => exponent(fit, 'discrepancyExponent'),
      },
    ],
    'Growth exponents in T',
  );
}

/** The optimum's model first, where there is one, then each run's. */
export function modelsOf(result: Result, named = runName): { name: string; model: FittedModel }[] {
  // Where a sweep varies the problem, no one optimum stands for all runs.
  const varies = result.runs.some((run) => run.optimum !== undefined);
  return [
    { name: 'optimum', model: varies ? undefined : result.model },
    ...result.runs.map((run) => ({ name: named(run), model: run.model })),
  ].flatMap(({ name, model }) => (model ? { name, model } : []));
}

/** Its numbers by name: the intercept and then the coefficients, for each class if it has several. */
export function termsOf(model: FittedModel): [term: string, value: number][] {
  const predictions = model.classes ?? [{ ...model, label: undefined }];
  return predictions.flatMap(({ label, intercept, coefficients }) =>
    [
      ...(intercept === undefined ? [] : [{ column: '(intercept)', value: intercept }]),
      ...coefficients,
    ].map(({ column, value }): [string, number] => [
      label === undefined ? column : `${label}: ${column}`,
      value,
    ]),
  );
}

const MOST_MODELS = 12;
const MOST_TERMS = 41;

/** A row for each term and a column for each model. */
export function modelTable(result: Result): ReportTable | undefined {
  // Models of several seeds have no meaningful mean, and would crowd out the other algorithms.
  const seed = result.runs[0]?.parameters.seed;
  const all = modelsOf({
    ...result,
    runs: result.runs.filter((run) => run.parameters.seed === seed),
  });
  if (all.length === 0) return undefined;
  const models = all
    .slice(0, MOST_MODELS)
    .map(({ name, model }) => ({ name, model: { ...model, terms: new Map(termsOf(model)) } }));
  const { target, labels, classes, terms } = models[0].model;
  // The first few of one class would say nothing of the model.
  const listed = classes && terms.size > MOST_TERMS ? [] : [...terms.keys()].slice(0, MOST_TERMS);
  const rows: { term: string; of: (model: (typeof models)[0]['model']) => number | undefined }[] = [
    ...listed.map((term) => ({
      term,
      of: (model: { terms: typeof terms }) => model.terms.get(term),
    })),
    { term: 'held-out RMSE', of: (model) => model.holdout?.rmse },
    { term: 'held-out accuracy', of: (model) => model.holdout?.accuracy },
    { term: 'held-out rows', of: (model) => model.holdout?.rows },
  ];
  type Row = (typeof rows)[number];
  const columns = models.map(({ name, model }): ColumnOf<Row> => ({
    header: name,
    cell: (row) => shown(row.of(model), (value) => formatNumber(value, 4)),
  }));
  const meaning = labels ? `; above 0 means ${labels.positive}, else ${labels.negative}` : '';
  const cut = seed !== undefined || all.length > models.length || terms.size > listed.length;
  return tableOf(
    rows.filter((row) => models.some(({ model }) => row.of(model) !== undefined)),
    [{ header: 'term', words: true, key: true, cell: (row) => row.term }, ...columns],
    `Model of ${target}${listed.length > 0 ? ", in the file's units" : ''}${meaning}${cut ? ' (model.csv has the rest)' : ''}`,
  );
}
