/** Tells a delimited file's title, header and units from its rows. */
import { InputError } from '../../core/errors.js';
import { listed } from '../../core/text.js';
import { finder } from '../tables/names.js';
import type { ReadSettings } from '../tables/settings.js';
import { isMissing, isNumeric } from '../tables/numbers.js';
import { headerAt, type CutRow } from '../tables/delimited.js';
import { lineFor } from './sniffed.js';
import { isBracketed, isUnit } from './units.js';

export interface Top {
  /** The place of the first row of data. */
  first: number;
  header?: CutRow;
}

const filled = (cells: string[]) => cells.filter((cell) => cell !== '').length;
/** pandas names columns 0, 1, 2, … */
const countsFromZero = (cells: string[]) =>
  cells.length > 1 && cells.every((cell, i) => cell === String(i));
const isFractional = (cell: string) => /[.,]\d*[1-9]/.test(cell);

export const headerDoubt = (shown: string, line: number, why: string) =>
  new InputError(
    `${shown}, line ${line} ${why}, so it could be a header or a row. Set header to true or false`,
    'data.header',
  );

/** Rows that are surely past any header. */
function bodyOf(rows: CutRow[]): CutRow[] {
  const half = rows.slice(Math.floor(rows.length / 2)).slice(0, 50);
  return half.slice(
    Math.max(
      0,
      half.findIndex(({ cells }) => cells.some(isNumeric)),
    ),
  );
}

export function numericColumns(rows: CutRow[], width: number): number[] {
  const body = bodyOf(rows);
  return Array.from({ length: width }, (_, i) => i).filter((i) => {
    const present = body.map(({ cells }) => cells[i] ?? '').filter((cell) => !isMissing(cell));
    return present.filter(isNumeric).length > present.length / 2;
  });
}

/** In a table of words alone, a header's words do not come again below it. */
function topOfWords(rows: CutRow[], top: CutRow, shown: string): Top {
  const at = rows.indexOf(top);
  const below = rows.slice(at + 1).filter(({ text }) => text !== top.text);
  const again = top.cells.filter((cell, i) => cell && below.some(({ cells }) => cells[i] === cell));
  if (again.length === 0) return { header: top, first: at + 1 };
  if (again.length > filled(top.cells) / 2) return { first: at };
  throw headerDoubt(shown, top.line, 'has some words that come again below it');
}

/** A title stands apart, or reads as a sentence where the rows do not. */
function isTitle(row: CutRow, rows: CutRow[]): boolean {
  const isProse = ({ text }: CutRow) => /[,;] \S/.test(text);
  const next = rows.at(rows.indexOf(row) + 1);
  if (!next) return false;
  return next.line > row.line + row.text.split('\n').length || (isProse(row) && !isProse(next));
}

/** R writes its rows' names in quotes, or as words, or counts them from 1. */
function hasRowNames(body: CutRow[]): boolean {
  const distinct = new Set(body.map(({ cells }) => cells[0])).size === body.length;
  const isName = ({ text, cells }: CutRow, i: number) =>
    !isNumeric(cells[0]) || cells[0] === String(i + 1) || /^"\d+"(?!.*"-?[\d.]+")/.test(text);
  return distinct && body.every(isName);
}

/** A line with one cell fewer than the rows is R's header, a title, or a header that lacks a name. */
function isShortHeader(row: CutRow, rows: CutRow[], first: number, shown: string): boolean {
  const isNamed = hasRowNames(rows.slice(first));
  const isQuotedByR = isNamed && [row, rows.at(first)].every((it) => it?.text.startsWith('"'));
  if (isTitle(row, rows) && !isQuotedByR) return false;
  // pandas leaves its index unnamed, and that may be the only column of numbers.
  if (row.cells[0] === '') return true;
  const counts = rows[first]?.text.startsWith('1') && row.cells.some((cell) => / /.test(cell));
  if (isNamed && !counts) return true;
  throw new InputError(
    `${shown}, line ${row.line} has one cell fewer than the rows. If it is a title, or a header that lacks a name, ` +
      `add to data ${lineFor('header', false)}. If the first column holds the rows' names, add ${lineFor('header', row.line)}`,
    'data.header',
  );
}

