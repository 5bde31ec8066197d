/** A square matrix in rows of cells, whose row k and column k are the same thing. */
import { counted, listed } from '../../core/text.js';
import { plainName, type CellGrid, type Row } from '../delimited.js';
import { fault, quoted } from './listing.js';
import { addEntry, type Matrix } from './matrix.js';

export interface SquareLayout {
  /** What the first row is, unless it is a row of the matrix. */
  header?: 'labels' | 'ignored';
  /** The column of the rows' labels. */
  side?: number;
  /** How many columns at the start only number the rows. */
  skip?: number;
}

export interface Square {
  labels?: string[];
  rows: Row[];
}

/** A label's case and spacing may differ between a row and a column, and 1 may be written as 1.0. */
export const labelKey = (label: string) => plainName(label.replace(/(?<=^\d+)\.0$/, ''));

function distinct(labels: string[], shown: string): string[] {
  const repeated = labels.filter((label, k) => labels.indexOf(label) !== k);
  if (repeated.length === 0) return labels;
  throw fault(shown, undefined, `the matrix has the label ${listed(repeated)} more than once.`);
}

/** Rows are matched to columns by label, since one of the two may have been sorted. */
function aligned(above: string[], sides: string[], rows: Row[], shown: string): Square {
  const labels = above.map((label) =>
    sides.includes(label) ? label : (sides.find((it) => labelKey(it) === labelKey(label)) ?? label),
  );
  const absent = distinct(labels, shown).filter((label) => !sides.includes(label));
  if (absent.length > 0) {
    throw fault(shown, undefined, `the matrix has a column but no row for ${listed(absent)}.`);
  }
  return { labels, rows: labels.map((label) => rows[sides.indexOf(label)]) };
}

export function readSquare(all: Row[], layout: SquareLayout, shown: string): Square {
  const { header, side, skip = 0 } = layout;
  const body = all.slice(header ? 1 : 0);
  const size = body.length;
  const inner = (cells: string[]) =>
    side === undefined ? cells : cells.toSpliced(side, 1).slice(skip);
  const rows = body.map(({ line, cells }) => ({ line, cells: inner(cells) }));
  const short = rows.find((row) => row.cells.length < size);
  if (short) {
    const detail = `has ${counted(short.cells.length, 'value')}, and needs ${size}.`;
    throw fault(shown, short.line, detail);
  }
  const top = all[0].cells;
  if (side === undefined) return { labels: header && distinct(top, shown), rows };
  const sides = body.map((row) => row.cells[side]);
  distinct(sides, shown);
  if (header !== 'labels') return { labels: sides, rows };
  return aligned(top.length === size ? top : inner(top), sides, rows, shown);
}

/** An empty cell, a dash or an x on the diagonal is 0. */
export function matrixOf({ labels, rows }: Square, { number }: CellGrid, shown: string): Matrix {
  const matrix: Matrix = { size: rows.length, labels, entries: [] };
  rows.forEach(({ line, cells }, k) =>
    cells.forEach((cell, l) => {
      const value = k === l && /^[-x]?$/i.test(cell) ? 0 : number(cell);
      if (value !== undefined) return addEntry(matrix, k, l, value);
      const detail = `the entry for agent ${labels?.[l] ?? l} is ${quoted(cell)}, not a number.`;
      throw fault(shown, line, `${detail} Write 0 for no edge.`);
    }),
  );
  return matrix;
}
