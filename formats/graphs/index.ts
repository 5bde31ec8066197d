import { InputError } from '../../core/errors.js';
import type { GraphFormat, TopologyOf } from '../../core/graph/schema.js';
import { sniffFormat } from '../sniff/graphs/format.js';
import { isSurelyAdjacency } from '../sniff/graphs/square.js';
import { readEdgeArray } from './edge-list.js';
import { fault, type Listing } from './listing.js';
import { readMatrixMarket } from './matrix-market.js';
import { listingOf, squareMatrix, type Contents, type Grid } from './matrix.js';
import { readNodeLink } from './node-link.js';
import { readPajek } from './pajek.js';
import { canonicalEdges } from './canonical-edges.js';
import { readTabular } from './tabular.js';

/** An XML parser's tree takes many times the text's memory. */
const MOST_MIB: Partial<Record<GraphFormat, number>> = { graphml: 16, gexf: 16 };

function listArray(grid: Grid, { path, format, directed = false }: TopologyOf<'file'>): Listing {
  const isSquare = grid.length === grid[0].length && isSurelyAdjacency(grid);
  if (format ? format === 'adjacency' : isSquare) return listingOf(squareMatrix(grid, path));
  if (!format || format === 'edges') return readEdgeArray(grid, directed, path);
  throw new InputError(`${path} is an array: give adjacency or edges.`, 'topology.format');
}

async function list(text: string, file: TopologyOf<'file'>, notes: string[]): Promise<Listing> {
  const format = file.format ?? sniffFormat(text, file.path);
  const most = (format && MOST_MIB[format]) ?? Infinity;
  if (text.length > most * 1024 * 1024) {
    const detail = `it is over the limit of ${most} MiB for ${format}. Save it as an edge list.`;
    throw fault(file.path, undefined, detail);
  }
  switch (format) {
    case 'graphml':
      return (await import('./graphml.js')).readGraphml(text, file.path);
    case 'dot':
      return (await import('./dot.js')).readDot(text, file.path);
    case 'gml':
      return (await import('./gml.js')).readGml(text, file.path);
    case 'gexf':
      return (await import('./gexf.js')).readGexf(text, file.path);
    case 'pajek':
      return readPajek(text, file.path);
    case 'node-link':
      return readNodeLink(text, file.path, file.directed);
    case 'matrix-market':
      return listingOf(readMatrixMarket(text, file.path), 1);
    default:
      return readTabular(text, file, notes);
  }
}

/** The connected graph in a file, or an InputError that says why it is none. */
export async function parseGraph(
  contents: Contents,
  file: TopologyOf<'file'>,
  notes: string[],
): Promise<TopologyOf<'edges'>> {
  if (file.directed && file.symmetrize)
    throw new InputError('give directed or symmetrize, not both.', 'topology.symmetrize');
  const listing =
    typeof contents === 'string'
      ? await list(contents.replace(/\r\n?/g, '\n'), file, notes)
      : listArray(contents, file);
  const edges = canonicalEdges(listing, file, notes);
  return { kind: 'edges', edges, source: file.path, ...(file.directed && { directed: true }) };
}
