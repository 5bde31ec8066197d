/** Numbers and users' text, as people read them. */
import { plain } from '../core/text.js';

/** What a table shows where a value does not apply. */
export const ABSENT = '–';

/** Null for 0, which has no level in dB. */
export function decibels(value: number | null | undefined): number | null {
  return value != null && value > 0 ? 10 * Math.log10(value) : null;
}

export function formatDb(value: number): string {
  return decibels(value)?.toFixed(1).replace('-0.0', '0.0') ?? '-∞';
}

/** Keeps every digit before the point up to a million, and `digits` in all otherwise. */
export function formatNumber(value: number, digits = 3): string {
  if (value === 0) return '0';
  if (!Number.isFinite(value)) return String(value).replace('Infinity', '∞');
  const size = Math.abs(value);
  if (size >= 1e6 || size < 1e-4) {
    return value.toExponential(digits - 1).replace(/(\.?0*)e\+?/, 'e');
  }
  return size >= 10 ** digits ? formatCount(value) : String(Number(value.toPrecision(digits)));
}

const COUNTS = new Intl.NumberFormat('en-US');

export const formatCount = (count: number) => COUNTS.format(Math.round(count));

export const formatBytes = (bytes: number) => bytesText(bytes, 3);

export function bytesText(bytes: number, digits: number): string {
  const units = ['B', 'kB', 'MB', 'GB', 'TB', 'PB'];
  const rounded = Number(bytes.toPrecision(digits));
  const step = rounded < 1 ? 0 : Math.min(units.length - 1, Math.floor(Math.log10(rounded) / 3));
  return `${formatNumber(rounded / 1000 ** step, digits)} ${units[step]}`;
}

const WIDE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}]/gu;

/** In terminal columns. */
export function widthOf(text: string): number {
  return [...text.replace(/[\p{Mn}\p{Cf}]/gu, '').replace(WIDE, '..')].length;
}

/** Cuts from the middle, because similar labels tend to differ at the end. */
export function shorten(text: string, most: number): string {
  const clean = plain(text);
  if (widthOf(clean) <= most) return clean;
  const letters = [...clean];
  for (let keep = most - 1; keep > 1; keep--) {
    const tail = Math.floor(keep / 2);
    const cut = [...letters.slice(0, keep - tail), '…', ...letters.slice(-tail)].join('');
    if (widthOf(cut) <= most) return cut;
  }
  return '…';
}

/** A value from an experiment file, such as `0.01` or `uniform minMs=1 maxMs=5`. */
export function formatValue(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(formatValue).join(', ')}]`;
  if (typeof value !== 'object' || value === null) return String(value);
  // A matrix of weights is known by its file.
  if ('entries' in value && 'source' in value) return String(value.source);
  return Object.entries(value)
    .map(([key, inner]) => (key === 'kind' ? '' : `${key}=`) + formatValue(inner))
    .join(' ');
}

/** The least and the greatest. Unlike `Math.min(...values)`, it takes any number of them. */
export function extent(values: Iterable<number>): [number, number] {
  let [least, greatest] = [Infinity, -Infinity];
  for (const value of values) {
    if (value < least) least = value;
    if (value > greatest) greatest = value;
  }
  return [least, greatest];
}

/** `2 to 5.85`, or one number where they all read alike. */
export const formatRange = (values: number[]) =>
  [...new Set(extent(values).map((value) => formatNumber(value)))].join(' to ');

/** At most `most` items, evenly spaced, with the first and the last. */
export function thinned<T>(items: readonly T[], most: number): T[] {
  if (items.length <= most) return [...items];
  const stride = (items.length - 1) / (most - 1);
  return Array.from({ length: most }, (_, i) => items[Math.round(i * stride)]);
}

export function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** Never 0% for a share that is not 0, nor 100% for one under 1. */
export function percentage(share: number): string {
  const whole = Math.round(100 * share);
  if (whole === 0 && share > 0) return '<1%';
  return whole === 100 && share < 1 ? '>99%' : `${whole}%`;
}
