/** Finds the settings of delimited text from its first lines. */
import { InputError } from '../../core/errors.js';
import type { FileSettings } from '../../core/data/file-settings.js';
import { listed } from '../../core/text.js';
import { givenNames } from '../tables/columns.js';
import { cutRows, markedRowsBy, type CutRow } from '../tables/delimited.js';
import { Dialect, isComment, mayBeRow, unmarked } from '../tables/dialect.js';
import type { ReadSettings } from '../tables/settings.js';
import { isNumeric } from '../tables/numbers.js';
import { findDialect } from './delimiter.js';
import { checkFirstRow } from './first-row.js';
import { findTop } from './header.js';
import { findComments } from './marked-rows.js';
import type { Sniffed } from './sniffed.js';
import { isUnit } from './units.js';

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

/** The delimiter and the rows that show the table's shape. Marked lines count only if no other has a number. */
function shapeOf(head: string[], { delimiter, comments }: FileSettings, shown: string) {
  const cut = (isMarkedRow?: (text: string) => boolean) => {
    const dialect = delimiter ? new Dialect(delimiter) : findDialect(head, isMarkedRow);
    return { dialect, shaping: cutRows(head, dialect, shown, isMarkedRow) };
  };
  if (comments === false) return cut(isComment);
  const plain = cut();
  const enough = comments || plain.shaping.some(({ cells }) => cells.some(isNumeric));
  return enough || !head.some(mayBeRow) ? plain : cut(mayBeRow);
}

export function sniffDelimited(head: string[], given: ReadSettings, shown: string): Sniffed {
  const { dialect, shaping } = shapeOf(head, given, shown);
  if (shaping.length === 0) throw new InputError(`${shown} has no rows`);
  const width = typeof given.columns === 'number' ? given.columns : widthOf(shaping);
  if (width < 2) {
    throw new InputError(
      `${shown} has a single column, and a table needs two or more. If it has more, set delimiter`,
      'data',
    );
  }

  const comments = given.comments ?? findComments(head, dialect, width, shaping, shown);
  const rows = head.some(isComment)
    ? cutRows(head, dialect, shown, markedRowsBy(comments, dialect, width, shown))
    : shaping;
  if (rows.length === 0) throw new InputError(`${shown} has no rows`);
  const { firstRow } = given;
  const found = findTop(rows, width, given, shown);
  const first = firstRow ? rows.filter(({ line }) => line < firstRow).length : found.first;
  const header = rows.slice(0, first).find((row) => row === found.header);
  const [above, body] = [rows.slice(0, first), rows.slice(first)];
  const top = header ?? body.at(0);
  const open = !header || (given.header === undefined && header.cells.every(isUnit));
  const commented =
    open && given.header !== false && top
      ? commentedHeader(head, top.line, dialect, width)
      : undefined;
  const names =
    header && !commented ? undefined : (givenNames(given.columns, width, shown) ?? commented);
  if (!header && !names && given.header === undefined) checkFirstRow(body, width, shown);

  const heading = commented ? undefined : header;
  const titles = above.filter((row) => row !== heading).map(({ line }) => line);
  const notes =
    titles.length > 0 ? [`Skipped as a title or units in ${shown}: line ${listed(titles)}.`] : [];
  if (!header && !names && given.target === undefined && rows.at(-1)!.cells.length > width)
    notes.push(`The lines of ${shown} end in empty cells, so its last column is column ${width}.`);
  return {
    settings: {
      format: 'delimited',
      delimiter: dialect.delimiter,
      decimal: given.decimal ?? dialect.numbers(body.map(({ cells }) => cells)).mark,
      comments,
      header: heading?.line ?? false,
      firstRow: given.firstRow ?? (titles.length > 0 ? above.at(-1)!.line + 1 : undefined),
      columns: names ?? width,
    },
    notes,
  };
}
