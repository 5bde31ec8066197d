/** Spots columns that identify a row rather than measure anything. */
import type { Suspicion } from '../../core/data/table-types.js';
import { valueOf } from '../tables/numbers.js';

const COUNTER = /^(#|no|nr|idx|index|key|row|row ?(no|num|number|names?)|serial)$/;
const ID =
  /^(ids?|uid|uuid|guid|identifier|level 0|unnamed 0|agent|node|station|sensor|device|subject|user|patient)$|. (id|uuid)$|^id ./;
/** These are also a gas, a musical key and a measure such as a price index. */
const PERHAPS_COUNTER = /^(no|index|key)$/;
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
export const mayBeRatio = (cell: string) => /^\d:\d+$/.test(cell);
export const isDate = (cell: string) => DATES.some((pattern) => pattern.test(cell));

/** Seconds, or thousandths, millionths or billionths of one, from 1995 to 2049. */
const isEpoch = (value: number) =>
  [1, 1e3, 1e6, 1e9].some((unit) => value >= 8e8 * unit && value < 2.5e9 * unit);

/** What a column's name says that it is, and whether its first `cells` bear that out. */
export function suspectName(
  name: string,
  cells: string[],
): { as: Suspicion; sure: boolean } | undefined {
  const words = name
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}#]+/gu, ' ')
    .trim();
  const numbers = () => cells.flatMap((cell) => valueOf(cell) ?? []);
  if (STAMP.test(words)) return { as: 'a timestamp', sure: true };
  if (TIME.test(words))
    return { as: 'a timestamp', sure: cells.every(isDate) || numbers().every(isEpoch) };
  if (ID.test(words)) return { as: 'an ID', sure: numbers().every(Number.isInteger) };
  if (!COUNTER.test(words)) return undefined;
  const values = numbers();
  // Files that were joined count again from the start.
  const counted = values.filter((value, i) => i === 0 || value === values[i - 1] + 1).length;
  const distinct = new Set(cells).size === cells.length;
  const dense = values.every((value) => value >= 0 && value <= values.length);
  const counts =
    (values.length > 1 && counted > 0.75 * cells.length) ||
    (distinct && (dense || !PERHAPS_COUNTER.test(words)));
  return { as: 'a row counter', sure: values.every(Number.isInteger) && counts };
}

/** With fewer rows than this, any pattern could be chance. */
export const FEWEST_TO_JUDGE = 5;
const FEWEST_FOR_A_HUNCH = 20;

/** What a column's first values could be instead of a feature. IDs are looked for only in the `leading` column. */
export function suspectValues(values: number[], leading: boolean): Suspicion | undefined {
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
