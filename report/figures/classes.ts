import * as Plot from '@observablehq/plot';
import type { RunResult } from '../../core/result.js';
import { counted, plain } from '../../core/text.js';
import { formatCount, shorten, thinned } from '../format.js';
import { axis, border, draw, MARGINS, type Canvas, type Drawing } from './frame.js';
import { textWidth } from './legend.js';
import { COLOURS } from './style.js';

/** Agents, and classes, that one figure has room for. */
export const MOST_CELLS = 32;
const ROW = { least: 18, most: 44 };

/** A row for each agent and a column for each class, with a disc whose area is that agent's rows of it. */
export function classesFigure(canvas: Canvas, { agents: all, classes }: RunResult): Drawing {
  const agents = thinned(all, MOST_CELLS);
  const columns = thinned([...classes!.keys()], MOST_CELLS);
  const names = agents.map(({ name }) => shorten(name, 14));
  const cells = agents.flatMap(({ name, classRows }, y) =>
    columns.map((c, x) => {
      const rows = classRows![c];
      return { x, y, rows, title: plain(`${name}: ${counted(rows, 'row')} of ${classes![c]}`) };
    }),
  );
  const most = Math.max(1, ...cells.map(({ rows }) => rows));
  const marginLeft = Math.max(MARGINS.marginLeft, 36 + 1.1 * Math.max(...names.map(textWidth)));
  const across = (canvas.width - marginLeft - MARGINS.marginRight) / columns.length;
  const down = Math.max(ROW.least, Math.min(ROW.most, canvas.height / agents.length));
  const labels = columns.map((c) => shorten(classes![c], 16));
  const longest = 1.1 * Math.max(...labels.map(textWidth));
  const slanted = longest > across - 4;
  const marginBottom = MARGINS.marginBottom + (slanted ? longest : 0);
  const x = axis('Class', canvas.width, {
    ...{ domain: [-0.5, columns.length - 0.5], ticks: [...columns.keys()] },
    tickFormat: (i) => labels[i],
    tickRotate: slanted ? (across < 20 ? -90 : -45) : 0,
  } as Plot.ScaleOptions);
  const y = axis('Agent', canvas.height, {
    ...{ domain: [agents.length - 0.5, -0.5], ticks: [...agents.keys()] },
    tickFormat: (i) => names[i],
  });
  const discs = Plot.dot(
    cells.filter(({ rows }) => rows > 0),
    { x: 'x', y: 'y', r: 'rows', title: 'title', fill: COLOURS[0] },
  );
  const r = { domain: [0, most], range: [0, 0.47 * Math.min(across, down)] };
  const height = Math.round(MARGINS.marginTop + marginBottom + down * agents.length);
  const text = `training rows, by area: the largest disc is ${formatCount(most)}`;
  return draw(canvas, { height, marginLeft, marginBottom, x, y, r, marks: [discs, border()] }, [
    { text, colour: COLOURS[0], symbol: 'circle' },
  ]);
}
