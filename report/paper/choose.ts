/** The figures and the table that a user asks of a result. */
import { InputError } from '../../core/errors.js';
import type { Scale } from '../../core/metrics/types.js';
import type { Result, RunResult } from '../../core/result.js';
import { listed, suggestion } from '../../core/text.js';
import { compared } from '../compared.js';
import { curveColumn, isTargeted, targetColumns } from '../curve-tables.js';
import type { Chart } from '../figures/chart.js';
import type { Range } from '../figures/frame.js';
import { drawnPanels, panelsOf } from '../figures/panels.js';
import { sweepAxis, sweepChart, sweepPanel, sweptRuns } from '../figures/sweep.js';
import { extent, formatValue, groupBy } from '../format.js';
import { nameOf, sweptPaths, titleOfPath } from '../names.js';
import { quantitiesOf, type Quantity } from '../quantities.js';
import { runsFootnote, statusColumn, trafficColumn } from '../result-tables.js';
import type { Drawn, DrawnPanel } from '../svg.js';
import { keyColumns, tableOf, type ReportTable } from '../table.js';
import {
  atTheEnd,
  fileAgainst,
  firstAxisOf,
  hasBytesApart,
  isTimed,
  isXAxis,
  readAtDifferentRates,
  whyAnyOffAxis,
  whyOffAxis,
  X_AXIS_NAMES,
  type XAxis,
} from '../x-axes.js';

export interface Choices {
  /** Labels, in the order wanted. */
  runs?: string[];
  /** `FIELD=VALUE`. */
  where?: string[];
  curve?: string;
  x?: string;
  xScale?: 'linear' | 'log';
  yScale?: Scale;
  xLimits?: Range;
  yLimits?: Range;
  name?: string;
  /** False leaves out the predictions and the approximate steady states. */
  theory?: boolean;
}

/** Its name is its file's, without the ending. */
export interface PaperFigure extends Drawn {
  title: string;
  panels: (DrawnPanel & { chart: Chart })[];
}

export type PaperTable = ReportTable & { name: string; footnote?: string };

const refusal = (option: string, asked: string, what: string, known: string[]) =>
  new InputError(
    `${option} ${asked}: there is no such ${what}. ${known.length > 0 ? `There are ${listed(known, 30)}` : 'There are none'}.${suggestion(asked, known)}`,
  );

/** By its whole path, or by an ending of it such as `stepSize`. */
function pathsNamed(field: string, runs: readonly RunResult[]): string[] {
  return sweptPaths(runs).filter((path) => `.${path}`.endsWith(`.${field}`));
}

function chosenRuns(all: RunResult[], { runs: asked, where = [] }: Choices): RunResult[] {
  const isCalled = (name: string) => (run: RunResult) =>
    [run.label, nameOf(run)].some((it) => it.toLowerCase() === name.toLowerCase());
  // A label may itself hold a comma.
  const names = asked?.flatMap((it) =>
    all.some(isCalled(it)) ? it : it.split(',').map((name) => name.trim()),
  );
  const unknown = names?.find((name) => !all.some(isCalled(name)));
  if (unknown !== undefined)
    throw refusal('--runs', unknown, 'label', [...new Set(all.map(({ label }) => label))]);
  let runs = names ? [...new Set(names.flatMap((name) => all.filter(isCalled(name))))] : all;
  for (const condition of where) {
    const [, field = condition, value = ''] = /^(.+?)=(.*)$/s.exec(condition) ?? [];
    const paths = pathsNamed(field, runs);
    if (paths.length === 0) throw refusal('--where', field, 'swept field', sweptPaths(runs));
    const valuesOf = ({ parameters }: RunResult) =>
      paths.filter((path) => path in parameters).map((path) => parameters[path]);
    const wanted = [value, ...value.split(',')];
    const fits = (it: unknown) =>
      wanted.some((text) => formatValue(it) === text || (text !== '' && it === Number(text)));
    const values = runs.flatMap(valuesOf);
    if (!values.some(fits))
      throw refusal('--where', condition, 'value', [...new Set(values.map(formatValue))]);
    runs = runs.filter((run) => valuesOf(run).every(fits));
  }
  return runs;
}

/** A field that has one value among them tells no runs apart. */
function withoutConstants(runs: RunResult[]): RunResult[] {
  const varies = sweptPaths(runs).filter(
    (path) =>
      new Set(runs.flatMap(({ parameters }) => JSON.stringify(parameters[path]) ?? [])).size > 1,
  );
  return runs.map((run) => ({
    ...run,
    parameters: Object.fromEntries(
      Object.entries(run.parameters).filter(([path]) => varies.includes(path)),
    ),
  }));
}

const withoutTheory = ({
  predictedMsd,
  predictedCentroidError,
  predictedDisagreement,
  approximateSteadyStateMsd,
  ...run
}: RunResult) => run;

const USUAL = ['regret', 'msd', 'testAccuracy', 'testRmse', 'loss'];

function chosenQuantity(all: Quantity[], { curve, yScale }: Choices): Quantity {
  const named = (name: string) => all.find((it) => it.name === name || it.file === name);
  const quantity = curve === undefined ? (USUAL.map(named).find(Boolean) ?? all[0]) : named(curve);
  if (!quantity)
    throw refusal(
      '--curve',
      curve ?? 'msd',
      'curve',
      all.map(({ name }) => name),
    );
  if (!yScale) return quantity;
  const axis = quantity.axis.replace(/ \(dB\)$/, '') + (yScale === 'db' ? ' (dB)' : '');
  return { ...quantity, axis, scale: yScale };
}

