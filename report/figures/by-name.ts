/** Figures with a place on the x axis for each link or agent. */
import * as Plot from '@observablehq/plot';
import type { RunResult } from '../../core/result.js';
import { shorten, thinned } from '../format.js';
import type { MeasuredLink } from '../result-tables.js';
import { axis, border, draw, MARGINS, padded, type Canvas, type Drawing } from './frame.js';
import { textWidth, type LegendEntry } from './legend.js';
import type { Series } from './series.js';
import { COLOURS } from './style.js';

export const MOST_PLACES = 400;
export const MOST_NAMES = 26;
/** The pixels across that an upright name needs. */
const UPRIGHT = 14;

/** The places that have room for a name, taken in the order given. */
function namedPlaces({ width }: Canvas, order: number[]): number[] {
  const apart = (UPRIGHT * order.length) / (width - MARGINS.marginLeft - MARGINS.marginRight);
  const places: number[] = [];
  for (const i of order) if (places.every((it) => Math.abs(it - i) >= apart)) places.push(i);
  return places.sort((a, b) => a - b);
}

/** An x axis with the names at 0, 1, 2, …: a word to a line, or upright where they would collide. */
export function namedAxis(
  canvas: Canvas,
  label: string,
  names: string[],
  order = [...names.keys()],
): Plot.PlotOptions {
  const texts = names.map((name) => shorten(name, 32));
  const words = texts.map((text) => text.split(' '));
  const widest = (all: string[]) => 1.1 * Math.max(0, ...all.map(textWidth));
  const upright = (widest(words.flat()) + 6) * texts.length > canvas.width - 100;
  const lines = Math.max(1, ...words.map(({ length }) => length));
  const extra = Math.ceil(upright ? widest(texts) : 13 * (lines - 1));
  const x = axis(label, canvas.width, {
    domain: [-0.5, names.length - 0.5],
    ticks: upright ? namedPlaces(canvas, order) : [...texts.keys()],
    tickFormat: (i) => (upright ? texts[i] : words[i].join('\n')),
    tickRotate: upright ? -90 : 0,
    grid: false,
  });
  return { x, height: canvas.height + extra, marginBottom: MARGINS.marginBottom + extra };
}

/** `directions` are in the order of the delay asked. */
export function delaysFigure(canvas: Canvas, directions: MeasuredLink[]): Drawing {
  const links = thinned(directions, MOST_PLACES);
  const asked = links.map(({ askedMs }, i) => [i, askedMs]);
  const measured = links.map(({ measuredMs }, i) => [i, measuredMs]);
  const usual = links[Math.floor(links.length / 2)].askedMs;
  const oddness = (i: number) => Math.abs(links[i].measuredMs - usual);
  const oddFirst = [...links.keys()].sort((a, b) => oddness(b) - oddness(a));
  const steps = asked.flatMap(([i, ms]) => [-0.5, 0.5].map((side) => [i + side, ms]));
  const [, top] = padded([0, ...[...asked, ...measured].map(([, ms]) => ms)], 0.1);
  const names = links.map(({ from, to }) => `${from}→${to}`);
  const marks = [
    Plot.line(steps, { strokeWidth: 1.1 }),
    Plot.dot(measured, { fill: COLOURS[1], r: links.length > 60 ? 1.8 : 3.5 }),
    border(),
  ];
  const y = axis('Mean delay, one way (ms)', canvas.height, { domain: [0, top] });
  const across = namedAxis(canvas, 'Link, by the delay asked', names, oddFirst);
  return draw(canvas, { ...across, y, marks }, [
    { text: 'asked', line: 'solid' },
    { text: 'measured', colour: COLOURS[1], symbol: 'circle' },
  ]);
}

/** `valuesOf` gives a run's value for each agent, by name. */
export function byAgentFigure(
  canvas: Canvas,
  series: Series[],
  label: string,
  valuesOf: (run: RunResult) => Map<string, number | undefined>,
): Drawing {
  const all = new Set(series.flatMap(({ run }) => run.agents.map(({ name }) => name)));
  const names = thinned([...all], Math.min(MOST_PLACES, Math.floor(4000 / series.length)));
  const traces = series.map((each, s) => {
    const own = valuesOf(each.run);
    const shift = 0.6 * ((s + 0.5) / series.length - 0.5);
    return { ...each, points: names.map((name, i) => [i + shift, own.get(name) ?? NaN]) };
  });
  const values = traces.flatMap(({ points }) => points.map(([, value]) => value));
  const r = names.length * series.length > 150 ? 1.8 : 3.5;
  const marks = [
    Plot.ruleY([0], { strokeOpacity: 0.4 }),
    traces.map(({ points, colour, symbol }) => Plot.dot(points, { fill: colour, symbol, r })),
    border(),
  ];
  const legend = series.flatMap(({ legend: text, colour, symbol }): LegendEntry[] =>
    text === undefined ? [] : [{ text, colour, symbol: symbol ?? 'circle' }],
  );
  const y = axis(label, 1.4 * canvas.height, { domain: padded([0, ...values], 0.06) });
  return draw(canvas, { ...namedAxis(canvas, 'Agent', names), y, marks }, legend);
}

const regretsOf = ({ agents }: RunResult) =>
  new Map(agents.map(({ name, regret }) => [name, regret]));

export const localRegretFigure = (canvas: Canvas, series: Series[]) =>
  byAgentFigure(canvas, series, 'Local regret', regretsOf);
