/** Where an axis has its ticks, and how they read, in SVG, PDF and pgfplots alike. */
import { bytesText } from '../format.js';
import type { XAxis } from '../x-axes.js';

export type Range = [number, number];

export interface Axis {
  label: string;
  log: boolean;
  domain: Range;
  /** Where the values are names: those at 0, 1, 2 and so on. */
  names?: string[];
  ticks?: number[];
  /** Its values are whole numbers of these. */
  counts?: Exclude<XAxis, 'seconds'>;
}

const within = (ticks: number[], [low, high]: Range) =>
  ticks.filter((tick) => tick >= low && tick <= high);

const wholeNumbers = (from: number, to: number) =>
  Array.from({ length: Math.ceil(to) - Math.floor(from) + 1 }, (_, i) => Math.floor(from) + i);

/** About `count` multiples of a step, which is 1, 2 or 5 times a power of ten. */
function roundTicks([low, high]: Range, count: number, leastStep = 0): number[] {
  const rough = Math.max(leastStep, high / count - low / count);
  if (!(rough > 0 && rough < Infinity)) return [];
  const power = Math.floor(Math.log10(rough));
  const digit = [1, 2, 5].find((it) => rough < 1.5 * it * 10 ** power) ?? 10;
  const step = digit * 10 ** power;
  const ticks = wholeNumbers(low / step, high / step).map((i) => Number(`${i * digit}e${power}`));
  const inside = within(ticks, [low, high]);
  // One tick gives no scale, and asking for four always finds two.
  return inside.length < 2 && count < 4 ? roundTicks([low, high], 4, leastStep) : inside;
}

/** Round digits in each decade. A narrow axis has too few of those, and a wide one too many. */
function logTicks(domain: Range, count: number, most: number): number[] {
  const [first, last] = domain.map(Math.log10);
  const at = (decades: number[], digits: number[]) =>
    within(
      decades.flatMap((decade) => digits.map((digit) => Number(`${digit}e${decade}`))),
      domain,
    );
  const readable = [[1, 2, 5], [1], [1, 3]]
    .map((digits) => at(wholeNumbers(first, last), digits))
    .find(({ length }) => length >= 3 && length <= most);
  if (readable) return readable;
  return last - first < 2
    ? roundTicks(domain, count)
    : at(roundTicks([first, last], count + 1, 1), [1]);
}

/** Short enough for the margin. */
export function tickText(value: number, digits = 6): string {
  const size = Math.abs(value);
  const extreme = size >= 1e5 || (size > 0 && size < 1e-3);
  const rounded = Number(value.toPrecision(digits));
  const text = extreme ? rounded.toExponential().replace('+', '') : String(rounded);
  return text.replace(/^-/, '−');
}

/** Round values have few digits, so all are written, and no two ticks read alike. */
const EVERY_DIGIT = 15;
export const roundTickText = (value: number) => tickText(value, EVERY_DIGIT);

/** About `count` ticks, unless the axis has its own. */
export function ticksOf({ log, domain, ticks, counts }: Axis, count: number) {
  if (ticks) return { places: ticks, text: (value: number) => tickText(value) };
  // Labels of bytes are too long to stand as close as others.
  const most = count + (counts === 'bytes' ? 1 : 3);
  const round = log ? logTicks(domain, count, most) : roundTicks(domain, count, counts ? 1 : 0);
  return {
    places: counts ? round.filter(Number.isInteger) : round,
    text: counts === 'bytes' ? (value: number) => bytesText(value, EVERY_DIGIT) : roundTickText,
  };
}
