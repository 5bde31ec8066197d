/** Reads delimited text as its settings say. */
import { InputError } from '../../core/errors.js';
import type { FileSettings } from '../../core/data/file-settings.js';
import { counted } from '../../core/text.js';
import { Dialect, isAttached } from './dialect.js';
import { isNumeric, Numbers } from './numbers.js';
import { Records, type TextRecord } from './records.js';
import type { TextTable } from './text-table.js';

export interface CutRow extends TextRecord {
  cells: string[];
}

type IsMarkedRow = (text: string, line: number) => boolean;

export function cutRows(head: string[], dialect: Dialect, shown: string, isRow?: IsMarkedRow) {
  const records = new Records(shown, dialect, isRow);
  const rows = head.flatMap((text, i): CutRow[] => {
    const record = records.push(text, i + 1);
    return record ? [{ ...record, cells: dialect.cells(record.text) }] : [];
  });
  if (rows.length > 0) return rows;
  records.end();
  return [];
}

/** Whether a line has a cell for each column, and no more but empty ones. */
export const fills = (cells: string[], width: number) =>
  cells.length >= width && cells.findLastIndex(Boolean) < width;

/** Whether a line that starts as a comment does is so like a row that skipping it could lose one. */
export const isLikeRow = (text: string, cells: string[], width: number) =>
  isAttached(text) && fills(cells, width) && cells.slice(1).some(isNumeric);

export const commentDoubt = (shown: string, line: number) =>
  new InputError(
    `${shown}, line ${line} could be a row, or one that was commented out. Set comments to false to read ` +
      'such lines, or to true to skip them',
    'data.comments',
  );

/** Which of the lines that start as comments do are rows. */
export function markedRowsBy(
  comments: boolean | undefined,
  dialect: Dialect,
  width: number,
  shown: string,
): IsMarkedRow {
  return (text, line) => {
    if (comments !== undefined) return !comments && fills(dialect.cells(text), width);
    if (isLikeRow(text, dialect.cells(text), width)) throw commentDoubt(shown, line);
    return false;
  };
}

export function headerAt(rows: CutRow[], line: number, shown: string): CutRow {
  const header = rows.find((row) => row.line === line);
  if (header) return header;
  throw new InputError(`${shown} has no cells on line ${line}`, 'data.header');
}

export function delimitedTable(head: string[], settings: FileSettings, shown: string): TextTable {
  const { delimiter = ',', header = true, firstRow = 0, columns, comments, decimal } = settings;
  const dialect = new Dialect(delimiter);
  const listed = Array.isArray(columns) ? columns : undefined;
  const count = Array.isArray(columns) ? columns.length : columns;
  const width = count ?? cutRows(head, dialect, shown)[0]?.cells.length ?? 0;
  const isMarkedRow = markedRowsBy(comments, dialect, width, shown);
  const rows = cutRows(head, dialect, shown, isMarkedRow);
  if (rows.length === 0) throw new InputError(`${shown} has no rows`);

  const top = header === true ? rows[0] : header ? headerAt(rows, header, shown) : undefined;
  // R leaves the column of row names out of the header.
  const names = top && top.cells.length < width ? ['', ...top.cells] : (top?.cells ?? listed);
  const start = Math.max(firstRow, (top?.line ?? 0) + 1);
  const above = rows.filter(({ line }) => line < start);
  // A stream's writer that starts again may leave its header out, so the line alone does not tell.
  const textAt = new Map(above.map(({ line, text }) => [line, text]));
  // Files that were joined end to end repeat their header.
  const repeats = above.filter(({ cells }) => !cells.some(isNumeric)).map(({ text }) => text);

  return {
    format: 'delimited',
    columns: Array.from({ length: width }, (_, i) => names?.[i]?.replace(/\s+/g, ' ') ?? ''),
    named: names !== undefined,
    numbers: new Numbers([], dialect.usualMark, decimal),
    records: () => new Records(shown, dialect, isMarkedRow),
    isRow: ({ line, text }) =>
      (line >= start || textAt.get(line) !== text) && !repeats.includes(text),
    cell: (text, place) => dialect.cell(text, place),
    cells(text) {
      const cells = dialect.cells(text);
      while (cells.length > width && cells.at(-1) === '') cells.pop();
      if (cells.length === width) return cells;
      return `it has ${counted(cells.length, 'cell')} where the table has ${width}`;
    },
  };
}
