import { InputError } from '../../core/errors.js';
import type { TableData } from '../../core/experiment/table-schema.js';
import { counted, listed } from '../../core/text.js';
import { findDialect } from '../sniff/delimiter.js';
import { Dialect, isComment, mayBeRow, unmarked } from './dialect.js';
import { checkFirstRow } from '../sniff/first-row.js';
import { findTop, type CutRow } from '../sniff/header.js';
import { markedRows } from '../sniff/marked-rows.js';
import { isNumeric } from './numbers.js';
import { Records } from './records.js';
import type { Table } from './table.js';
import { isUnit } from '../sniff/units.js';

/** The commonest width of the rows, less the delimiters that end every line. */
function widthOf(rows: CutRow[]): number {
  const votes = new Map<number, number>();
  let width = 0;
  for (const { cells } of rows) {
    const count = (votes.get(cells.length) ?? 0) + (cells.some(isNumeric) ? 1 : 0.6);
    votes.set(cells.length, count);
    if (count >= (votes.get(width) ?? 0)) width = cells.length;
  }
  const reach = ({ cells }: CutRow) => cells.slice(0, width).findLastIndex(Boolean) + 1;
  return Math.max(...rows.map(reach));
}

/** NumPy's savetxt writes the header as a comment above `line`, with any delimiter and perhaps with units. */
function commentedHeader(head: string[], line: number, dialect: Dialect, width: number) {
  const namesAt = (text = '') =>
    [
      unmarked(text)
        .split(/[,;]/)
        .map((it) => it.trim()),
      dialect.cells(unmarked(text)),
    ].findLast(
      (cells) =>
        isComment(text) &&
        cells.length === width &&
        !cells.some((it) => isNumeric(it) || it.endsWith(',')),
    );
  const names = namesAt(head[line - 2]);
  return (names?.every(isUnit) && namesAt(head[line - 3])) || names;
}

function cutRows(
  head: string[],
  dialect: Dialect,
  shown: string,
  isMarkedRow?: Table['isMarkedRow'],
): CutRow[] {
  const records = new Records(shown, dialect, isMarkedRow);
  const rows = head.flatMap((text, i) => {
    const record = records.push(text, i + 1);
    return record ? [{ ...record, cells: dialect.cells(record.text) }] : [];
  });
  if (rows.length === 0) records.end();
  return rows;
}

/** The delimiter and the rows that show the table's shape. Marked lines count only if no other has a number. */
function shapeOf(head: string[], data: TableData, shown: string) {
  const cut = (isMarkedRow?: (text: string) => boolean) => {
    const dialect = data.delimiter ? new Dialect(data.delimiter) : findDialect(head, isMarkedRow);
    return { dialect, shaping: cutRows(head, dialect, shown, isMarkedRow) };
  };
  if (data.comments === false) return cut(isComment);
  const plain = cut();
  const enough = data.comments || plain.shaping.some(({ cells }) => cells.some(isNumeric));
  return enough || !head.some(mayBeRow) ? plain : cut(mayBeRow);
}

export function delimitedTable(head: string[], data: TableData, shown: string): Table {
  const { dialect, shaping } = shapeOf(head, data, shown);
  if (shaping.length === 0) throw new InputError(`${shown} has no rows`);
  const width = widthOf(shaping);
  if (width < 2) {
    throw new InputError(
      `${shown} has a single column, and a table needs two or more. If it has more, set delimiter`,
      'data',
    );
  }

  const isMarkedRow =
    data.comments === undefined ? markedRows(dialect, width, shaping, shown) : () => !data.comments;
  const rows = head.some(isComment) ? cutRows(head, dialect, shown, isMarkedRow) : shaping;
  if (rows.length === 0) throw new InputError(`${shown} has no rows`);
  const { first, header } = findTop(rows, width, data, shown);
  let names = header?.cells;
  if (names && names.length < width) names = ['', ...names];
  const top = header ?? rows[first];
  const open = !names || (data.header === undefined && names.every(isUnit));
  if (open && data.header !== false && top)
    names = commentedHeader(head, top.line, dialect, width) ?? names;
  if (!names && data.header === undefined) checkFirstRow(rows.slice(first), width, shown);
  const above = rows.slice(0, first);
  const titles = above.filter((row) => row !== header).map(({ line }) => line);
  const lineOf = new Map(above.map(({ line, text }) => [line, text]));
  // Files that were joined end to end repeat their header.
  const repeats = above.filter(({ cells }) => !cells.some(isNumeric)).map(({ text }) => text);
  const notes =
    titles.length > 0 ? [`Skipped as a title or units in ${shown}: line ${listed(titles)}.`] : [];
  if (!names && data.target === undefined && rows.at(-1)!.cells.length > width) {
    notes.push(`The lines of ${shown} end in empty cells, so its last column is column ${width}.`);
  }

  const numbers = dialect.numbers(
    rows.slice(first).map(({ cells }) => cells),
    data.decimal,
  );

  return {
    format: 'delimited',
    columns: Array.from({ length: width }, (_, i) => names?.[i]?.replace(/\s+/g, ' ') ?? ''),
    named: names !== undefined,
    numbers,
    dialect,
    notes,
    isMarkedRow,
    isRow: ({ line, text }) => lineOf.get(line) !== text && !repeats.includes(text),
    cell: (text, place) => dialect.cell(text, place),
    skim: (needs, missing) => dialect.skim(needs, numbers.plainMark, missing),
    cells(text) {
      const cells = dialect.cells(text);
      while (cells.length > width && cells.at(-1) === '') cells.pop();
      if (cells.length === width) return cells;
      return `it has ${counted(cells.length, 'cell')} where the table has ${width}`;
    },
  };
}
