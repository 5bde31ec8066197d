/** A run's events on its curves: a line through the frame, and a label above it that hides no curve. */
import * as Plot from '@observablehq/plot';
import type { RunEvent, RunResult } from '../../core/result.js';
import { plain } from '../../core/text.js';
import { repeatsOf } from '../compared.js';
import { groupBy, shorten } from '../format.js';
import { xValues, type XAxis } from '../x-axes.js';
import { element, MARGINS, X_INSET, type Canvas } from './frame.js';
import { LEGEND_FONT_SIZE, textWidth } from './legend.js';
import type { Series } from './series.js';
import type { Axis } from './ticks.js';

const MOST_LABELS = 12;
const MOST_ROWS = 4;
const ROW = 19;
/** In pixels. Within it, the same event of two runs has one label. */
const NEAR = 8;

/** For white paper. A page's theme may replace them by their class. */
const INKS = { warn: '#8f5400', bad: '#c2222c', good: '#0a7350' };
const TONES: Partial<Record<RunEvent['kind'], keyof typeof INKS>> = {
  ...{ cut: 'bad', 'node-lost': 'bad', 'link-down': 'bad' },
  ...{ heal: 'good', resumed: 'good', 'link-up': 'good', 'new-life': 'good' },
};

export interface PlacedEvent extends Pick<RunEvent, 'kind' | 'detail'> {
  at: number;
  /** Its run's. */
  colour: string;
}

/** An event has its own time and iteration. On any other axis it stands at the last sample before it. */
function placesOf(run: RunResult, x: XAxis): number[] {
  const values = xValues(run, x);
  return run.events.map(({ iteration, seconds }) => {
    if (x === 'iterations') return iteration;
    if (x === 'seconds') return seconds;
    return values?.[run.iterations.findLastIndex((it) => it <= iteration)] ?? 0;
  });
}

export const eventsOf = (series: Series[], x: XAxis): PlacedEvent[] =>
  series.flatMap(({ run, colour }) =>
    repeatsOf(run).flatMap((seed) =>
      placesOf(seed, x).map((at, i) => ({ ...seed.events[i], at, colour })),
    ),
  );

export const eventLines = (events: PlacedEvent[]) =>
  Plot.ruleX(events, {
    ...{ x: 'at', stroke: ({ colour }) => colour, strokeWidth: 1.3, strokeDasharray: '1 3' },
    title: ({ detail }) => plain(detail),
  });

interface Label {
  text: string;
  tone: keyof typeof INKS;
  /** Of its event's line. */
  pixel: number;
  left: number;
  width: number;
  /** From the frame upward. */
  row: number;
}

/** Each takes the lowest row with room. The newest are served first, and each text once before any twice. */
export function labelsOf(events: PlacedEvent[], x: Axis, canvasWidth: number): Label[] {
  const range = [MARGINS.marginLeft + X_INSET, canvasWidth - MARGINS.marginRight];
  const scale = Plot.scale({ x: { type: x.log ? 'log' : 'linear', domain: x.domain, range } });
  const alike = [...groupBy(events.toReversed(), ({ detail }) => detail).values()];
  const queue = [...alike.map(([newest]) => newest), ...alike.flatMap((all) => all.slice(1))];
  const labels: Label[] = [];
  for (const { at, kind, detail } of queue) {
    const [text, pixel] = [shorten(detail.replace(/, and .*/, ''), 36), scale.apply(at)];
    if (labels.some((it) => it.text === text && Math.abs(it.pixel - pixel) < NEAR)) continue;
    const width = textWidth(text) + 10;
    const left = Math.min(Math.max(MARGINS.marginLeft, pixel - width / 2), canvasWidth - width - 1);
    const inTheWay = labels.filter(
      (it) => it.left < left + width + 3 && left < it.left + it.width + 3,
    );
    let row = 0;
    while (inTheWay.some((it) => it.row === row)) row++;
    if (row < MOST_ROWS)
      labels.push({ text, tone: TONES[kind] ?? 'warn', pixel, left, width, row });
    if (labels.length === MOST_LABELS) break;
  }
  return labels;
}

/** The pixels that they take above the frame. */
export const heightOf = (labels: Label[]) => ROW * Math.max(0, ...labels.map(({ row }) => row + 1));

/** `top` is the frame's. */
export function labelsMark({ document }: Canvas, labels: Label[], top: number): Plot.Markish {
  const yOf = ({ row }: Label) => top - 3 - ROW * (row + 1);
  const leaders = labels.map((it) =>
    element(document, 'path', {
      ...{ class: it.tone, stroke: INKS[it.tone] },
      d: `M${it.pixel.toFixed(1)},${yOf(it) + ROW - 2}V${top}`,
    }),
  );
  const boxes = labels.flatMap((it) => {
    const { text, tone, left, width } = it;
    const box = { x: left.toFixed(1), y: yOf(it), width: width.toFixed(1), height: ROW - 2, rx: 3 };
    const middle = { x: (left + width / 2).toFixed(1), y: yOf(it) + 12.5 };
    return [
      element(document, 'rect', { ...box, class: tone, fill: 'white', stroke: INKS[tone] }),
      element(document, 'text', { ...middle, class: tone, fill: INKS[tone] }, text),
    ];
  });
  const group = element(document, 'g', { class: 'marks', 'font-size': LEGEND_FONT_SIZE });
  group.append(...leaders, ...boxes);
  return labels.length > 0 ? () => group : null;
}
