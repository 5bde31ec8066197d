/** The unit of a delay file's times. */
import { InputError } from '../core/errors.js';
import { quoted } from './graphs/listing.js';

export type Unit = 's' | 'ms' | 'us' | 'ns';

const SPELLINGS: [Unit, RegExp][] = [
  ['ms', /^(ms|msecs?|millis|milliseconds?)$/],
  ['us', /^([uµμ]s|[uµμ]secs?|micros|microseconds?)$/],
  ['ns', /^(ns|nsecs?|nanos|nanoseconds?)$/],
  ['s', /^(s|secs?|seconds?)$/],
];
/** These are also a country, a province, a plural and more. */
const AMBIGUOUS = /^(us|ns|s)$/;
const UNKNOWN = /^(minutes?|mins|hours?|ps|picoseconds?)$/;
const OF_TIME =
  'delay|latency|rtt|owd|ping|time|lag|duration|avg|average|mean|median|min|max|p\\d+|value';

export const wordsOf = (name: string) =>
  name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .replace(new RegExp(`\\b(${OF_TIME})([mun]s)\\b`), '$1 $2')
    .split(/[^\p{L}\d]+/u)
    .filter(Boolean);

export const unitCalled = (word: string) =>
  SPELLINGS.find(([, pattern]) => pattern.test(word))?.[0];

export const inMilliseconds = (value: number, unit: Unit) =>
  unit === 's' ? value * 1000 : value / { ms: 1, us: 1e3, ns: 1e6 }[unit];

/** The unit that a column's name or a remark gives, if any. Refuses one that only might give it. */
export function unitIn(text: string, shown: string): Unit | undefined {
  const words = wordsOf(text);
  const isTime = (word = '') => new RegExp(`^(${OF_TIME})s?$`).test(word);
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
