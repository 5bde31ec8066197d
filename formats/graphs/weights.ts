/** A mixing matrix from a file. */
import type { WeightEntries } from '../../core/graph/schema.js';
import { TOLERANCE } from '../../core/graph/own-weights.js';
import { cellsOf } from '../delimited.js';
import { withoutTitle } from '../sniff/graphs/cells.js';
import { sniffFormat } from '../sniff/graphs/format.js';
import { sniffSquare } from '../sniff/graphs/square.js';
import { fault } from './listing.js';
import { readMatrixMarket } from './matrix-market.js';
import { squareMatrix, type Contents, type Matrix } from './matrix.js';
import { checkNames } from './canonical-edges.js';
import { matrixOf, readSquare } from './square.js';

/** What a solver, or 32-bit floats, may leave where 0 or equality was meant. */
const SOLVER_ERROR = 1e-6;
/** What writing a row with three or four decimals may change its sum by. */
const ROUNDING = 1.5e-3;

function matrixIn(contents: Contents, shown: string, notes: string[]): Matrix {
  if (typeof contents !== 'string') return squareMatrix(contents, shown);
  const format = sniffFormat(contents, shown);
  if (format === 'matrix-market') return readMatrixMarket(contents, shown);
  const cells = format ? undefined : withoutTitle(cellsOf(contents, shown), shown, notes);
  const layout = cells && sniffSquare(cells);
  if (layout) return matrixOf(readSquare(cells.rows, layout, shown), cells, shown);
  const advice = 'Weights need a row and a column for each agent, as text, Matrix Market or .npy.';
  throw fault(shown, undefined, `it is not a square matrix. ${advice}`);
}

/** Undoes rounding. A larger fault is left as it is, for the check against the graph to name. */
function withoutRounding({ size, entries }: Matrix, notes: string[]): Matrix['entries'] {
  const rows = Array.from({ length: size }, () => new Map<number, number>());
  // Matrix Market may list an entry in parts.
  for (const [k, l, value] of entries) rows[k].set(l, value + (rows[k].get(l) ?? 0));
  let largest = 0;
  const mend = (value: number, meant: number, most: number) => {
    const change = Math.abs(value - meant);
    if (change > most) return value;
    largest = Math.max(largest, change);
    return meant;
  };
  const mended = rows.flatMap((row, k) => {
    const own: Matrix['entries'] = [];
    for (const [l, value] of row) {
      const mean = (value + (rows[l].get(k) ?? 0)) / 2;
      const meant = Math.abs(mean) <= SOLVER_ERROR ? 0 : mean;
      if (l !== k) own.push([k, l, mend(value, meant, SOLVER_ERROR)]);
    }
    const rest = own.reduce((left, entry) => left - entry[2], 1);
    own.push([k, k, mend(row.get(k) ?? 0, rest, ROUNDING)]);
    return own.filter((entry) => entry[2] !== 0).sort((a, b) => a[1] - b[1]);
  });
  if (largest > TOLERANCE) {
    const change = `at most ${Number(largest.toPrecision(2))}`;
    notes.push(`Moved its entries by ${change}, to undo rounding and a solver's error.`);
  }
  return mended;
}

export function parseWeights(contents: Contents, shown: string, notes: string[]): WeightEntries {
  const matrix = matrixIn(contents, shown, notes);
  const { size, labels } = matrix;
  checkNames(labels ?? [], shown);
  return { agents: labels ?? size, entries: withoutRounding(matrix, notes), source: shown };
}