/** `rows` are the file's first, without filler; `width` is that of its data. */
export function findTop(rows: CutRow[], width: number, data: ReadSettings, shown: string): Top {
  const numeric = numericColumns(rows, width);
  const absent = (cell: string) =>
    isMissing(cell) || data.missingValues?.some((it) => String(it) === cell);
  const numbersOf = ({ cells }: CutRow) =>
    numeric.map((i) => cells[i] ?? '').filter((cell) => isNumeric(cell));
  const hasWords = ({ cells }: CutRow) =>
    numeric.some((i) => !isNumeric(cells[i] ?? '') && !absent(cells[i] ?? ''));
  const spans = ({ cells }: CutRow) =>
    cells.length >= width &&
    filled(cells.slice(width)) === 0 &&
    (filled(cells) > Math.max(1, width / 2) || (cells[0] === '' && filled(cells) >= width / 2));
  const names = (row: CutRow) => numbersOf(row).length === 0 && hasWords(row);
  const isUnits = (row: CutRow) =>
    row.cells.every((cell) => cell === '' || cell === '-') ||
    (hasWords(row) &&
      ((names(row) && row.cells.some(isBracketed)) ||
        numeric.every((i) => !row.cells[i] || isUnit(row.cells[i]))));
  /** The data starts after the header, and after whatever `belongs` to it. */
  const under = (header: CutRow, belongs = isUnits): Top => {
    let first = rows.indexOf(header) + 1;
    while (first < rows.length && belongs(rows[first])) first++;
    return { header, first };
  };
  const underKnown = (header: CutRow) => under(header, (row) => names(row) || isUnits(row));

  if (typeof data.header === 'number') return underKnown(headerAt(rows, data.header, shown));
  let first = rows.findIndex(
    (row) => spans(row) && !hasWords(row) && numbersOf(row).length > numeric.length / 2,
  );
  if (first < 0) first = rows.length;
  const above = rows.slice(0, first);
  const isDamaged = (row: CutRow) => !hasWords(row) && numbersOf(row).length > 0;
  const headless = () => {
    const at = above.findIndex((row) => spans(row) || isDamaged(row));
    return { first: at < 0 ? first : at };
  };
  if (data.header === false) return headless();

  const told = [data.target, ...(data.features ?? [])].find((it) => typeof it === 'string');
  const byName = above.find(
    (row) => spans(row) && told !== undefined && finder(row.cells)(told) !== undefined,
  );
  if (byName) return underKnown(byName);
  const widest = above.find(spans);
  if (numeric.length === 0 && widest)
    return data.header ? under(widest) : topOfWords(rows, widest, shown);

  const full = above.filter((row) => spans(row) && names(row));
  const [upper, ...lower] = full.filter(
    (row, i) => !full[i + 1] || isUnits(full[i + 1]) || !isTitle(row, rows),
  );
  const rivals = lower.filter((row) => !isUnits(row) && row.text !== upper.text);
  if (upper && isUnits(upper))
    rivals.push(...above.filter((row) => row.line < upper.line && filled(row.cells) === width));
  if (rivals.length > 0) {
    const lines = listed([upper, ...rivals].map(({ line }) => line).sort((a, b) => a - b));
    throw new InputError(
      `any of lines ${lines} of ${shown} could name the columns. Set header to the number of the one that does`,
      'data.header',
    );
  }
  const header = upper ?? above.find((row) => spans(row) && countsFromZero(numbersOf(row)));
  if (header) return under(header);
  const short = above.findLast(
    ({ cells }) => width > 2 && filled(cells) === width - 1 && !cells.some(isNumeric),
  );
  if (short && (data.header || isShortHeader(short, rows, first, shown))) return under(short);

  const mixed = above.findLast((row) => spans(row) && hasWords(row));
  const top: CutRow | undefined = mixed ?? rows[first];
  if (data.header) return top ? under(top) : { first };
  if (mixed) throw headerDoubt(shown, mixed.line, 'mixes words and numbers');
  const indexed = rows.slice(first + 1, first + 4).every(({ cells }, i) => cells[0] === String(i));
  const byPandas =
    top &&
    width > 2 &&
    (top.cells[0] === ''
      ? countsFromZero(top.cells.filter(Boolean)) || (indexed && rows.length > first + 2)
      : countsFromZero(top.cells.filter(Boolean)) &&
        bodyOf(rows).every((row) => numbersOf(row).some(isFractional)));
  return byPandas ? under(top) : headless();
}
