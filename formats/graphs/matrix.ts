/** A square matrix of numbers, whatever file it came from. */
import { InputError } from '../../core/errors.js';
import { LIMITS } from '../../core/limits.js';
import { counted } from '../../core/text.js';
import { emptyListing, fault, type Listing } from './listing.js';

export interface Matrix {
  size: number;
  labels?: string[];
  /** Its file says that each entry has an opposite one. */
  symmetric?: boolean;
  /** Those that are not 0. Rows and columns count from 0. */
  entries: [row: number, column: number, value: number][];
}

/** The rows of an array with two axes. */
export type Grid = number[][];

/** What a file holds: text, or an array. */
export type Contents = string | Grid;

export function addEntry(matrix: Matrix, row: number, column: number, value: number): void {
  if (value === 0) return;
  // Each edge stands in two rows.
  if ((matrix.entries.push([row, column, value]) - matrix.size) / 2 <= LIMITS.edges) return;
  throw new InputError(
    `the matrix has more than the limit of ${counted(LIMITS.edges, 'edge')}. If most are a solver's zeros, such as 3e-17, set them to 0 in the file.`,
  );
}

export const shapeOf = (grid: Grid) => `${grid.length} × ${grid[0].length}`;

export function squareMatrix(grid: Grid, shown: string): Matrix {
  if (grid.length !== grid[0].length)
    throw fault(shown, undefined, `its array of ${shapeOf(grid)} is not square.`);
  const matrix: Matrix = { size: grid.length, entries: [] };
  grid.forEach((row, k) =>
    row.forEach((value, l) => {
      if (Number.isFinite(value)) return addEntry(matrix, k, l, value);
      throw fault(shown, undefined, `its entry [${k}, ${l}] is ${value}. Write 0 for no edge.`);
    }),
  );
  return matrix;
}

/** Without labels the agents are numbered from `first`. */
export function listingOf({ size, labels, symmetric, entries }: Matrix, first = 0): Listing {
  const ids = labels ?? Array.from({ length: size }, (_, k) => String(first + k));
  const listing = { ...emptyListing(), nodes: ids.map((id) => ({ id })) };
  listing[symmetric ? 'edges' : 'arcs'] = entries
    .filter(([k, l]) => !symmetric || k >= l)
    .map(([k, l, value]) => [ids[k], ids[l], value === 1 ? undefined : value]);
  return listing;
}
