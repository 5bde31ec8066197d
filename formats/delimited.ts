import { findDialect } from './sniff/delimiter.js';
import { isAttached } from './tables/dialect.js';
import { isNumeric } from './tables/numbers.js';
import { Records } from './tables/records.js';

export interface Cells {
  /** Without empty rows and comments. Cells are trimmed; lines count from 1. */
  rows: { line: number; cells: string[] }[];
  /** Reads a cell under the file's decimal mark. */
  number(cell: string): number | undefined;
}

/** The cells of a small file, cut at commas, semicolons, tabs, bars or white space. */
export function readCells(text: string, shown: string): Cells {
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
