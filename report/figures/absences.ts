import * as Plot from '@observablehq/plot';
import { shorten, thinned } from '../format.js';
import { xValues } from '../x-axes.js';
import { axisLabel } from './curves-chart.js';
import { axis, border, draw, MARGINS, type Canvas, type Drawing } from './frame.js';
import { textWidth, type LegendEntry } from './legend.js';
import type { Series } from './series.js';

export const MOST_ABSENT = 24;
const ROW = 26;

export const absentAgents = (series: Series[]) => [
  ...new Set(series.flatMap(({ run }) => run.absences!.map(({ agent }) => agent))),
];

/** A row for each agent that was ever absent, with a bar for each time. */
export function absencesFigure(
  canvas: Canvas,
  series: Series[],
  { timed, virtual }: { timed?: boolean; virtual?: boolean } = {},
): Drawing {
  const view = { x: timed ? 'seconds' : 'iterations', virtual } as const;
  const agents = thinned(absentAgents(series), MOST_ABSENT);
  const names = agents.map((name) => shorten(name, 14));
  const thickness = 0.7 / series.length;
  const bars = series.map(({ run, colour }, s) => {
    const drawn = run.absences!.filter(({ agent }) => agents.includes(agent));
    const ends = (key: 'from' | 'to') =>
      xValues(
        run,
        view.x,
        drawn.map((it) => it[key]),
      );
    const top = (agent: string) => agents.indexOf(agent) - 0.35 + s * thickness;
    return Plot.rect(drawn, {
      ...{ x1: ends('from'), x2: ends('to'), fill: colour, stroke: colour },
      y1: ({ agent }) => top(agent),
      y2: ({ agent }) => top(agent) + thickness,
    });
  });
  const last = Math.max(...series.map(({ run }) => xValues(run, view.x)!.at(-1)!));
  const x = axis(axisLabel(series, view), canvas.width - 80, { domain: [0, last] });
  const rows = Math.max(4, agents.length);
  const middle = (agents.length - 1) / 2;
  const y = axis('Absent agent', canvas.height, {
    ...{ domain: [middle + rows / 2, middle - rows / 2], ticks: [...agents.keys()], grid: false },
    tickFormat: (i) => names[i],
  });
  const legend = series.flatMap(({ legend: text, colour }): LegendEntry[] =>
    text === undefined ? [] : [{ text, colour, symbol: 'square' }],
  );
  const frame = {
    height: MARGINS.marginTop + MARGINS.marginBottom + ROW * rows,
    marginLeft: Math.max(MARGINS.marginLeft, 36 + 1.1 * Math.max(...names.map(textWidth))),
  };
  return draw(canvas, { ...frame, x, y, marks: [bars, border()] }, legend);
}
