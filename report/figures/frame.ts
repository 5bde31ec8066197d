/** What all figures share. Nothing in this folder needs Node.js, so a browser can draw them too. */
import * as Plot from '@observablehq/plot';
import { plain } from '../../core/text.js';
import { extent } from '../format.js';
import { LEGEND_FONT_SIZE, legendOf, type LegendEntry } from './legend.js';
import { roundTickText, ticksOf, type Axis, type Range } from './ticks.js';

export const SVG_NAMESPACE = 'http://www.w3.org/2000/svg';
export const MARGINS = { marginTop: 14, marginRight: 26, marginBottom: 42, marginLeft: 70 };
/** Keeps a curve that rises at once off the frame. */
export const X_INSET = 6;

/** Where to draw. The legend adds to the height. */
export interface Canvas {
  document: Document;
  width: number;
  height: number;
}

/** An SVG element with Plot's `scale()`, which turns pixels back into values. */
export type Drawing = SVGSVGElement & Plot.Plot;
export type { Range };

const tickCount = (pixels: number) => Math.max(3, Math.round(pixels / 80));

export function axis(label: string, pixels: number, more: Plot.ScaleOptions): Plot.ScaleOptions {
  return {
    label,
    labelAnchor: 'center',
    labelArrow: 'none',
    grid: true,
    ticks: tickCount(pixels),
    tickSize: 4,
    tickFormat: roundTickText,
    ...more,
  };
}

export function chartAxis(given: Axis, pixels: number): Plot.ScaleOptions {
  const { label, log, domain } = given;
  const { places, text } = ticksOf(given, tickCount(pixels));
  return axis(label, pixels, {
    type: log ? 'log' : 'linear',
    domain,
    ticks: places,
    tickFormat: text,
  });
}

/** The values' range with a margin of `share` at each end. It never has zero width. */
export function padded(values: Iterable<number>, share: number, log = false): Range {
  const [least, greatest] = extent(values).map((value) => (log ? Math.log(value) : value));
  if (!(least <= greatest)) return log ? [1, 10] : [0, 1];
  const size = Math.max(Math.abs(least), Math.abs(greatest));
  const flat = greatest - least <= 1e-6 * size;
  const margin = flat ? (log ? 1 : 0.1 * size || 1) : share * (greatest - least);
  const [low, high] = [least - margin, greatest + margin];
  return log ? [Math.exp(low), Math.exp(high)] : [low, high];
}

/** Keeps a value far outside the frame at coordinates that an SVG viewer can still draw. */
export function nearFrame(value: number, [low, high]: Range): number {
  return Math.min(high + 50 * (high - low), Math.max(low - 50 * (high - low), value));
}

/** Ranges that hold the points, with one unit as long across as it is upward. */
export function equalRanges(points: number[][], width: number, height: number): [Range, Range] {
  const extents = [0, 1].map((i) => extent(points.map((point) => point[i])));
  const [x, y] = points.length > 0 ? extents : [0, 1].map(() => [0, 0]);
  const unit = 1.1 * Math.max((x[1] - x[0]) / width, (y[1] - y[0]) / height) || 2 / height;
  const around = ([low, high]: number[], pixels: number): Range => [
    (low + high - unit * pixels) / 2,
    (low + high + unit * pixels) / 2,
  ];
  return [around(x, width), around(y, height)];
}

export const notice = (text: string) => Plot.text([text], { frameAnchor: 'middle' });

/** On a logarithmic axis Plot would leave some of the ticks that we chose without a label. */
function everyLabel(mark: typeof Plot.axisX, scale: Plot.ScaleOptions = {}): Plot.Markish {
  const { type, ticks, tickFormat: text, tickSize, label, labelAnchor, labelArrow } = scale;
  if (type !== 'log' || !Array.isArray(ticks)) return null;
  return mark(ticks, { text, tickSize, label, labelAnchor, labelArrow });
}

export const FONT_FAMILY = 'Helvetica, Arial, sans-serif';

export function element(
  document: Document,
  name: string,
  attributes: Record<string, string | number>,
  text?: string,
) {
  const made = document.createElementNS(SVG_NAMESPACE, name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, String(value));
  if (text !== undefined) made.textContent = plain(text);
  return made;
}

/** A legend that starts `top` pixels down. */
export function legendBelow(document: Document, width: number, top: number, legend: LegendEntry[]) {
  const { parts, height } = legendOf(document, width, legend);
  const group = element(document, 'g', {
    'aria-label': 'legend',
    transform: `translate(0,${top})`,
    'font-size': LEGEND_FONT_SIZE,
  });
  group.append(...parts);
  return { group, height };
}

/** Axes and text are in `currentColor`, so a page's theme colours them. */
export function draw(canvas: Canvas, options: Plot.PlotOptions, legend: LegendEntry[]): Drawing {
  const { document, width } = canvas;
  const { height = canvas.height, x, y } = options;
  const marks = [everyLabel(Plot.axisX, x), everyLabel(Plot.axisY, y), options.marks];
  const svg = Plot.plot({ ...canvas, ...MARGINS, ...options, marks }) as Drawing;
  svg.setAttribute('font-family', FONT_FAMILY);
  svg.setAttribute('font-size', '13');
  if (legend.length === 0) return svg;
  const below = legendBelow(document, width, height, legend);
  svg.append(below.group);
  svg.setAttribute('height', String(height + below.height));
  svg.setAttribute('viewBox', `0 0 ${width} ${height + below.height}`);
  return svg;
}

export const border = () => Plot.frame({ strokeOpacity: 0.6 });
