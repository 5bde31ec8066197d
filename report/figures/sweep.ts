/** Each run's final value against a swept field. */
import * as Plot from '@observablehq/plot';
import type { Growth, RunResult } from '../../core/result.js';
import { listed } from '../../core/text.js';
import { mean } from '../../core/vector.js';
import { fitsBySeed } from '../compared.js';
import { extent, formatValue, groupBy } from '../format.js';
import { runName, sweptPaths, titleOfPath } from '../names.js';
import type { Quantity } from '../quantities.js';
import { namedAxis } from './by-name.js';
import { has, UNDER_PREDICTION, type Chart } from './chart.js';
import { border, chartAxis, draw, nearFrame, padded } from './frame.js';
import type { Canvas, Drawing, Range } from './frame.js';
import { DASH_DOT, DASHES, type LegendEntry } from './legend.js';
import { finalPoint, type SeriesPoint } from './series.js';
import { stylesOf } from './style.js';
import type { Axis } from './ticks.js';

const THEOREM = {
  regret: { exponent: 1 / 2, text: 'theorem: slope ½', fit: 'regretExponent' },
  discrepancy: { exponent: 3 / 4, text: 'theorem: slope ¾', fit: 'discrepancyExponent' },
} as const;

/** The share of the swept values' range that is left free at each end. */
const MARGIN = 0.08;

export interface SweepOptions {
  quantity: Quantity;
  path: string;
  growth?: Growth[];
  /** Each is chosen by the values where it is unset. */
  logX?: boolean;
  logY?: boolean;
  xDomain?: Range;
  yDomain?: Range;
}

/** Where the theorem bounds how a quantity grows. */
export const theoremOn = ({ name }: Quantity, path: string) =>
  path === 'iterations' && (name === 'regret' || name === 'discrepancy')
    ? THEOREM[name]
    : undefined;

/** The field for the x axis: `iterations`, or of those that most runs have, that with the most values. */
export function sweepAxis(runs: readonly RunResult[]): string | undefined {
  const paths = sweptPaths(runs).filter((path) => path !== 'seed');
  const count = (path: string) =>
    new Set(runs.map(({ parameters }) => JSON.stringify(parameters[path]))).size;
  const having = (path: string) => runs.filter(({ parameters }) => path in parameters).length;
  if (paths.includes('iterations')) return 'iterations';
  return paths.sort((a, b) => having(b) - having(a) || count(b) - count(a))[0];
}

const hasEndValue = (run: RunResult, quantity: Quantity) =>
  run.status === 'completed' && Boolean(quantity.of(run)?.mean.length);

export function sweptRuns(runs: readonly RunResult[], quantity: Quantity, path: string) {
  return runs.filter((run) => path in run.parameters && hasEndValue(run, quantity));
}

function xAxisOf({ path, logX, xDomain }: SweepOptions, values: unknown[], drawn: unknown[]) {
  const label = titleOfPath(path);
  if (!values.every((value) => typeof value === 'number')) {
    const names = [...new Set(values.map(formatValue))];
    const x: Axis = { label, names, log: false, domain: [-0.5, names.length - 0.5] };
    return { x, place: (value: unknown) => names.indexOf(formatValue(value)) };
  }
  const [least, greatest] = extent(values);
  const byRatio =
    /^iterations$|\.stepSize(\.(initial|scale))?$/.test(path) || greatest >= 8 * least;
  const log = logX ?? (least > 0 && byRatio);
  const distinct = [...new Set(drawn as number[])]
    .filter((value) => value > 0 || !log)
    .sort((a, b) => a - b);
  const domain = xDomain ?? padded(distinct, MARGIN, log);
  const isRoomy = (value: number, i: number) =>
    i === 0 || Math.log(value / distinct[i - 1]) > 0.13 * Math.log(domain[1] / domain[0]);
  const ticks = log && !xDomain && distinct.every(isRoomy) ? distinct : undefined;
  return { x: { label, log, domain, ticks }, place: Number };
}

/** The theorem's rate through a point. It bounds the slope, and says nothing of the level. */
function guideThrough({ x, y }: { x: number; y: number }, to: number, exponent: number) {
  const ratios = Array.from({ length: 17 }, (_, i) => (to / x) ** (i / 16));
  return ratios.map((ratio) => ({ x: x * ratio, y: y * ratio ** exponent }));
}

const GAP = { y: NaN, low: NaN, high: NaN, predicted: NaN, level: NaN };
type End = Omit<SeriesPoint, 'x'> & { oscillating?: boolean };

/** Runs that differ in the swept field. One that did not complete leaves a gap in their line. */
function lineThrough(runs: RunResult[], ends: (End & { x: number })[], path: string, x: Axis) {
  const points = ends.filter((point) => point.x > 0 || !x.log).sort((a, b) => a.x - b.x);
  const blown = runs
    .filter(({ status }) => status === 'diverged')
    .map((run) => formatValue(run.parameters[path]));
  return {
    line: 'solid' as const,
    remark: blown.length > 0 ? `diverged at ${listed(blown, 3)}` : undefined,
    markers: points.filter(({ y }) => Number.isFinite(y)),
    points: points.map((it) => (it.oscillating ? { ...it, y: NaN } : it)),
  };
}

/** A run that lacks the swept field. Its marker and bar stand in the margin, at no swept value. */
function levelAcross({ status }: RunResult, end: End, { log, domain }: Axis, share: number) {
  const [from, to] = domain;
  const x = log ? to * (from / to) ** share : to - share * (to - from);
  return {
    line: 'dashDot' as const,
    remark: status === 'completed' ? undefined : status,
    markers: Number.isFinite(end.y) ? [{ ...end, x }] : [],
    points: domain.map((x) => ({ ...GAP, x, level: end.y, predicted: end.predicted })),
  };
}

