/** Runs' curves, with their confidence bands and the prediction dashed over them. */
import * as Plot from '@observablehq/plot';
import { plain } from '../../core/text.js';
import { extent, formatBytes, thinned } from '../format.js';
import { nameOf } from '../names.js';
import { statusColumn } from '../result-tables.js';
import { has, UNDER_PREDICTION, type Axis, type Chart } from './chart.js';
import { axis, border, draw, nearFrame, notice, padded, tickText } from './frame.js';
import type { Canvas, Drawing, Range } from './frame.js';
import { DASH_DOT, DASHES, type LegendEntry } from './legend.js';
import { isRunaway, pointsOf, scaleOf, type Point, type Series, type View } from './series.js';
import { MOST_DISTINCT } from './style.js';

export interface CurveOptions extends View {
  /** The axis of seconds is the simulator's. */
  virtual?: boolean;
  /** A zoom, in the axes' units. */
  xDomain?: Range;
  yDomain?: Range;
  /** Shows the values under the pointer. */
  tip?: boolean;
  /** A panel leaves its legend to the whole figure. */
  isPanel?: boolean;
}

type Trace = Series & { points: Point[] };

const MOST_POINTS = 20_000;
const MOST_EVENTS = 60;
const ROUNDING_DB = -250;
const MARKERS = 5;
const isShown = Number.isFinite;

function yRange(traces: Trace[], [from, to]: Range, view: View): Range {
  const log = scaleOf(view) === 'log';
  const within = ({ points }: Trace) => points.filter(({ x }) => x >= from && x <= to);
  // A prediction can fall for ever, where a measured curve ends in rounding.
  const [lowest] = extent(traces.flatMap(within).map(({ y }) => y));
  const floor = scaleOf(view) === 'db' && lowest < ROUNDING_DB ? lowest : -Infinity;
  const valuesOf = (trace: Trace) =>
    within(trace)
      .flatMap(({ y, low, high, predicted, level }) => [
        y,
        low,
        high,
        level,
        Math.max(floor, predicted),
      ])
      .filter(isShown);
  const blown = traces.filter(({ run }) => isRunaway(run, view));
  const bounded = traces.filter(({ run }) => !isRunaway(run, view)).flatMap(valuesOf);
  if (bounded.length === 0) return padded(blown.flatMap(valuesOf), 0.05, log);
  const starts = blown.flatMap((trace) => valuesOf(trace).slice(0, 1));
  const [low, high] = padded([...bounded, ...starts], 0.05, log);
  return [low, blown.length > 0 ? padded([low, high], 0.2, log)[1] : high];
}

/** Spaced along the axis, and staggered so that the markers of curves that coincide all show. */
function markersOf(points: Point[], [from, to]: Range, phase: number, log?: boolean): Point[] {
  const shown = points.filter(({ y }) => isShown(y));
  const markers = Array.from({ length: MARKERS }, (_, i) => {
    const share = (i + phase) / MARKERS;
    const at = log ? from * (to / from) ** share : from + (to - from) * share;
    return shown.find(({ x }) => x >= at) ?? shown.slice(-1);
  });
  return [...new Set(markers.flat())];
}

function remarkOn({ run, points, symbol, legend }: Trace): string | undefined {
  if (!symbol) return undefined;
  if (!points.some(({ y }) => isShown(y))) return 'no value above 0';
  const status = statusColumn.cell(run) as string;
  const remarks = [
    // Otherwise its panel's title says so.
    ...(run.outsideGraph && legend!.startsWith(nameOf(run)) ? ['outside the graph'] : []),
    ...(['completed', 'running'].includes(status) ? [] : [status]),
  ];
  return remarks.join(', ') || undefined;
}

function eventsOf(traces: Trace[], { x, logX }: View) {
  if (x === 'bytes') return [];
  const events = traces.flatMap(({ run, colour }) =>
    run.events.map((event) => ({
      at: x === 'seconds' ? event.seconds : event.iteration,
      colour,
      title: plain(event.detail),
    })),
  );
  return thinned(
    events.filter(({ at }) => at > 0 || !logX),
    MOST_EVENTS,
  );
}

function xAxis({ label, log, domain }: Axis, x: View['x'], width: number) {
  return axis(label, width - 80, {
    type: log ? 'log' : 'linear',
    domain,
    // Keeps a curve that rises at once off the frame.
    insetLeft: 6,
    tickFormat:
      x === 'bytes' ? formatBytes : (v) => (x === 'seconds' || v % 1 === 0 ? tickText(v) : ''),
  });
}

