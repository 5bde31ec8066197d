/** What a plot of curves shows: the points, the ranges of its axes, the events and the legend. */
import { extent, thinned } from '../format.js';
import { nameOf } from '../names.js';
import { statusColumn } from '../result-tables.js';
import { X_AXES } from '../x-axes.js';
import { crossing, has, type Chart } from './chart.js';
import { eventsOf, type PlacedEvent } from './events.js';
import { padded, type Range } from './frame.js';
import type { LegendEntry } from './legend.js';
import {
  isOffScale,
  pointsOf,
  scaleOf,
  type SeriesPoint,
  type Series,
  type CurveView,
} from './series.js';
import { MOST_DISTINCT } from './style.js';

export interface CurveOptions extends CurveView {
  /** The axis of seconds is the simulator's. */
  virtual?: boolean;
  /** A zoom, in the axes' units. */
  xDomain?: Range;
  yDomain?: Range;
}

export interface CurvesChart extends Chart {
  /** What the x axis holds without a zoom. */
  whole: Range;
  events: PlacedEvent[];
}

type Trace = Series & { points: SeriesPoint[] };

const MOST_POINTS = 20_000;
const ROUNDING_DB = -250;
const MARKERS = 5;
const isShown = Number.isFinite;

/** The least and the greatest of all that is drawn of the points, if anything is. */
function spanOf(points: SeriesPoint[], floor: number): number[] {
  let [least, greatest] = [Infinity, -Infinity];
  for (const { y, low, high, predicted, level } of points) {
    for (const value of [y, low, high, level, Math.max(floor, predicted)]) {
      if (!isShown(value)) continue;
      least = Math.min(least, value);
      greatest = Math.max(greatest, value);
    }
  }
  return [least, greatest].filter(isShown);
}

function yRange(all: Trace[], xDomain: Range, view: CurveView): Range {
  const log = scaleOf(view) === 'log';
  const traces = all.map(({ run, points }) => ({ run, points: crossing(points, xDomain) }));
  // A prediction can fall for ever, where a measured curve ends in rounding.
  const [lowest] = extent(traces.map(({ points }) => extent(points.map(({ y }) => y))[0]));
  const floor = scaleOf(view) === 'db' && lowest < ROUNDING_DB ? lowest : -Infinity;
  const valuesOf = ({ points }: Pick<Trace, 'points'>) => spanOf(points, floor);
  const blown = traces.filter(({ run }) => isOffScale(run, view));
  const bounded = traces.filter(({ run }) => !isOffScale(run, view)).flatMap(valuesOf);
  if (bounded.length === 0) return padded(blown.flatMap(valuesOf), 0.05, log);
  const starts = blown.flatMap(({ points }) => points.find(({ y }) => isShown(y))?.y ?? []);
  const [low, high] = padded([...bounded, ...starts], 0.05, log);
  return [low, blown.length > 0 ? padded([low, high], 0.2, log)[1] : high];
}

/** Spaced along the axis, and staggered so that the markers of curves that coincide all show. */
function markersOf(
  points: SeriesPoint[],
  [from, to]: Range,
  phase: number,
  log?: boolean,
): SeriesPoint[] {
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

/** Holds the events too, which go on while a run stands still, and leaves room ahead of a growing curve. */
function xRange(traces: Trace[], events: PlacedEvent[], log?: boolean): Range {
  const ends = traces.flatMap(({ points }) => [points[0].x, points.at(-1)!.x]);
  const places = events.map(({ at }) => at).filter((at) => at > 0 || !log);
  const [least, greatest] = padded([...ends, ...places], 0, log);
  const grows = traces.some(({ run }) => run.status === 'running');
  return [Math.max(0, least), grows ? 1.04 * greatest : greatest];
}

function timeLabel(series: Series[], virtual = false): string {
  const clocks = new Set(
    series.map(({ run: { engine } }) => (engine ? engine === 'simulator' : virtual)),
  );
  if (clocks.size > 1) return `${X_AXES.seconds.label}, virtual where simulated`;
  return ([...clocks][0] ?? virtual) ? 'Virtual time (s)' : 'Wall time (s)';
}

export function axisLabel(
  series: Series[],
  { x, virtual }: Pick<CurveOptions, 'x' | 'virtual'>,
): string {
  if (x === 'seconds') return timeLabel(series, virtual);
  const isMean = x === 'iterations' && series.some(({ run }) => run.asynchronous);
  return X_AXES[x].label + (isMean ? ', mean over agents' : '');
}

/** Trials that blow up differ so much that their band would fill the frame, or be cut off by it. */
function keepsBand({ run, points }: Trace, view: CurveView, [bottom, top]: Range): boolean {
  if (!isOffScale(run, view)) return true;
  return run.status !== 'diverged' && !points.some(({ low, high }) => low < bottom || high > top);
}

export function curvesChart(series: Series[], given: CurveOptions): CurvesChart {
  const options = { logX: given.quantity.logX, ...given };
  const all = series
    .map((each) => ({ ...each, points: pointsOf(each.run, options) }))
    .filter(({ points }) => points.length > 0);
  const happened = eventsOf(all, options.x);
  const whole = xRange(all, happened, options.logX);
  const xDomain = options.xDomain ?? whole;
  const yDomain = options.yDomain ?? yRange(all, xDomain, options);

  const crowded = all.length > MOST_DISTINCT;
  const traces = all.map((trace, i) => {
    const band = (crowded || !keepsBand(trace, options, yDomain)) && { low: NaN, high: NaN };
    const theory = crowded && { predicted: NaN, level: NaN };
    const points = thinned(
      crossing(trace.points, xDomain),
      Math.max(2, Math.floor(MOST_POINTS / all.length)),
    ).map((point) => ({ ...point, ...band, ...theory }));
    return {
      ...trace,
      points,
      markers: markersOf(points, xDomain, (i + 0.5) / all.length, options.logX),
    };
  });
  const events = happened.filter(({ at }) => at >= xDomain[0] && at <= xDomain[1]);
  const legend: LegendEntry[] = all
    .filter((trace) => trace.legend !== undefined)
    .map((trace) => {
      const { legend: text, colour, symbol } = trace;
      return { text: text!, colour, symbol, remark: remarkOn(trace), line: 'solid' };
    });
  const some = (key: keyof SeriesPoint) => traces.some((trace) => has(trace, key));
  if (some('predicted')) legend.push({ text: 'exact prediction', line: 'dashed' });
  if (some('level')) legend.push({ text: 'approximate steady state', line: 'dashDot' });
  if (some('high')) legend.push({ text: '95% confidence', line: 'band' });
  if (events.length > 0) legend.push({ text: 'event in a run', line: 'dotted' });
  const label = axisLabel(all, options);
  const counts = options.x === 'seconds' ? undefined : options.x;
  return {
    x: { label, log: Boolean(options.logX), domain: xDomain, counts },
    y: { label: options.quantity.axis, log: scaleOf(options) === 'log', domain: yDomain },
    ...{ traces, intervals: 'bands', legend, events, whole },
  };
}
