import { counted, listed } from '../../core/text.js';
import { isMissing } from '../tables/numbers.js';
import { endColumns, plainName, type Cells, type Row } from './cells.js';
import { fault } from './listing.js';

/** A square matrix, whose row k and column k are the same thing. */
export interface Square {
  labels?: string[];
  /** Whether the rows had labels, which no list of links could be taken for. */
  sided?: boolean;
  rows: Row[];
}

const beheaded = (rows: Row[]) => rows.map(({ line, cells }) => ({ line, cells: cells.slice(1) }));
const firstCells = (rows: Row[]) => rows.map((row) => row.cells[0]);

function distinct(labels: string[], shown: string): string[] {
  const repeated = labels.filter((label, k) => labels.indexOf(label) !== k);
  if (repeated.length === 0) return labels;
  throw fault(shown, undefined, `the matrix has the label ${listed(repeated)} more than once.`);
}

/** Rows are matched to columns by label, since one of the two may have been sorted. */
function aligned(above: string[], body: Row[], shown: string): Square {
  const sides = distinct(firstCells(body), shown);
  const labels = above.map((label) =>
    sides.includes(label)
      ? label
      : (sides.find((it) => plainName(it) === plainName(label)) ?? label),
  );
  const absent = distinct(labels, shown).filter((label) => !sides.includes(label));
  if (absent.length > 0) {
    throw fault(shown, undefined, `the matrix has a column but no row for ${listed(absent)}.`);
  }
  return { labels, sided: true, rows: beheaded(labels.map((label) => body[sides.indexOf(label)])) };
}

/** Moves the rows' labels to the front, if they stand in another column. */
function labelsFirst(rows: Row[], isText: (cell: string) => boolean): Row[] {
  const [{ cells: top }, ...body] = rows;
  if (top.length !== rows.length) return rows;
  const at = top.findIndex((_, column) => body.every((row) => isText(row.cells[column] ?? '')));
  if (at < 1 || !body.every((row) => top.includes(row.cells[at]))) return rows;
  return rows.map(({ line, cells }) => ({ line, cells: [cells[at], ...cells.toSpliced(at, 1)] }));
}

function shapeOf({ rows, number }: Cells, shown: string): Square | undefined {
  const isText = (cell: string) => !isMissing(cell) && number(cell) === undefined;
  const [{ cells: first }, ...body] = labelsFirst(rows, isText);
  // R calls the columns of a matrix V1, V2, … and its rows 1, 2, …
  const byR =
    body.length > 2 &&
    first.length >= body.length &&
    first
      .slice(-body.length)
      .every(
        (cell, k) =>
          cell === `V${k + 1}` &&
          body[k].cells[0] === `${k + 1}` &&
          body[k].cells.length === body.length + 1,
      );
  const top = byR ? first.map((cell) => cell.slice(1)) : first;
  const width = body.reduce((most, row) => Math.max(most, row.cells.length), 0);
  const sides = new Set(firstCells(body).map(plainName));
  // The corner may be empty, hold a word, or be left out as R leaves it.
  const above = top.length === body.length ? top : top.slice(1);
  const cornered = above === top ? sides.has(plainName(top[0])) : number(top[0]) === undefined;
  const echoed = above.filter((label) => sides.has(plainName(label))).length > above.length / 2;
  const filled = body.length > 1 && body.some((row) => !row.cells.slice(1).some(isText));
  if (filled && above.length === body.length && width <= rows.length && cornered && echoed) {
    const headerOnly = above === top && width === top.length && !firstCells(body).some(isText);
    if (!headerOnly) return aligned(above, body, shown);
  }
  if (top.length === body.length && width === body.length) {
    const counts = top.every((cell, k) => number(cell) === number(top[0])! + k);
    const named = counts || top.every(isText);
    if (named && !firstCells(body).some(isText))
      return { labels: distinct(top, shown), rows: body };
  }
  const widest = Math.max(width, top.length);
  if (widest === rows.length && !top.some(isText)) return { rows };
  const beside = widest === rows.length + 1 && firstCells(rows).every(isText);
  if (!beside || top.slice(1).some(isText)) return undefined;
  return { labels: distinct(firstCells(rows), shown), sided: true, rows: beheaded(rows) };
}

/** The matrix in these cells, with labels above, beside, both or neither; undefined if not square. */
export function squareOf(cells: Cells, shown: string): Square | undefined {
  const square = endColumns(cells.rows) ? undefined : shapeOf(cells, shown);
  const size = square?.rows.length ?? 0;
  const short = square?.rows.find((row) => row.cells.length < size);
  if (!short || size < 2) return size < 2 ? undefined : square;
  // A few edges, only some with a weight, can be as wide as they are long.
  if (size <= 3 && !square?.sided) return undefined;
  throw fault(shown, short.line, `has ${counted(short.cells.length, 'value')}, and needs ${size}.`);
}
