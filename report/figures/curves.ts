/** Runs' curves, with their confidence bands and the prediction dashed over them. */
import * as Plot from '@observablehq/plot';
import { plain } from '../../core/text.js';
import { extent, formatBytes, thinned } from '../format.js';
import { statusOf } from '../result-tables.js';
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
      .flatMap(({ y, high, predicted, level }) => [y, high, level, Math.max(floor, predicted)])
      .filter(isShown);
  const blown = traces.filter(({ run }) => isRunaway(run, view));
  const bounded = traces.filter((trace) => !blown.includes(trace)).flatMap(valuesOf);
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

function legendText({ legend = '', run, points, symbol }: Trace): string {
  if (!symbol) return legend;
  if (!points.some(({ y }) => isShown(y))) return `${legend} (no value above 0)`;
  const remarks = [
    ...(run.outsideGraph ? ['outside the graph'] : []),
    ...(['completed', 'running'].includes(statusOf(run)) ? [] : [statusOf(run)]),
  ];
  return remarks.length > 0 ? `${legend} (${remarks.join(', ')})` : legend;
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

function xAxis({ x, logX, virtual }: CurveOptions, width: number, domain: Range) {
  const seconds = virtual ? 'Virtual time (s)' : 'Wall time (s)';
  return axis({ iterations: 'Iteration', seconds, bytes: 'Bytes sent' }[x], width - 80, {
    type: logX ? 'log' : 'linear',
    domain,
    // Keeps a curve that rises at once off the frame.
    insetLeft: 6,
    tickFormat:
      x === 'bytes' ? formatBytes : (v) => (x === 'seconds' || v % 1 === 0 ? tickText(v) : ''),
  });
}

export function curvesFigure(canvas: Canvas, series: Series[], given: CurveOptions): Drawing {
  const options = { logX: given.quantity.logX, ...given };
  const log = scaleOf(options) === 'log';
  const traces = series
    .map((each) => ({ ...each, points: pointsOf(each.run, options) }))
    .filter(({ points }) => points.length > 0);
  const xs = traces.flatMap(({ points }) => points.map(({ x }) => x));
  const [least, greatest] = padded(xs, 0, options.logX);
  const xDomain = options.xDomain ?? [Math.max(0, least), greatest];
  const yDomain = options.yDomain ?? yRange(traces, xDomain, options);
  const near = (key: keyof Point) => (point: Point) =>
    Math.max(log ? yDomain[0] / 1e6 : -Infinity, nearFrame(point[key], yDomain));

  const most = Math.floor(MOST_POINTS / traces.length);
  const drawn = traces.map((trace) => ({ ...trace, points: thinned(trace.points, most) }));
  const having = (key: keyof Point) =>
    drawn.filter(({ points }) => points.some((point) => isShown(point[key])));
  const crowded = drawn.length > MOST_DISTINCT;
  // Trials that blow up differ so much that their band would fill the frame.
  const banded = crowded ? [] : having('high').filter(({ run }) => run.status !== 'diverged');
  const predicted = crowded ? [] : having('predicted');
  const levelled = crowded ? [] : having('level');
  const events = eventsOf(traces, options);
  const at = { x: 'x', y: near('y'), clip: true };
  const marks: Plot.Markish[] = [
    banded.map(({ points, colour: fill }) =>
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
    drawn.map(({ points, colour, symbol }) =>
      Plot.line(points, { ...at, stroke: colour, strokeWidth: symbol ? 1.6 : 0.9 }),
    ),
    predicted.map(({ points }) =>
      Plot.line(points, {
        ...at,
        y: near('predicted'),
        strokeWidth: 0.9,
        strokeDasharray: DASHES,
        strokeLinecap: 'butt',
      }),
    ),
    levelled.map(({ points: [{ level }], colour: stroke }) =>
      Plot.ruleY([level], { stroke, strokeWidth: 1.1, strokeDasharray: DASH_DOT, clip: true }),
    ),
    drawn.map(({ points, colour: fill, symbol }, i) => {
      const markers = markersOf(points, xDomain, (i + 0.5) / drawn.length, options.logX);
      return symbol && Plot.dot(markers, { ...at, fill, symbol, r: 3.5 });
    }),
    border(),
    having('y').length > 0 ? null : notice(traces.length > 0 ? 'No value above 0' : 'No data'),
    options.tip ? tipOf(traces) : null,
  ];

  const legend: LegendEntry[] = traces
    .filter((trace) => trace.legend !== undefined)
    .map((trace) => ({ ...trace, text: legendText(trace), line: 'solid' }));
  if (predicted.length > 0) legend.push({ text: 'exact prediction', line: 'dashed' });
  if (levelled.length > 0) legend.push({ text: 'approximate steady state', line: 'dashDot' });
  if (banded.length > 0) legend.push({ text: '95% confidence', line: 'band' });
  if (events.length > 0) legend.push({ text: 'event in a run', line: 'dotted' });
  const type = log ? 'log' : 'linear';
  const y = axis(options.quantity.axis, 1.4 * canvas.height, { type, domain: yDomain });
  return draw(canvas, { x: xAxis(options, canvas.width, xDomain), y, marks }, legend);
}

function tipOf(traces: Trace[]) {
  const points = traces.flatMap(({ name, points }) => points.map(({ x, y }) => ({ name, x, y })));
  const title = ({ name, x, y }: (typeof points)[number]) =>
    `${plain(name)}\n${tickText(y)} at ${tickText(x)}`;
  return Plot.tip(points, Plot.pointer({ x: 'x', y: 'y', title }));
}