export function sweepChart(all: readonly RunResult[], options: SweepOptions): Chart {
  const { quantity, path } = options;
  const isSwept = ({ parameters }: RunResult) => path in parameters;
  const drawn = all.filter((run) => hasEndValue(run, quantity));
  const valuesOf = (runs: readonly RunResult[]) =>
    runs.filter(isSwept).map(({ parameters }) => parameters[path]);
  const { x, place } = xAxisOf(options, valuesOf(all), valuesOf(drawn));
  const others = ({
    label,
    algorithm,
    parameters: { [path]: swept, ...parameters },
  }: RunResult) => ({ label, algorithm, parameters });
  const groups = [...groupBy(all, (run) => `${isSwept(run)} ${runName(others(run))}`).values()];
  const baselines = groups.map(([run]) => run).filter((run) => !isSwept(run));
  const theorem = theoremOn(quantity, path);
  const last = (run: RunResult, logY: boolean) => finalPoint(run, { quantity, logY });
  const positive = drawn.every((run) => last(run, false).y > 0);
  const log =
    quantity.scale !== 'db' &&
    (options.logY ?? ((Boolean(theorem) || quantity.scale === 'log') && positive));
  const endOf = (run: RunResult): End => ({
    ...(hasEndValue(run, quantity) ? last(run, log) : GAP),
    oscillating: run.oscillating,
  });
  const shapeOf = (runs: RunResult[]) => {
    const [first] = runs;
    if (!isSwept(first)) {
      const share = (MARGIN * (baselines.indexOf(first) + 0.5)) / (1.5 * baselines.length);
      return levelAcross(first, endOf(first), x, share);
    }
    const ends = runs.map((run) => ({ ...endOf(run), x: place(run.parameters[path]) }));
    return lineThrough(runs, ends, path, x);
  };
  const traces = stylesOf(groups.map(([run]) => others(run)))
    .map((style, i) => ({ ...style, ...shapeOf(groups[i]) }))
    .filter(({ markers, remark }) => markers.length > 0 || remark);

  const points = traces.flatMap((trace) => trace.markers);
  const anchor = points.find(({ y, oscillating }) => y > 0 && !oscillating);
  const [, end] = extent(points.map(({ x }) => x));
  const guide = theorem && anchor ? guideThrough(anchor, end, theorem.exponent) : [];
  const values = [
    ...points.flatMap(({ y, high, low, predicted }) => [y, high, low, predicted]),
    ...guide.map(({ y }) => y),
  ];
  const domain = options.yDomain ?? padded(values.filter(Number.isFinite), 0.08, log);

  const fits = fitsBySeed(options.growth ?? [], all);
  const legend = traces.flatMap((trace): LegendEntry[] => {
    const { legend: text, name, colour, symbol, remark, line } = trace;
    const slopes =
      theorem && fits.find(([fit]) => runName(fit) === name)?.map((fit) => fit[theorem.fit]);
    const fitted =
      text === name && slopes?.every((it) => it !== null)
        ? `: slope ${mean(slopes).toFixed(2)}`
        : '';
    return text === undefined ? [] : [{ text: text + fitted, remark, colour, symbol, line }];
  });
  if (theorem && anchor) legend.push({ text: theorem.text, line: 'dashed' });
  if (has({ points }, 'predicted')) legend.push({ text: 'exact prediction', line: 'dashed' });
  if (has({ points }, 'high')) legend.push({ text: 'bars: 95% confidence' });
  if (points.some(({ oscillating }) => oscillating))
    legend.push({ text: 'oscillating', symbol: 'circle', hollow: true });
  const y = { label: quantity.axis.replace('(t)', '(T)'), log, domain };
  return { x, y, traces, intervals: 'bars', guide, legend };
}

export function sweepFigure(canvas: Canvas, { x, y, traces, guide, legend }: Chart): Drawing {
  const near = (key: keyof SeriesPoint) => (point: SeriesPoint) => nearFrame(point[key], y.domain);
  const dashed = { x: 'x', strokeWidth: 1.1, strokeDasharray: DASHES, clip: true };
  const marks = [
    traces.map(({ points, markers, colour: stroke, symbol }) => [
      Plot.ruleX(markers, { x: 'x', y1: near('low'), y2: near('high'), stroke, clip: true }),
      Plot.line(points, {
        x: 'x',
        y: near('y'),
        stroke,
        clip: true,
        ...(has({ points }, 'predicted') && UNDER_PREDICTION),
      }),
      Plot.line(points, { ...dashed, y: near('predicted'), stroke }),
      has({ points }, 'level')
        ? Plot.line(points, { ...dashed, y: near('level'), stroke, strokeDasharray: DASH_DOT })
        : null,
      Plot.dot(markers, {
        ...{ x: 'x', y: near('y'), symbol, r: 3.5, stroke, clip: true },
        fill: (p) => (p.oscillating ? 'none' : stroke),
      }),
    ]),
    Plot.line(guide, { ...dashed, y: 'y' }),
    border(),
  ];
  const across = x.names ? namedAxis(canvas, x.label, x.names) : { x: chartAxis(x, canvas.width) };
  return draw(
    canvas,
    { ...across, y: chartAxis(y, 1.4 * canvas.height), color: { type: 'identity' }, marks },
    legend,
  );
}

export const sweepPanel = (chart: Chart) => ({
  chart,
  draw: (canvas: Canvas) => sweepFigure(canvas, chart),
});
