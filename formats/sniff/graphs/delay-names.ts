/** What the names in a delay file say: whether its numbers are times, their unit, and if they are round trips. */
import { basename } from 'node:path';
import { InputError } from '../../../core/errors.js';
import type { DelayFile } from '../../../core/network/delay-schema.js';
import { quoted } from '../../graphs/listing.js';
import { lineFor } from '../sniffed.js';
import { wordsIn } from './cells.js';

export type Unit = NonNullable<DelayFile['unit']>;

const SPELLINGS: [Unit, RegExp][] = [
  ['ms', /^(ms|msecs?|milli(s|secs?|seconds?)?)$/],
  ['us', /^([uµμ]s|[uµμ]secs?|micro(s|secs?|seconds?)?)$/],
  ['ns', /^(ns|nsecs?|nano(s|secs?|seconds?)?)$/],
  ['s', /^(s|secs?|seconds?)$/],
];
/** These are also a country, a province, a plural and more. */
const AMBIGUOUS = /^(us|ns|s|micro|nano)$/;
const UNKNOWN = /^(minutes?|mins|hours?|ps|picoseconds?)$/;
const TIME = 'delay|latenc(?:y|ie)|rtt|owd|ping|time|lag|duration';
const STATISTIC = 'avg|average|mean|median|min|max|p\\d+|value';
const TIME_WORD = new RegExp(`^(${TIME}|${STATISTIC}|way|trip)s?$`);
const NEUTRAL = new RegExp(`^(${STATISTIC}|[vx]?\\d+)s?$`);
const JOINED_UNIT = new RegExp(`(${TIME}|${STATISTIC}|way|trip)([munµμ]s(?:ecs?)?)$`);
const SAYS_TIME = new RegExp(`\\b(${STATISTIC})?(${TIME})s?\\b|delay|latenc`);
const OTHER_QUANTITY =
  /\b(dist(ances?)?|km|miles|hops?|loss|jitter|std|stddev|mdev|throughput|bandwidth|[kmg]bps|costs?|timestamp)\b/;
const ROUND_TRIP = /rtt|round ?trip|two ?way|\b(avg)?ping(s|times?)?\b/;
const ONE_WAY = /one ?way|\bowd\b|\bhalf/;

export const wordsOf = (name: string) =>
  wordsIn(name).flatMap((word) => word.replace(JOINED_UNIT, '$1 $2').split(' '));
const spaced = (name: string) => wordsOf(name).join(' ');
const isTime = (word = '') => TIME_WORD.test(word);

export const unitCalled = (word: string) =>
  SPELLINGS.find(([, pattern]) => pattern.test(word))?.[0];
export const isUnitColumn = (name: string) =>
  /\bunits?$/.test(spaced(name)) && wordsOf(name).slice(0, -1).every(isTime);
export const isOtherQuantity = (name: string) => OTHER_QUANTITY.test(spaced(name));

export function tripKindIn(name: string): 'round' | 'one' | 'either' | undefined {
  const one = ONE_WAY.test(spaced(name)) || /\/ ?2\b/.test(name);
  if (ROUND_TRIP.test(spaced(name))) return one ? 'either' : 'round';
  return one ? 'one' : undefined;
}

/** The units that the words of a name are sure to give. */
const sureUnits = (words: string[]) =>
  words.flatMap((word, i) => {
    const before = words[words[i - 1] === 'in' ? i - 2 : i - 1];
    const sure = !AMBIGUOUS.test(word) || (i === words.length - 1 && (i === 0 || isTime(before)));
    return (sure && unitCalled(word)) || [];
  });

const saysTime = (name: string) =>
  SAYS_TIME.test(spaced(name)) ||
  tripKindIn(name) !== undefined ||
  sureUnits(wordsOf(name)).length > 0;

/** Whether a column's name is that of a time, or says nothing of what it holds, as `mean` and `V3` do. */
const isDelay = (name: string) =>
  !isOtherQuantity(name) && (saysTime(name) || wordsOf(name).every((word) => NEUTRAL.test(word)));

/** Whether free text names a unit other than the default. "Every 10 seconds" names none. */
const namesUnit = (remark: string) =>
  wordsOf(remark.replace(/[([](\p{L}+)[)\]]/gu, ' in $1 ')).some((word, i, words) => {
    const before = words[i - 1] ?? 'in';
    if ((unitCalled(word) ?? 'ms') === 'ms' || /^(\d+|every|per)$/.test(before)) return false;
    return !/^(us|s|second)$/.test(word) || /^(in|units?|are)$/.test(before) || isTime(before);
  });

/** The words that describe a file's numbers. */
export interface DelayLabels {
  /** The name of their column, or the matrix's corner. */
  heading: string;
  /** The names of all columns, if it is a long table. */
  header: string[];
  /** Its title and comments. */
  remarks: string[];
}

/** The unit of the times that give none of their own. */
export function sniffUnit({ heading, header, remarks }: DelayLabels, file: DelayFile): Unit {
  const ask = (name: string, doubt: string, column = '') =>
    new InputError(
      `${quoted(name)} in ${file.path} ${doubt} add to network.delay ${column}${lineFor('unit', 'ms')}`,
      'network.delay.unit',
    );
  const isColumn = header.length > 0;
  const noTime = 'is not the name of a delay. If its numbers are delays all the same,';
  if (isOtherQuantity(heading) && isColumn && !(file.unit && file.column))
    throw ask(heading, noTime, `${lineFor('column', heading)} and `);
  if (file.unit) return file.unit;
  if (isColumn ? !isDelay(heading) && !file.column : isOtherQuantity(heading))
    throw ask(heading, noTime);
  const other = [...remarks, basename(file.path)].find(
    (it) => isOtherQuantity(it) && !saysTime(it),
  );
  if (other && ![heading, ...remarks].some(saysTime)) throw ask(other, noTime);
  const words = wordsOf(heading);
  const units = new Set(sureUnits(words));
  const unknown = words.some((word) => UNKNOWN.test(word));
  if (units.size === 1 && !unknown) return [...units][0];
  const doubtful = unknown || words.some(unitCalled) ? heading : remarks.find(namesUnit);
  if (doubtful)
    throw ask(
      doubtful,
      'may or may not give the unit of its times. To say if it is s, ms, us or ns,',
    );
  return 'ms';
}

/** The heading decides. Other words only raise the question. */
export function sniffRoundTrip(
  { heading, header, remarks }: DelayLabels,
  { path }: DelayFile,
  notes: string[],
): boolean {
  const way = tripKindIn(heading);
  if (way === 'round')
    notes.push(`The times of ${quoted(heading)} are round trips, so each way takes half.`);
  if (way === 'round' || way === 'one') return way === 'round';
  // Any file of measurements may be called pings.csv.
  const hint = [heading, ...header, ...remarks, basename(path).replace(/ping/gi, '')].find(
    (name) => (tripKindIn(name) ?? 'one') !== 'one',
  );
  const advice = `add to network.delay ${lineFor('roundTrip', true)}`;
  if (hint) {
    const detail = `${quoted(hint)} suggests that ${path} holds round trips. If it does, ${advice}. If they are one way, add ${lineFor('roundTrip', false)}`;
    throw new InputError(detail, 'network.delay.roundTrip');
  }
  if (tripKindIn(basename(path)) === 'round')
    notes.push(`The times are taken as one way. For round trips, ${advice}`);
  return false;
}
