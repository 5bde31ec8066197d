import { findDialect } from './sniff/delimiter.js';
import { isAttached } from './tables/dialect.js';
import { isNumeric } from './tables/numbers.js';
import { Records } from './tables/records.js';

export interface Row {
  line: number;
  cells: string[];
}

export interface CellGrid {
  /** Without empty rows and comments. Cells are trimmed; lines count from 1. */
  rows: Row[];
  /** Reads a cell under the file's decimal mark. */
  number(cell: string): number | undefined;
}

/** A column's name without its case, spacing or punctuation. */
export const plainName = (cell: string) => cell.toLowerCase().replace(/[\s_.-]/g, '');

/** The cells of a small file, cut at commas, semicolons, tabs, bars or white space. */
export function readCells(text: string, shown: string): CellGrid {
  const lines = text.replace(/^\ufeff/, '').split(/\r\n?|\n/);
  const dialect = findDialect(lines);
  const cut = (isMarkedRow?: (text: string) => boolean) => {
    const records = new Records(shown, dialect, isMarkedRow);
    const found = lines.flatMap((text, i) => {
      const record = records.push(text, i + 1);
      return record ? [{ line: record.line, cells: dialect.cells(record.text) }] : [];
    });
    records.end();
    return found;
  };
  let rows = cut();
  if (lines.some(isAttached)) {
    // "#12" starts a row among rows that start with names, and so does a name that other rows mention.
    const mentioned = new Set(rows.flatMap(({ cells }) => cells));
    const last = rows.at(-1)?.cells ?? [];
    const isNumbered = (cells: string[]) =>
      /^#\d+$/.test(cells[0]) && cells.length === last.length && !isNumeric(last[0]);
    rows = cut((text) => {
      const cells = dialect.cells(text);
      return isAttached(text) && (mentioned.has(cells[0]) || isNumbered(cells));
    });
  }

  // A delimiter at the end of every line makes no column.
  const filled = (cells: string[]) => cells.findLastIndex((cell) => cell !== '') + 1;
  const width = rows.reduce((most, { cells }) => Math.max(most, filled(cells)), 0);
  for (const { cells } of rows) cells.splice(width);
  const numbers = dialect.numbers(rows.map(({ cells }) => cells));
  return { rows, number: (cell) => numbers.read(cell.trim()) };
}

/** The # in a name such as "Room #4" starts no comment. */
const END_COMMENT = /(?<=\S[ \t]{1,80})#(?! ?\d+[ \t]*([,;|\t]|$))[^"\r\n]*$/gm;

/** Also passes over comments at the ends of lines, and gives each name one Unicode form. */
export const cellsOf = (text: string, shown: string) =>
  readCells(text.normalize().replace(END_COMMENT, ''), shown);

/** The numbers of an array, which has no lines. */
export const cellsOfNumbers = (rows: number[][]): CellGrid => ({
  rows: rows.map((row) => ({ line: 0, cells: row.map(String) })),
  number: (cell) => (cell !== '' && Number.isFinite(Number(cell)) ? Number(cell) : undefined),
});
