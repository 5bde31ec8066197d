/** A first row with numbers in it may still name the columns. */
import type { CutRow } from '../tables/delimited.js';
import { headerDoubt } from './header.js';
import { isMissing, isNumeric, valueOf } from '../tables/numbers.js';

/** With fewer rows below it than this, any first row could stand out by chance. */
const FEWEST_BELOW = 3;

/** Whether three or more numbers go up or down in equal steps, as wavelengths do. */
const isSeries = (values: number[]) =>
  values.length > 2 &&
  values.every(
    (x, i) => i < 2 || Math.abs(x - 2 * values[i - 1] + values[i - 2]) <= 1e-9 * Math.abs(x),
  );
const areYears = (values: number[]) =>
  values.every((x, i) => Number.isInteger(x) && x > (values[i - 1] ?? 1800) && x < 2200);
/** As pandas numbers the columns of frames that were put side by side. */
const countsAgain = (values: number[]) =>
  values[1] === 1 && values.every((x, i) => x === 0 || x === values[i - 1] + 1);

/** Whether a word of the first row is the only one in its column that never comes again. */
function hasLoneWord(top: string[], below: string[][]): boolean {
  return top.some((cell, i) => {
    if (isNumeric(cell) || isMissing(cell)) return false;
    const values = new Set(below.map((cells) => cells[i]));
    return !values.has(cell) && values.size <= below.length / 2;
  });
}

/** Whether the first row's numbers could be names, and it is unlike the rest. */
export function couldBeHeader([top, ...below]: string[][]): boolean {
  const places = [...top.keys()].filter((i) => isNumeric(top[i]));
  const valuesOf = (cells: string[]) => places.map((i) => valueOf(cells[i] ?? '') ?? NaN);
  const [own, others] = [valuesOf(top), below.slice(0, 50).map(valuesOf)];
  const differ = new Set(own).size === own.length;
  const whole = own.every(Number.isInteger);
  if (own.length === 0 || !(differ || countsAgain(own))) return false;
  if (whole && hasLoneWord(top, below)) return true;
  if (own.length < 2) return false;
  const columns = own.map((_, i) => others.map((values) => values[i]).filter(Number.isFinite));
  const isFar = (x: number, i: number) => {
    const [least, most] = [Math.min(...columns[i]), Math.max(...columns[i])];
    return Math.max(least - x, x - most) > 3 * (most - least) || columns[i].length === 0;
  };
  const fractional = columns.filter((values) => !values.some(Number.isInteger)).length;
  const alone = (holds: (values: number[]) => boolean) => holds(own) && !others.every(holds);
  return (
    own.every((x, i) => x === i) ||
    alone(isSeries) ||
    alone(areYears) ||
    (others.length >= FEWEST_BELOW && (own.every(isFar) || (whole && fractional > own.length / 2)))
  );
}

export function checkFirstRow(rows: CutRow[], width: number, shown: string): void {
  if (rows.length > 0 && couldBeHeader(rows.map(({ cells }) => cells.slice(0, width))))
    throw headerDoubt(shown, rows[0].line, 'has numbers that could name the columns');
}
