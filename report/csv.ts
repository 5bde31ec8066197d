import Papa from 'papaparse';
import type { Result, RunResult } from '../core/result.js';
import { finalValue } from './curve-tables.js';
import { byLabel, runName, sweptPaths } from './names.js';
import { QUANTITIES, quantitiesOf } from './quantities.js';
import { modelsOf, finalOf, termsOf } from './result-tables.js';

type Cell = string | number | boolean | null | undefined;
/** Columns by name. One that does not apply to a run is null or undefined. */
export type Columns = Record<string, readonly Cell[] | null | undefined>;

/** Papa puts a quote before text that matches, and never before a number. */
const FORMULA = /^(\s*[=+\-@]|[\t\r])/;

const ROWS_AT_ONCE = 10_000;

/** A piece at a time, since millions of rows take far more memory than their text. */
function csv(fields: string[], rows: Iterable<Cell[]>): string {
  const pieces: string[] = [];
  const waiting: Cell[][] = [fields];
  const unparse = () =>
    pieces.push(Papa.unparse(waiting.splice(0), { escapeFormulae: FORMULA, newline: '\n' }), '\n');
  for (const row of rows) if (waiting.push(row) === ROWS_AT_ONCE) unparse();
  if (waiting.length > 0) unparse();
  return pieces.join('');
}

const cellOf = (value: unknown) =>
  typeof value === 'object' && value !== null ? JSON.stringify(value) : (value as Cell);

/**
 * Stacks the runs' rows, each led by its run and sweep values. The first column says how many rows
 * a run has. Columns that apply to no run are left out.
 */
export function runsCsv({ runs }: Result, columnsOf: (run: RunResult) => Columns | undefined) {
  const paths = sweptPaths(runs);
  const tables = runs.map((run) => columnsOf(run) ?? {});
  const names = [...new Set(tables.flatMap(Object.keys))].filter((name) =>
    tables.some((table) => table[name]?.some((cell) => cell != null)),
  );
  function* rows() {
    for (const [index, run] of runs.entries()) {
      const key = [index, run.label, run.algorithm, ...paths.map((p) => cellOf(run.parameters[p]))];
      const columns = names.map((name) => tables[index][name]);
      for (const row of columns[0]?.keys() ?? [])
        yield [...key, ...columns.map((cells) => cells?.[row])];
    }
  }
  return csv(['run', 'label', 'algorithm', ...paths, ...names], rows());
}

function columnsOf<Row>(rows: readonly Row[], fields: (keyof Row & string)[]): Columns {
  return Object.fromEntries(fields.map((field) => [field, rows.map((row) => cellOf(row[field]))]));
}

function finalValues(run: RunResult): Columns {
  // A plugin's name for its curve could be that of another column.
  const curves = quantitiesOf([run])
    .filter(({ listed }) => listed)
    .map((it) => [
      Object.hasOwn(QUANTITIES, it.name) ? it.name : `curves.${it.name}`,
      finalValue(run, it),
    ]);
  const steady = run.steadyState?.settled ? run.steadyState : undefined;
  const [staleness, reuses] = run.asynchronous ? [undefined, run.staleness] : [run.staleness];
  const values = {
    status: run.status,
    reason: run.reason,
    oscillating: run.oscillating,
    consensusStep: run.consensusStep,
    lastIteration: run.iterations.at(-1),
    msd: finalOf(run, run.msd),
    predictedMsd: finalOf(run, run.predictedMsd),
    steadyStateMsd: steady?.msd,
    steadyStateLow: steady?.low,
    steadyStateHigh: steady?.high,
    approximateSteadyStateMsd: run.approximateSteadyStateMsd,
    regret: finalOf(run, run.regret),
    discrepancy: finalOf(run, run.discrepancy),
    distanceToTruth: finalOf(run, run.distanceToTruth),
    totalLoss: run.totalLoss,
    meanStaleness: staleness?.mean,
    maxStaleness: staleness?.max,
    meanLag: run.lag?.mean,
    maxLag: run.lag?.max,
    seconds: run.seconds,
    messages: run.messages,
    bytes: run.bytes,
    wireBytes: run.wireBytes,
    ...(Object.fromEntries(curves) as Record<string, Cell>),
    reachedIteration: run.reached?.iteration,
    reachedSeconds: run.reached?.seconds,
    reachedBytes: run.reached?.bytes,
    reachedSamples: run.reached?.samples,
    samplesUsed: run.samplesUsed?.at(-1),
    asynchronous: run.asynchronous,
    meanReuses: reuses?.mean,
    maxReuses: reuses?.max,
  };
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, [value]]));
}

function estimates({ localization, iterations }: RunResult): Columns {
  const points = (localization?.agents ?? []).flatMap(({ name, estimates }) =>
    estimates.flatMap((at, i) =>
      at ? { agent: name, iteration: iterations[i], x: at[0], y: at[1] } : [],
    ),
  );
  return columnsOf(points, ['agent', 'iteration', 'x', 'y']);
}

function cameraPaths({ localization }: RunResult): Columns {
  const points = (localization?.agents ?? []).flatMap(({ name, path }) =>
    path.map(([x, y], point) => ({ agent: name, point, x, y })),
  );
  return columnsOf(points, ['agent', 'point', 'x', 'y']);
}

function classRows({ agents, classes = [] }: RunResult): Columns {
  const cells = agents.flatMap(({ name: agent, classRows }) =>
    classes.map((label, c) => ({ agent, class: label, rows: classRows![c] })),
  );
  return columnsOf(cells, ['agent', 'class', 'rows']);
}

function modelCsv(result: Result): string {
  const rows = modelsOf(result, (run) => runName(byLabel(run))).flatMap(({ name, model }) =>
    termsOf(model).map((it) => [name, ...it]),
  );
  return csv(['model', 'term', 'value'], rows);
}

const TABLES: Record<string, (run: RunResult) => Columns | undefined> = {
  'runs.csv': finalValues,
  'agents.csv': ({ agents }) => ({
    agent: agents.map(({ name }) => name),
    ...columnsOf(agents, ['node', 'rows', 'msd', 'regret', 'distanceToTruth', 'iterations']),
  }),
  'classes.csv': classRows,
  'links.csv': ({ links }) =>
    columnsOf(links, [
      'from',
      'to',
      'askedMs',
      'measuredMs',
      'messages',
      'bytes',
      'lost',
      'inUse',
      'ageMs',
    ]),
  'absences.csv': ({ absences = [] }) => columnsOf(absences, ['agent', 'from', 'to']),
  'events.csv': ({ events }) => columnsOf(events, ['seconds', 'iteration', 'kind', 'detail']),
  'distance.csv': ({ iterations, elapsedSeconds, distanceToTruth, standing }) =>
    distanceToTruth && {
      iteration: iterations,
      elapsedSeconds,
      distanceToTruth,
      standingDistanceToTruth: standing?.distanceToTruth,
    },
  'estimates.csv': estimates,
  'paths.csv': cameraPaths,
};

export const TABLE_FILES = [...Object.keys(TABLES), 'model.csv'];

/** The tables beside the two reports, by file name, where they have any rows. */
export function tableFiles(result: Result): Record<string, string> {
  const files = Object.entries(TABLES).map(([name, columns]) => [name, runsCsv(result, columns)]);
  const hasRows = ([, text]: string[]) =>
    Papa.parse(text, { preview: 2, delimiter: ',', skipEmptyLines: true }).data.length > 1;
  return Object.fromEntries([...files, ['model.csv', modelCsv(result)]].filter(hasRows));
}
