/** Runs' curves, with their confidence bands and the prediction dashed over them. */
import * as Plot from '@observablehq/plot';
import { thinned } from '../format.js';
import { has, UNDER_PREDICTION } from './chart.js';
import type { CurvesChart } from './curves-chart.js';
import { eventLines, heightOf, labelsMark, labelsOf } from './events.js';
import { border, chartAxis, draw, MARGINS, nearFrame, notice, X_INSET } from './frame.js';
import type { Canvas, Drawing } from './frame.js';
import { DASH_DOT, DASHES } from './legend.js';
import type { SeriesPoint } from './series.js';

const MOST_EVENTS = 60;
/** Events' labels take their room from the plot down to this height, and then add to it. */
const LEAST_HEIGHT = 260;

/** The pixels above the frame that its events' labels need. */
export const headroomOf = ({ width }: Canvas, { events, x }: CurvesChart) =>
  heightOf(labelsOf(events, x, width));

/** Panels share a `headroom`, so that their frames are level. With none, events have no labels. */
export function curvesFigure(
  canvas: Canvas,
  chart: CurvesChart,
  headroom = headroomOf(canvas, chart),
): Drawing {
  const { x, y, traces, legend, events } = chart;
  const marginTop = MARGINS.marginTop + headroom;
  const height = Math.max(canvas.height, Math.min(canvas.height, LEAST_HEIGHT) + headroom);
  const near = (key: keyof SeriesPoint) => (point: SeriesPoint) =>
    Math.max(y.log ? y.domain[0] / 1e6 : -Infinity, nearFrame(point[key], y.domain));
  const having = (key: keyof SeriesPoint) => traces.filter((trace) => has(trace, key));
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
    eventLines(thinned(events, MOST_EVENTS)),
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
    headroom > 0 ? labelsMark(canvas, labelsOf(events, x, canvas.width), marginTop) : null,
  ];
  const across = { ...chartAxis(x, canvas.width - 80), insetLeft: X_INSET };
  const up = chartAxis(y, 1.4 * canvas.height);
  return draw(canvas, { height, marginTop, x: across, y: up, marks }, legend);
}
