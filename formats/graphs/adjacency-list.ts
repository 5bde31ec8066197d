/** A line for each agent: its name, and then its neighbours. */
import type { TopologyOf } from '../../core/graph/schema.js';
import { checkSize } from '../../core/graph/simple.js';
import type { CellGrid } from '../delimited.js';
import { emptyListing, fault, type Listing } from './listing.js';

export const namesOf = ({ rows }: CellGrid) =>
  rows.map(({ line, cells }) => {
    const [first, ...rest] = cells;
    return {
      line,
      own: first.replace(/:$/, ''),
      neighbours: rest.filter((cell) => cell && cell !== ':'),
    };
  });

export function readAdjacencyList(
  cells: CellGrid,
  { path: shown, directed }: TopologyOf<'file'>,
): Listing {
  const listing = emptyListing();
  const pairs = directed ? listing.arcs : listing.edges;
  const key = (a: string, b: string) => `${a}\n${b}`;
  const listed = new Set<string>();
  for (const { line, own, neighbours } of namesOf(cells)) {
    if (!own) throw fault(shown, line, 'a line of an adjacency list starts with a name.');
    listing.nodes.push({ id: own });
    // An edge may stand in the lines of both of its ends.
    for (const other of neighbours.filter((it) => directed || !listed.has(key(it, own)))) {
      listed.add(key(own, other));
      pairs.push([own, other]);
    }
    checkSize(0, pairs.length);
  }
  if (pairs.length > 0) return listing;
  const advice = 'Separate the names by spaces, tabs, commas, semicolons, colons or bars.';
  throw fault(shown, undefined, `no line has an agent and a neighbour. ${advice}`);
}
