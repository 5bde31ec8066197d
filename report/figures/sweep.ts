/** Each run's final value against a swept field. */
import * as Plot from '@observablehq/plot';
import type { Result, RunResult } from '../../core/result.js';
import { extent, formatValue, groupBy, shorten } from '../format.js';
import { runName, sweptPaths } from '../names.js';
import type { Quantity } from '../quantities.js';
import { namedAxis } from './by-name.js';
import { axis, border, draw, nearFrame, padded, type Canvas, type Drawing } from './frame.js';
import { DASHES, type LegendEntry } from './legend.js';
import { pointsOf } from './series.js';
import { stylesOf } from './style.js';

const THEOREM = {
  regret: { exponent: 1 / 2, text: 'theorem: slope ½', fit: 'regretExponent' },
  discrepancy: { exponent: 3 / 4, text: 'theorem: slope ¾', fit: 'discrepancyExponent' },
} as const;

/** Where the theorem bounds how a quantity grows. */
export const theoremOn = ({ name }: Quantity, path: string) =>
  path === 'iterations' && (name === 'regret' || name === 'discrepancy')
    ? THEOREM[name]
    : undefined;

/** The field for the x axis: `iterations`, or of those that most runs have, that with the most values. */
export function sweepAxis(runs: readonly RunResult[]): string | undefined {
  const paths = sweptPaths(runs);
  const count = (path: string) =>
    new Set(runs.map(({ parameters }) => JSON.stringify(parameters[path]))).size;
  const having = (path: string) => runs.filter(({ parameters }) => path in parameters).length;
  if (paths.includes('iterations')) return 'iterations';
  return paths.sort((a, b) => having(b) - having(a) || count(b) - count(a))[0];
}

export function sweptRuns(runs: readonly RunResult[], quantity: Quantity, path: string) {
  return runs.filter(
    (run) => run.status === 'completed' && path in run.parameters && quantity.of(run)?.mean.length,
  );
}

function xAxisOf(canvas: Canvas, path: string, values: unknown[]) {
  const label = path === 'iterations' ? 'Iterations T' : shorten(path, 48);
  if (path === 'seed' || !values.every((value) => typeof value === 'number')) {
    const names = [...new Set(values.map(formatValue))];
    const place = (value: unknown) => names.indexOf(formatValue(value));
    return { options: namedAxis(canvas, label, names), place };
  }
  const [least, greatest] = extent(values);
  const log = least > 0 && (path === 'iterations' || greatest >= 8 * least);
  const distinct = [...new Set(values)];
  const x = axis(label, canvas.width, {
    type: log ? 'log' : 'linear',
    domain: padded(values, 0.08, log),
    ...(log && distinct.length <= 5 && { ticks: distinct }),
  });
  return { options: { x }, place: Number };
}

/** The theorem's rate through a point. It bounds the slope, and says nothing of the level. */
function guideThrough({ x, y }: { x: number; y: number }, to: number, exponent: number) {
  const ratios = Array.from({ length: 17 }, (_, i) => (to / x) ** (i / 16));
  return ratios.map((ratio) => ({ x: x * ratio, y: y * ratio ** exponent }));
}

export function sweepFigure(
  canvas: Canvas,
  result: Result,
  quantity: Quantity,
  path: string,
): Drawing {
  const runs = sweptRuns(result.runs, quantity, path);
  const { options, place } = xAxisOf(
    canvas,
    path,
    runs.map((run) => run.parameters[path]),
  );
  const others = ({ label, parameters: { [path]: swept, ...parameters } }: RunResult) => ({
    label,
    parameters,
  });
  const nameOf = (run: RunResult) => runName(others(run));
  const all = [...groupBy(result.runs, nameOf).values()];
  const theorem = theoremOn(quantity, path);
  const traces = stylesOf(all.map(([run]) => others(run)))
    .map((style, i) => {
      const points = all[i]
        .filter((run) => runs.includes(run))
        .map((run) => ({
          ...pointsOf(run, { quantity, x: 'iterations', logY: false }).slice(-1)[0],
          x: place(run.parameters[path]),
          oscillating: run.oscillating,
        }));
      return { ...style, points: points.sort((a, b) => a.x - b.x) };
    })
    .filter(({ points }) => points.length > 0);

  const points = traces.flatMap((trace) => trace.points);
  const anchor = points.find(({ y, oscillating }) => y > 0 && !oscillating);
  const [, last] = extent(points.map(({ x }) => x));
  const guide = theorem && anchor ? guideThrough(anchor, last, theorem.exponent) : [];
  const log = (Boolean(theorem) || quantity.scale === 'log') && points.every(({ y }) => y > 0);
  const values = [
    ...points.flatMap(({ y, high, low, predicted }) => [y, high, low, predicted]),
    ...guide.map(({ y }) => y),
  ];
  const domain = padded(
    values.filter((value) => Number.isFinite(value) && (value > 0 || !log)),
    0.08,
    log,
  );
  const low = (point: { low: number }) => Math.max(domain[0], nearFrame(point.low, domain));
  const dashed = { x: 'x', strokeWidth: 1.1, strokeDasharray: DASHES };
  const marks = [
    traces.map(({ points, colour, symbol }) => [
      Plot.ruleX(points, { x: 'x', y1: low, y2: 'high', stroke: colour }),
      Plot.line(points, {
        x: 'x',
        y: ({ y, oscillating }) => (oscillating ? NaN : y),
        stroke: colour,
      }),
      Plot.line(points, { ...dashed, y: 'predicted' }),
      Plot.dot(points, {
        x: 'x',
        y: 'y',
        symbol,
        r: 3.5,
        stroke: colour,
        fill: (p) => (p.oscillating ? 'none' : colour),
      }),
    ]),
    Plot.line(guide, { ...dashed, y: 'y' }),
    border(),
  ];

  const legend = traces.flatMap(({ legend: text, name, colour, symbol }): LegendEntry[] => {
    const slope = theorem && result.growth?.find((fit) => runName(fit) === name)?.[theorem.fit];
    const fitted = text === name && slope != null ? `: slope ${slope.toFixed(2)}` : '';
    return text === undefined ? [] : [{ text: text + fitted, colour, symbol, line: 'solid' }];
  });
  if (theorem && anchor) legend.push({ text: theorem.text, line: 'dashed' });
  if (points.some(({ predicted }) => Number.isFinite(predicted))) {
    legend.push({ text: 'exact prediction', line: 'dashed' });
  }
  if (points.some(({ oscillating }) => oscillating)) {
    legend.push({ text: 'oscillating', symbol: 'circle', hollow: true });
  }
  const label = quantity.axis.replace('(t)', '(T)');
  const y = axis(label, 1.4 * canvas.height, { type: log ? 'log' : 'linear', domain });
  return draw(canvas, { ...options, y, color: { type: 'identity' }, marks }, legend);
}
