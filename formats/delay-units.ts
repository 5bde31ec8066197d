/** The unit of a delay file's times. */
import { InputError } from '../core/errors.js';
import { quoted } from './graphs/listing.js';

export type Unit = 's' | 'ms' | 'us' | 'ns';

const SPELLINGS: [Unit, RegExp][] = [
  ['ms', /^(ms|msecs?|milli(s|secs?|seconds?)?)$/],
  ['us', /^([uµμ]s|[uµμ]secs?|micro(s|secs?|seconds?)?)$/],
  ['ns', /^(ns|nsecs?|nano(s|secs?|seconds?)?)$/],
  ['s', /^(s|secs?|seconds?)$/],
];
/** These are also a country, a province, a plural and more. */
const AMBIGUOUS = /^(us|ns|s|micro|nano)$/;
const UNKNOWN = /^(minutes?|mins|hours?|ps|picoseconds?)$/;
const OF_TIME =
  'delay|latency|rtt|owd|ping|time|lag|duration|avg|average|mean|median|min|max|p\\d+|value';

const TIME_WORD = new RegExp(`^(${OF_TIME})s?$`);
export const isTime = (word = '') => TIME_WORD.test(word);

export const wordsOf = (name: string) =>
  name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .replace(new RegExp(`\\b(${OF_TIME})([munµμ]s(?:ecs?)?)(?!\\p{L})`, 'u'), '$1 $2')
    .split(/[^\p{L}\d]+/u)
    .filter(Boolean);

export const unitCalled = (word: string) =>
  SPELLINGS.find(([, pattern]) => pattern.test(word))?.[0];

export const inMilliseconds = (value: number, unit: Unit) =>
  unit === 's' ? value * 1000 : value / { ms: 1, us: 1e3, ns: 1e6 }[unit];

/** The unit that a column's name or a remark gives, if any. Refuses one that only might give it. */
export function unitIn(text: string, shown: string): Unit | undefined {
  const words = wordsOf(text);
  const found = words.flatMap((word, i) => {
    const unit = unitCalled(word);
    if (!unit) return UNKNOWN.test(word) ? [undefined] : [];
    const before = words[words[i - 1] === 'in' ? i - 2 : i - 1];
    const sure = !AMBIGUOUS.test(word) || (i === words.length - 1 && (i === 0 || isTime(before)));
    return [{ unit, sure }];
  });
  const sure = new Set(found.filter((it) => it?.sure).map((it) => it!.unit));
  if (found.length === 0 || (sure.size === 1 && !found.includes(undefined))) return [...sure][0];
  throw new InputError(
    `${quoted(text)} in ${shown} may or may not give the unit of its times. Set it to s, ms, us or ns.`,
    'network.delay.unit',
  );
}

/** Titles and comments are free text, so one that names a unit other than the default is asked about. */
export function checkRemarks(remarks: string[], shown: string): void {
  for (const remark of remarks) {
    const words = wordsOf(remark.slice(0, 500).replace(/[([](\p{L}+)[)\]]/gu, ' in $1 '));
    const names = (word: string, i: number) => {
      const before = words[i - 1] ?? 'in';
      // "Every 10 seconds" is no unit of the times.
      if ((unitCalled(word) ?? 'ms') === 'ms' || /^(\d+|every|per)$/.test(before)) return false;
      return !/^(us|s|second)$/.test(word) || /^(in|units?|are)$/.test(before) || isTime(before);
    };
    if (!words.some(names)) continue;
    throw new InputError(
      `${quoted(remark)} in ${shown} may give the unit of its times. Set it to s, ms, us or ns.`,
      'network.delay.unit',
    );
  }
}
