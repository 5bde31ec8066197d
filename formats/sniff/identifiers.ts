/** Spots columns that identify a row rather than measure anything. */
import type { Suspicion } from '../../core/data/table-types.js';
import { isNumeric, valueOf } from '../tables/numbers.js';

const COUNTER =
  /^(#|no|nr|idx|index|key|row|row ?(no|num|number|names?)|serial|level 0|unnamed 0)$/;
const ID = /^(ids?|uid|uuid|guid|identifier)$/;
/** These may as well name a group of rows, or a measure such as a pipe's inner diameter. */
const PERHAPS_ID = /^(agent|node|station|sensor|device|subject|user|patient)$|. (id|uuid)$|^id ./;
const STAMP = /^(unix ?time|utc|date ?(time)?|time ?stamp|(created|updated) at|time utc)$/;
/** These may as well be a duration, or something else that was measured. */
const TIME = /^(ts|time|epoch|time (s|ms))$|(^| )(date|time ?stamp)( |$)/;

const MONTH =
  '(jan(uary?)?|feb(ruary?)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|(sep|sept|nov|dec)(ember)?|oct(ober)?)\\.?';
const DATES = [
  /^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?|\d\d?:\d\d)\b|^\d{4}-\d\d-\d\dT/,
  /^(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(\d\d){0,3}$/,
  // Months, quarters and weeks.
  /^(1[6-9]|2\d)\d\d([-/M](0?[1-9]|1[0-2])|[- ]?(Q[1-4]|W[0-5]\d))$|^((0?[1-9]|1[0-2])[-/]|Q[1-4][- /])(1[6-9]|2\d)\d\d$/,
  new RegExp(
    `^(\\d\\d?\\.?[- ])?${MONTH}[- /](\\d\\d?, )?\\d\\d(\\d\\d)?\\b|^\\d\\d(\\d\\d)?[- ]${MONTH}$`,
    'i',
  ),
];

/** A clock time, but also a dilution or a lap time. */
const mayBeRatio = (cell: string) => /^\d:\d+$/.test(cell);
export const isDate = (cell: string) => DATES.some((pattern) => pattern.test(cell));

/** Seconds, or thousandths, millionths or billionths of one, from 1995 to 2049. */
const isEpoch = (value: number) =>
  [1, 1e3, 1e6, 1e9].some((unit) => value >= 8e8 * unit && value < 2.5e9 * unit);

/** Days as a spreadsheet counts them, from 1970 to 2049. */
const isSerial = (value: number) => value >= 25_569 && value < 54_789;

/** Whether the cells tell their rows apart, and could measure nothing. Numbers must count, unless they `mayScatter`. */
function identifyRows(cells: string[], mayScatter = true): boolean {
  const values = cells.flatMap((cell) => valueOf(cell) ?? []);
  const distinct = new Set(cells).size === cells.length;
  if (values.length < cells.length / 2) return distinct;
  if (!values.every(Number.isInteger)) return false;
  // Files that were joined count again from the start, and a filter leaves gaps.
  const counted = values.filter((value, i) => i === 0 || value === values[i - 1] + 1).length;
  const dense = Math.max(...values) - Math.min(...values) < 2 * values.length;
  if (counted > 0.75 * values.length) return true;
  return mayScatter && distinct && (dense || Math.min(...values) >= 1000);
}

/**
 * What a column is instead of a feature. Its name alone never makes that `sure`: its `cells` must bear it out.
 * The name is undefined for a first column that the header leaves unnamed, as pandas and R do their rows' names.
 */
export function identifierIn(
  name: string | undefined,
  cells: string[],
): { as: Suspicion; sure: boolean } | undefined {
  const words = (name ?? '')
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}#]+/gu, ' ')
    .trim();
  const timed = STAMP.test(words) || TIME.test(words);
  if (cells.length > 0 && cells.every(isDate))
    return { as: 'a timestamp', sure: timed || !cells.every(mayBeRatio) };
  const isDistinct = () => new Set(cells).size === cells.length;
  if (name === undefined) {
    const isIndex = isDistinct() && cells.every((cell) => /^\d+$/.test(cell));
    return { as: 'a row counter', sure: isIndex || identifyRows(cells) };
  }
  if (timed) {
    // Words such as Lunch and Dinner are a category.
    if (cells.length > 0 && !cells.some((cell) => /\d/.test(cell))) return undefined;
    const values = cells.map((cell) => valueOf(cell) ?? NaN);
    const rises = values.every((value, i) => i === 0 || value >= values[i - 1]);
    const isClock =
      values.every(isSerial) || (rises && (values.length === 1 || values[0] < values.at(-1)!));
    const written = cells.every((cell) => /\d\D+\d+\D+\d/.test(cell) && !isNumeric(cell));
    return {
      as: 'a timestamp',
      sure: values.every(isEpoch) || written || (STAMP.test(words) && isClock),
    };
  }
  if (COUNTER.test(words)) return { as: 'a row counter', sure: identifyRows(cells) };
  if (ID.test(words)) {
    const many = cells.length >= FEWEST_FOR_A_HUNCH && isDistinct();
    const whole = cells.every((cell) => /^\d+$/.test(cell));
    return { as: 'an ID', sure: (many && whole) || identifyRows(cells) };
  }
  if (!PERHAPS_ID.test(words)) return undefined;
  // A sensor's readings, or a few diameters, are often whole numbers that all differ.
  const mayScatter = words.includes(' ') && cells.length >= FEWEST_FOR_A_HUNCH;
  return { as: 'an ID', sure: cells.length > 2 && identifyRows(cells, mayScatter) };
}

/** With fewer rows than this, any pattern could be chance. */
const FEWEST_TO_JUDGE = 5;
const FEWEST_FOR_A_HUNCH = 20;

/** What a column's first values could be instead of a feature. IDs are looked for only in the `leading` column. */
function suspectValues(values: number[], leading: boolean): Suspicion | undefined {
  const n = values.length;
  if (n < FEWEST_TO_JUDGE) return undefined;
  const steps = values.slice(1).map((value, i) => value - values[i]);
  const least = values.reduce((a, b) => Math.min(a, b));
  const most = values.reduce((a, b) => Math.max(a, b));
  if (isEpoch(least) && most < 1.5 * least && steps.every((step) => step >= 0)) {
    return 'a timestamp';
  }
  if (!values.every(Number.isInteger)) return undefined;
  const distinct = new Set(values).size;
  const counts = (least === 0 || least === 1) && distinct === n && most - least === n - 1;
  if (counts && (n >= FEWEST_FOR_A_HUNCH || steps.every((step) => step === 1)))
    return 'a row counter';
  if (!leading || n < FEWEST_FOR_A_HUNCH) return undefined;
  const large = values.filter((value) => value >= 10_000).length;
  return distinct >= 0.9 * n && least >= 0 && large >= 0.8 * n ? 'an ID' : undefined;
}

/** Values alone raise only a doubt, but in a file with no header "ID, target, features" settles it. */
export function identifierByValues(values: number[], place: number, targetIsSecond: boolean) {
  const as = suspectValues(values, place === 0);
  return as && { as, sure: place === 0 && targetIsSecond };
}
