/** A line for each agent: its name, and then its neighbours. */
import type { TopologyOf } from '../../core/experiment/topology-schema.js';
import { checkSize } from '../../core/graph/simple.js';
import type { Cells } from './cells.js';
import { emptyListing, fault, type Listing } from './listing.js';

export const nameInList = (cell: string) => cell.replace(/:$/, '');

const namesOf = ({ rows }: Cells) =>
  rows.map(({ line, cells }) => {
    const [first, ...rest] = cells;
    return {
      line,
      own: nameInList(first),
      neighbours: rest.filter((cell) => cell && cell !== ':'),
    };
  });

export function readAdjacencyList(
  cells: Cells,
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
  return listing;
}

/** Whether rows are an adjacency list. It is 'perhaps' where they could as well be edges with weights. */
export function isAdjacencyList(cells: Cells): boolean | 'perhaps' {
  if (
    cells.rows.length > 0 &&
    cells.rows.every((row) => /:$/.test(row.cells[0]) || row.cells[1] === ':')
  )
    return true;
  const rows = namesOf(cells);
  const around = new Map(rows.map(({ own, neighbours }) => [own, new Set(neighbours)]));
  const sound = rows.every(
    ({ own, neighbours }) =>
      !around.get(own)!.has(own) && around.get(own)!.size === neighbours.length,
  );
  if (around.size < rows.length || !sound || rows.every((row) => row.neighbours.length === 1))
    return false;
  const everyNeighbour = (test: (other: string, own: string) => boolean | undefined) =>
    rows.every(({ own, neighbours }) => neighbours.every((other) => test(other, own)));
  if (everyNeighbour((other) => around.has(other))) {
    const mutual = rows.length > 3 && everyNeighbour((other, own) => around.get(other)!.has(own));
    return mutual || rows.some((row) => row.neighbours.length === 0) || 'perhaps';
  }
  const ends = new Set(rows.flatMap(({ own, neighbours }) => [own, neighbours[0]]));
  const extras = rows.flatMap(({ neighbours }) => neighbours.slice(1));
  const even = new Set(rows.map((row) => row.neighbours.length)).size === 1;
  return (
    extras.length > 0 &&
    extras.every((it) => ends.has(it) && (even || cells.number(it) !== undefined)) &&
    'perhaps'
  );
}
