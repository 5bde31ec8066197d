/** Whether rows of cells are a square matrix, and where its labels stand. */
import type { CellGrid } from '../../delimited.js';
import { labelKey, type SquareLayout } from '../../graphs/square.js';
import { isMissing } from '../../tables/numbers.js';
import { endColumns, isIndexed } from './cells.js';

export function sniffSquare({ rows, number }: CellGrid): SquareLayout | undefined {
  if (rows.length < 2 || endColumns(rows)) return undefined;
  const isText = (cell = '') => !isMissing(cell) && number(cell) === undefined;
  const [top, ...body] = rows.map((row) => row.cells);
  const size = body.length;
  const width = body.reduce((most, row) => Math.max(most, row.length), 0);
  const skip = top.length === size + 2 && isIndexed(rows) ? 1 : 0;
  const holdsLabels = (at: number) => body.every((row) => isText(row[at]) && top.includes(row[at]));
  const side = Math.max(skip, top.length > size ? [...top.keys()].findIndex(holdsLabels) : 0);
  const sides = body.map((row) => row[side] ?? '');
  const known = new Set(sides.map(labelKey));
  // The corner may be empty, hold a word, or be left out as R leaves it.
  const above = top.length === size ? top : top.toSpliced(side, 1).slice(skip);
  const cornered = above === top ? known.has(labelKey(top[0])) : number(top[side]) === undefined;
  const filled = size > 1 && body.some((row) => !row.toSpliced(side, 1).slice(skip).some(isText));
  if (filled && above.length === size && width <= size + 1 + skip) {
    const echoed = above.filter((label) => known.has(labelKey(label))).length > size / 2;
    const headerOnly = above === top && width === size && !sides.some(isText);
    if (cornered && echoed && !headerOnly) return { header: 'labels', side, skip };
    // By default R calls the columns V1, V2, … and pandas 0, 1, …
    const unnamed = (cell: string, k: number) =>
      isText(sides[k]) ? cell === `${k}` : cell === `V${k + 1}` && sides[k] === `${k + 1}`;
    if (size > 2 && width > size && above.every(unnamed)) return { header: 'ignored', side, skip };
  }
  const counts = top.every((cell, k) => number(cell) === number(top[0])! + k);
  const named = size > 1 && (counts || top.every(isText)) && !sides.some(isText);
  if (named && top.length === size && width === size) return { header: 'labels' };
  const widest = Math.max(width, top.length);
  // A few edges, only some with a weight, can be as wide as they are long.
  const ragged = widest <= 3 && rows.some((row) => row.cells.length < widest);
  if (widest === rows.length && !top.some(isText) && !ragged) return {};
  const beside = widest === rows.length + 1 && rows.every((row) => isText(row.cells[0]));
  return beside && !top.slice(1).some(isText) ? { side: 0 } : undefined;
}

/** Two or three edges can be a square of numbers too. */
export const isSurelyAdjacency = (values: (number | undefined)[][]) =>
  values.length > 3 ||
  values.flat().every((value) => value === 0 || value === 1) ||
  values.some((row) => !row.slice(0, 2).every(Number.isInteger)) ||
  values.every((row, k) => row[k] === 0 && row.every((value, l) => value === values[l]?.[k]));
