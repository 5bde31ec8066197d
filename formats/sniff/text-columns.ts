/** Tells a column of names from one of numbers, and both from one that could be either. */
import { listed } from '../../core/text.js';
import { TABLE_LIMITS } from '../tables/limits.js';
import { quoted, roughKey } from '../tables/names.js';
import { isNumeric, truthOf } from '../tables/numbers.js';
import { isDate } from './identifiers.js';
import type { Verdict } from './question.js';
import { isUnit } from './units.js';

/** Such as "12 kg", "50 m2" or "$5", but not "1st" or "18-25". */
const QUANTITY =
  /^([<>~$€£¥]|USD|EUR|GBP|CHF|JPY)?\s?[-+−]?\d[\d.,]*(?!\d|(st|nd|rd|th)$)\s?(\D{0,6}|\p{L}\S{0,11})$/u;
/** Codes and small counts have no more values than this. */
const FEW_VALUES = 12;

/** Its value is not quoted, since it may be a person's name. */
export const LONE_VALUE: Verdict = {
  why: 'may be a category, or private: a value that only one row has would leave its node as the name of a column',
  use: 'categories',
  field: 'features',
};

export const TOO_MANY_VALUES: Verdict = {
  why: `holds more than ${TABLE_LIMITS.categoryValues} different names, which is the limit for a category`,
  field: 'features',
};

export const numberAmongNames = (cell: string): Verdict => ({
  why: `holds names, and later the number ${quoted(cell)}`,
  use: 'categories',
  field: 'categories',
});

export const filledLater = (cell: string): Verdict => ({
  why: 'is empty in its first rows, but not in all',
  use: isNumeric(cell) ? 'numeric' : 'categories',
  field: 'features',
});

export const wordAmongCodes = (word: string): Verdict => ({
  why: `has a few numbers and the word ${quoted(word)}, which may be one more value (data.missingValues lists those that mark a missing cell)`,
  use: 'categories',
  field: 'categories',
});

export const hasFewValues = (cells: string[]) =>
  new Set(cells).size <= Math.min(FEW_VALUES, cells.length / 2);

/** Those that only one row has. A slip such as "North" for "north" is none, and is asked about as a slip. */
export function loneValues(counts: Iterable<[value: string, rows: number]>): string[] {
  const alike = new Map<string, number>();
  for (const [value, rows] of counts)
    alike.set(roughKey(value), (alike.get(roughKey(value)) ?? 0) + rows);
  return [...alike].flatMap(([key, rows]) => (rows === 1 ? key : []));
}

/** Quantities share their units, and in "1. Low" and "2. High" each number has words of its own. */
function areQuantities(words: string[]): boolean {
  const quantities = words.filter((cell) => cell.length < 60 && QUANTITY.test(cell));
  const values = [...new Set(words)];
  const rests = values.map((cell) => cell.replace(/^[\d.,]*[\s).:=_-]*/, ''));
  const numbered =
    values.length > 1 &&
    new Set(rests).size === values.length &&
    rests.every((rest) => /^\p{L}\D*$/u.test(rest)) &&
    !rests.every(isUnit);
  return quantities.length > words.length / 2 && !numbered;
}

/** `present` are a column's cells that are not missing, and `whole` says that the file has no others. */
export function kindOf(present: string[], whole: boolean): 'numbers' | 'names' | Verdict {
  const counts = new Map<string, number>();
  const words = present.filter((cell) => !isNumeric(cell) && truthOf(cell) === undefined);
  for (const word of words) counts.set(word.normalize(), (counts.get(word.normalize()) ?? 0) + 1);
  if (words.every(isDate)) return 'numbers';
  // Slips and a logger's error codes are rare or few. Many words that differ, as ticket numbers do, are meant.
  const areMeant = counts.size > FEW_VALUES && words.length > present.length / 10;
  if (words.length <= present.length / 2 && !areMeant) {
    const repeated = [...counts].find(([, count]) => count > 1);
    return repeated && hasFewValues(present) ? wordAmongCodes(repeated[0]) : 'numbers';
  }
  const most = TABLE_LIMITS.categoryValues;
  if (words.length < present.length || areQuantities(words)) {
    const values = [...new Set(present)];
    const why = `holds ${listed(values.map(quoted), 4)}, which are neither plain numbers nor plainly names`;
    return { why, use: values.length > most ? undefined : 'categories', field: 'categories' };
  }
  if (counts.size > most) return TOO_MANY_VALUES;
  return whole && loneValues(counts).length > 0 ? LONE_VALUE : 'names';
}
