/** Target localization seen from above: flight paths, estimates over time and the target. */
import * as Plot from '@observablehq/plot';
import type { RunResult } from '../../core/result.js';
import { thinned } from '../format.js';
import { runName } from '../names.js';
import { axis, border, draw, equalRanges, MARGINS, nearFrame } from './frame.js';
import type { Canvas, Drawing } from './frame.js';
import type { LegendEntry } from './legend.js';
import { COLOURS, colourOf } from './style.js';

export const MOST_CAMERAS = 36;
const MOST_STEPS = 250;

/** What a view of these runs must hold. Estimates that blew up are left to run out of it. */
export function sceneOf(runs: readonly RunResult[]): number[][] {
  return runs.flatMap(({ localization, status }) => [
    ...(localization?.target ? [localization.target] : []),
    ...thinned(localization?.agents ?? [], MOST_CAMERAS).flatMap(({ path, estimates }) =>
      status === 'diverged' ? path : [...path, ...estimates.filter((it) => it !== null)],
    ),
  ]);
}

/**
 * `scene` sets the axes, so that several runs can be drawn to one scale.
 * Draw `faint` estimates where they would hide the rest.
 */
export function aboveFigure(
  canvas: Canvas,
  run: RunResult,
  scene: number[][],
  faint = run.oscillating,
): Drawing {
  const view = run.localization!;
  const width = canvas.width - MARGINS.marginLeft - MARGINS.marginRight;
  const height = canvas.height - MARGINS.marginTop - MARGINS.marginBottom;
  const [xDomain, yDomain] = equalRanges(scene, width, height);
  const at = {
    x: ([x]: number[]) => nearFrame(x, xDomain),
    y: ([, y]: number[]) => nearFrame(y, yDomain),
    clip: true,
  };
  const agents = thinned(view.agents, MOST_CAMERAS).map((agent, i) => ({
    ...agent,
    estimates: agent.estimates.filter((it) => it !== null),
    colour: colourOf(i),
  }));
  const marks = [
    agents.map(({ path, estimates, colour }) => [
      Plot.line(path, { ...at, stroke: colour, strokeWidth: 1.1, strokeDasharray: '1 3' }),
      Plot.line(thinned(estimates, MOST_STEPS), {
        ...at,
        stroke: colour,
        strokeWidth: 1.2,
        strokeOpacity: faint ? 0.12 : 1,
      }),
      Plot.dot(path.slice(-1), { ...at, fill: colour, symbol: 'triangle', r: 4 }),
    ]),
    agents.map(({ estimates, colour }) =>
      Plot.dot(estimates.slice(-1), { ...at, fill: colour, r: 4 }),
    ),
    view.target && Plot.dot([view.target], { ...at, symbol: 'star', r: 8, strokeWidth: 1.2 }),
    border(),
  ];
  const legend: LegendEntry[] = [
    { text: 'camera path', line: 'dotted', symbol: 'triangle' },
    { text: `estimate: ${runName(run)}`, line: 'solid', symbol: 'circle' },
  ];
  if (view.target) legend.push({ text: 'target', symbol: 'star', hollow: true });
  if (agents.length <= COLOURS.length) {
    legend.push(
      ...agents.map(({ name, colour }) => ({
        text: `agent ${name}`,
        colour,
        line: 'solid' as const,
      })),
    );
  }
  const x = axis('x', canvas.width, { domain: xDomain });
  return draw(canvas, { x, y: axis('y', canvas.height, { domain: yDomain }), marks }, legend);
}
