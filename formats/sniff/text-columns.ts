/** Tells a column of names from one of numbers that are written with something more. */
import { isDate } from './identifiers.js';
import { isNumeric, truthOf } from '../tables/numbers.js';

/** Such as "12 kg", "50 m2" or "$5", but not "1st" or "18-25". */
const QUANTITY =
  /^([<>~$€£¥]|USD|EUR|GBP|CHF|JPY)?\s?[-+−]?\d[\d.,]*(?!\d|(st|nd|rd|th)$)\s?(\D{0,6}|\p{L}\S{0,11})$/u;

/** Whether a column's `present` cells are names. Undefined where they could be damaged numbers. */
export function holdsNames(present: string[]): boolean | undefined {
  const words = present.filter((cell) => !isNumeric(cell) && truthOf(cell) === undefined);
  if (words.length <= present.length / 2 || words.every(isDate)) return false;
  const measured =
    words.filter((cell) => cell.length < 60 && QUANTITY.test(cell)).length > words.length / 2;
  return words.length === present.length && !measured ? true : undefined;
}