export function curvesChart(
  series: Series[],
  given: CurveOptions,
): Chart & { events: ReturnType<typeof eventsOf> } {
  const options = { logX: given.quantity.logX, ...given };
  const all = series
    .map((each) => ({ ...each, points: pointsOf(each.run, options) }))
    .filter(({ points }) => points.length > 0);
  const xs = all.flatMap(({ points }) => points.map(({ x }) => x));
  const [least, greatest] = padded(xs, 0, options.logX);
  const xDomain = options.xDomain ?? [Math.max(0, least), greatest];
  const yDomain = options.yDomain ?? yRange(all, xDomain, options);

  const crowded = all.length > MOST_DISTINCT;
  const traces = all.map((trace, i) => {
    // Trials that blow up differ so much that their band would fill the frame.
    const band = (crowded || trace.run.status === 'diverged') && { low: NaN, high: NaN };
    const theory = crowded && { predicted: NaN, level: NaN };
    const points = thinned(trace.points, Math.max(2, Math.floor(MOST_POINTS / all.length))).map(
      (point) => ({ ...point, ...band, ...theory }),
    );
    return {
      ...trace,
      points,
      markers: markersOf(points, xDomain, (i + 0.5) / all.length, options.logX),
    };
  });
  const events = eventsOf(all, options);
  const legend: LegendEntry[] = all
    .filter((trace) => trace.legend !== undefined)
    .map((trace) => ({ ...trace, text: trace.legend!, remark: remarkOn(trace), line: 'solid' }));
  const some = (key: keyof Point) => traces.some((trace) => has(trace, key));
  if (some('predicted')) legend.push({ text: 'exact prediction', line: 'dashed' });
  if (some('level')) legend.push({ text: 'approximate steady state', line: 'dashDot' });
  if (some('high')) legend.push({ text: '95% confidence', line: 'band' });
  if (events.length > 0) legend.push({ text: 'event in a run', line: 'dotted' });
  const seconds = options.virtual ? 'Virtual time (s)' : 'Wall time (s)';
  const label = { iterations: 'Iteration', seconds, bytes: 'Bytes sent' }[options.x];
  return {
    x: { label, log: Boolean(options.logX), domain: xDomain },
    y: { label: options.quantity.axis, log: scaleOf(options) === 'log', domain: yDomain },
    ...{ traces, intervals: 'bands', legend, events },
  };
}

export function curvesFigure(canvas: Canvas, series: Series[], options: CurveOptions): Drawing {
  const { x, y, traces, legend, events } = curvesChart(series, options);
  const near = (key: keyof Point) => (point: Point) =>
    Math.max(y.log ? y.domain[0] / 1e6 : -Infinity, nearFrame(point[key], y.domain));
  const having = (key: keyof Point) => traces.filter((trace) => has(trace, key));
  const at = { x: 'x', y: near('y'), clip: true };
  const theory = { strokeWidth: 1.1, strokeLinecap: 'butt', clip: true };
  const marks: Plot.Markish[] = [
    having('high').map(({ points, colour: fill }) =>
      Plot.areaY(points, {
        x: 'x',
        y1: near('low'),
        y2: near('high'),
        clip: true,
        fill,
        fillOpacity: 0.18,
      }),
    ),
    Plot.ruleX(events, {
      x: 'at',
      stroke: 'colour',
      strokeDasharray: '1 3',
      title: 'title',
      clip: true,
    }),
    traces.map(({ points, colour: stroke, symbol }) =>
      Plot.line(points, {
        ...at,
        stroke,
        strokeWidth: symbol ? 1.6 : 0.9,
        ...(has({ points }, 'predicted') && UNDER_PREDICTION),
      }),
    ),
    having('predicted').map(({ points, colour: stroke }) =>
      Plot.line(points, {
        ...theory,
        x: 'x',
        y: near('predicted'),
        stroke,
        strokeDasharray: DASHES,
      }),
    ),
    having('level').map(({ points: [{ level }], colour: stroke }) =>
      Plot.ruleY([level], { ...theory, stroke, strokeDasharray: DASH_DOT }),
    ),
    traces.map(
      ({ markers, colour: fill, symbol }) =>
        symbol && Plot.dot(markers, { ...at, fill, symbol, r: 3.5 }),
    ),
    border(),
    having('y').length > 0 ? null : notice(traces.length > 0 ? 'No value above 0' : 'No data'),
    options.tip ? tipOf(traces) : null,
  ];
  const up = axis(y.label, 1.4 * canvas.height, {
    type: y.log ? 'log' : 'linear',
    domain: y.domain,
  });
  return draw(
    canvas,
    { x: xAxis(x, options.x, canvas.width), y: up, marks },
    options.isPanel ? [] : legend,
  );
}

function tipOf(traces: Chart['traces']) {
  const points = traces.flatMap(({ name, points }) => points.map(({ x, y }) => ({ name, x, y })));
  const title = ({ name, x, y }: (typeof points)[number]) =>
    `${plain(name)}\n${tickText(y)} at ${tickText(x)}`;
  return Plot.tip(points, Plot.pointer({ x: 'x', y: 'y', title }));
}
