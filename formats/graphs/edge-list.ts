/** One edge in each row. */
import type { CellGrid } from '../delimited.js';
import { emptyListing, fault, weightOf, type Listing } from './listing.js';
import { shapeOf, type Grid } from './matrix.js';

export interface EdgeLayout {
  ends: number[];
  weight?: number;
  /** The column that says of each edge whether it is directed. */
  type?: number;
  directed?: boolean;
  /** The two ends number two different sets. */
  bipartite?: boolean;
  /** The ends are whole numbers that are written as 1.0 or 1.0e+00. */
  floats?: boolean;
  /** The most cells of a row, if a header names them. */
  named?: number;
  /** With no such header, the cells of every row. A third that is a number may be left out. */
  width: number;
  /** Cells are set apart by spaces alone, so a word after the ends may be part of a name. */
  spaced?: boolean;
}

/** `attributes` has, by line, the weight that networkx wrote after an edge. */
export function readEdgeList(
  { rows, number }: CellGrid,
  layout: EdgeLayout,
  attributes: Map<number, number>,
  shown: string,
): Listing {
  const { ends, named, width, weight = -1, type = -1 } = layout;
  const listing = emptyListing();
  const nameOf = (cell: string, side: string) =>
    (layout.bipartite ? side : '') + (layout.floats ? Number(cell) : cell);
  for (const { line, cells } of rows) {
    const [from, to] = ends.map((column) => cells[column]);
    if (!from || !to) throw fault(shown, line, 'an edge needs two names, one for each end.');
    const more = cells.filter((cell, column) => cell && !ends.includes(column));
    const numeric = more.filter((cell) => number(cell) !== undefined).length;
    const wordy = numeric < more.length;
    const uneven = cells.length !== width && (Math.max(width, cells.length) !== 3 || wordy);
    if (named ? cells.length > named : uneven || (layout.spaced && wordy)) {
      const advice =
        'Write one edge a line, with commas between the names if they hold spaces, or set topology.format: adjacency-list.';
      throw fault(shown, line, `has ${cells.length} cells. ${advice}`);
    }
    listing.numbered ||= numeric > 0;
    const kind = cells[type]?.toLowerCase();
    const oneWay = kind === 'directed' || (layout.directed && kind !== 'undirected');
    listing[oneWay ? 'arcs' : 'edges'].push([
      nameOf(from, 'left-'),
      nameOf(to, 'right-'),
      attributes.get(line) ?? number(cells[weight] ?? ''),
    ]);
  }
  return listing;
}

/** An array with a row for each edge, or with a column for each, as PyTorch Geometric has it. */
export function readEdgeArray(grid: Grid, directed: boolean, shown: string): Listing {
  const sideways = grid.length === 2 && grid[0].length !== 2 && grid.flat().every(Number.isInteger);
  const rows = sideways ? grid[0].map((from, i) => [from, grid[1][i]]) : grid;
  const isEdge = (row: number[]) =>
    row.length <= 3 && Number.isSafeInteger(row[0]) && Number.isSafeInteger(row[1]);
  if (!rows.every(isEdge)) {
    const forms = 'a square matrix, nor edges between whole numbers';
    throw fault(shown, undefined, `its array of ${shapeOf(grid)} is neither ${forms}.`);
  }
  const listing = emptyListing();
  listing[directed ? 'arcs' : 'edges'] = rows.map(([a, b, weight]) => [
    `${a}`,
    `${b}`,
    weightOf(weight),
  ]);
  return listing;
}