function checkLimits({ panels }: PaperFigure, { xLimits, yLimits, xScale }: Choices): void {
  const charts = panels.map(({ chart }) => chart);
  const [{ x, y }] = charts;
  if (x.names && (xLimits || xScale))
    throw new InputError(`the values of ${x.label} are names, so its axis has no limits or scale.`);
  for (const [option, limits, log] of [
    ['--x-limits', xLimits, x.log],
    ['--y-limits', yLimits, y.log],
  ] as const)
    if (log && limits && limits[0] <= 0)
      throw new InputError(`${option} must be above 0 on a logarithmic axis.`);
  const points = charts.flatMap(({ traces }) => traces.flatMap((trace) => trace.points));
  const spans = (key: 'x' | 'y', [low, high]: Range = [-Infinity, Infinity]) => {
    const [least, greatest] = extent(
      points.filter((it) => Number.isFinite(it.y)).map((it) => it[key]),
    );
    return least <= greatest && least <= high && greatest >= low;
  };
  if (!spans('y') && !xLimits)
    throw new InputError('these runs have no value to draw. Did they all diverge, or stop early?');
  if (!spans('x', xLimits) || !spans('y', yLimits))
    throw new InputError(
      `no value lies within ${spans('x', xLimits) ? '--y-limits' : '--x-limits'}.`,
    );
}

function curvesOf(
  { engine, experiment }: Result,
  runs: RunResult[],
  quantity: Quantity,
  choices: Choices,
): PaperFigure {
  const x = (choices.x ?? firstAxisOf(runs, isTimed({ experiment, runs }))) as XAxis;
  const logX = choices.xScale
    ? choices.xScale === 'log'
    : Boolean(x === 'bytes' ? hasBytesApart(runs) : quantity.logX);
  const view = {
    quantity,
    x,
    logX,
    virtual: engine === 'simulator',
    xDomain: choices.xLimits,
    yDomain: choices.yLimits,
  };
  const isMeasured = (run: RunResult) => quantity.of(run)?.mean.length;
  const shows = (run: RunResult) => isMeasured(run) && !whyOffAxis(run, x);
  const { panels, legend } = drawnPanels(panelsOf(runs), view, shows);
  if (panels.length === 0)
    throw new InputError(`--x ${x}: these runs ${whyAnyOffAxis(runs.filter(isMeasured), x)}.`);
  return {
    name: fileAgainst(quantity.file, x),
    title: quantity.title,
    panels,
    legend,
  };
}

function sweepOf(
  { growth, experiment }: Result,
  runs: RunResult[],
  quantity: Quantity,
  path: string,
  choices: Choices,
): PaperFigure {
  const { xScale, yScale, xLimits: xDomain, yLimits: yDomain } = choices;
  const scales = { logX: xScale && xScale === 'log', logY: yScale && yScale === 'log' };
  const chart = sweepChart(runs, { quantity, path, growth, xDomain, yDomain, ...scales });
  return {
    name: `sweep-${quantity.file}`,
    title: `${quantity.title} ${atTheEnd(isTimed({ experiment, runs }))}`,
    panels: [sweepPanel(chart)],
  };
}

/** Without `x`, the curves and any sweep's outcome. Limits and the scale of x are then those of the curves. */
function figuresOf(
  result: Result,
  runs: RunResult[],
  quantity: Quantity,
  choices: Choices,
): PaperFigure[] {
  const { x, yScale } = choices;
  if (x !== undefined && !isXAxis(x)) {
    const [path] = pathsNamed(x.replace(/^sweep\./, ''), runs);
    if (!path) throw refusal('--x', x, 'axis', [...X_AXIS_NAMES, ...sweptPaths(runs)]);
    return [sweepOf(result, runs, quantity, path, choices)];
  }
  const path = x === undefined ? sweepAxis(runs) : undefined;
  const outcome = path !== undefined && sweptRuns(runs, quantity, path).length > 0;
  return [
    curvesOf(result, runs, quantity, choices),
    ...(outcome ? [sweepOf(result, runs, quantity, path, { yScale })] : []),
  ];
}

export function choose(
  result: Result,
  choices: Choices,
): { figures: PaperFigure[]; table: PaperTable } {
  const all = withoutConstants(compared(chosenRuns(result.runs, choices)));
  const runs = choices.theory === false ? all.map(withoutTheory) : all;
  const quantities = quantitiesOf(runs);
  const quantity = chosenQuantity(quantities, choices);
  const figures = figuresOf(result, runs, quantity, choices);
  checkLimits(figures[0], choices);
  const { name } = choices;
  if (name) figures.forEach((figure, i) => (figure.name = i > 0 ? `${name}-sweep` : name));

  const scores = quantities.filter(
    (it) => !choices.curve && it.name !== quantity.name && /^test/.test(it.name),
  );
  const targeted = isTargeted(result);
  // A paper has no room for a column that only repeats the iterations.
  const axes = X_AXIS_NAMES.filter(
    (x) => x !== 'samples' || x === choices.x || readAtDifferentRates(runs),
  );
  const [method, ...swept] = keyColumns(runs, true);
  const table = tableOf<RunResult>([...groupBy(runs, ({ label }) => label).values()].flat(), [
    { ...method, header: 'Method' },
    ...swept.map((column, i) => ({ ...column, header: titleOfPath(sweptPaths(runs)[i]) })),
    ...(runs.every((run) => statusColumn.cell(run) === 'completed') ? [] : [statusColumn]),
    ...[quantity, ...scores].map((it) => ({ ...curveColumn(it), header: it.short })),
    ...(targeted ? targetColumns(result, runs, 'to target', axes) : [trafficColumn]),
  ]);
  const footnote = runsFootnote({ runs }, { reuses: false });
  return { figures, table: { ...table, name: name ? `${name}-table` : 'table', footnote } };
}
