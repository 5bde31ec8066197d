/** The formats that are rows of cells: edge lists, adjacency matrices and adjacency lists. */
import type { TopologyOf } from '../../core/graph/schema.js';
import { sniffRows } from '../sniff/graphs/rows.js';
import { readAdjacencyList } from './adjacency-list.js';
import { readEdgeList } from './edge-list.js';
import type { Listing } from './listing.js';
import { listingOf } from './matrix.js';
import { withoutAttributes } from './networkx.js';
import { matrixOf, readSquare } from './square.js';

export function readTabular(text: string, file: TopologyOf<'file'>, notes: string[]): Listing {
  const { path } = file;
  const { bare, weights } = withoutAttributes(text);
  const found = sniffRows(bare, bare !== text, file, notes);
  const { cells } = found;
  if (found.format === 'adjacency-list') return readAdjacencyList(cells, file);
  if (found.format === 'adjacency')
    return listingOf(matrixOf(readSquare(cells.rows, found.layout, path), cells, path));
  return { ...readEdgeList(cells, found.layout, weights, path), strayFirst: found.strayFirst };
}
