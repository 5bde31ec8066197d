import type { TopologyOf } from '../../core/graph/schema.js';
import { checkSize } from '../../core/graph/simple.js';
import { counted, listed } from '../../core/text.js';
import { cellsOf, cellsOfNumbers } from '../delimited.js';
import { withCorner, withoutTitle } from '../sniff/graphs/cells.js';
import { sniffPositions } from '../sniff/graphs/positions.js';
import { isMissing, isTotal } from '../tables/numbers.js';
import { fault, quoted } from './listing.js';
import { shapeOf, type Contents } from './matrix.js';
import { checkNames } from './canonical-edges.js';

type Geometric = TopologyOf<'geometric'>;

function rowsOf(contents: Contents, shown: string, notes: string[]) {
  if (typeof contents !== 'string') {
    if (contents[0].length <= Math.max(3, contents.length))
      return { cells: cellsOfNumbers(contents) };
    const advice = 'Save it with a row for each agent.';
    throw fault(
      shown,
      undefined,
      `its array of ${shapeOf(contents)} is wider than long. ${advice}`,
    );
  }
  if (contents.trimStart().startsWith('{')) {
    const advice = 'Give a mapping as topology.positions itself, or save a list of rows.';
    throw fault(shown, undefined, `it is a JSON object, not a table. ${advice}`);
  }
  const cells = withCorner(withoutTitle(cellsOf(contents, shown), shown, notes));
  const { line } = cells.rows[0];
  return { cells, above: contents.split(/\r\n?|\n/, line)[line - 2] ?? '' };
}

/** The topology with its file of positions replaced by the positions, by name. */
export function parsePositions(
  contents: Contents,
  shown: string,
  topology: Geometric,
  notes: string[],
): Geometric {
  const { cells, above } = rowsOf(contents, shown, notes);
  const layout = sniffPositions(cells, above, topology, shown, notes);
  const [top] = cells.rows;
  const rows = cells.rows.slice(layout.header ? 1 : 0);
  checkSize(rows.length, 0);

  const lines = new Map<string, number>();
  const placed: [string, number[]][] = [];
  const unplaced: string[] = [];
  rows.forEach(({ line, cells: row }, k) => {
    if (row.length > top.cells.length) {
      throw fault(shown, line, `has ${row.length} cells, more than line ${top.line} has.`);
    }
    const name = layout.name === undefined ? String(k) : row[layout.name];
    if (!name || name === '__proto__') throw fault(shown, line, 'this row has no usable name.');
    if (lines.has(name)) {
      throw fault(shown, line, `${quoted(name)} is on line ${lines.get(name)} too.`);
    }
    if (isTotal(name) && k === rows.length - 1)
      throw fault(shown, line, `${quoted(name)} sums up other rows, and is no agent. Remove it.`);
    lines.set(name, line);
    const point = layout.axes.map((column) => row[column] ?? '');
    const bad = point.find((cell) => !isMissing(cell) && cells.number(cell) === undefined);
    if (bad !== undefined) throw fault(shown, line, `${quoted(bad)} is not a number.`);
    if (point.some(isMissing)) unplaced.push(name);
    else placed.push([name, point.map((cell) => cells.number(cell)!)]);
  });

  checkNames([...lines.keys()], shown);

  // Where the agents are listed, the graph's builder names any of them that has no position.
  if (unplaced.length > 0 && !Array.isArray(topology.agents)) {
    const these = `${counted(unplaced.length, 'row')} with no position (${listed(unplaced)})`;
    if (topology.missing !== 'drop') {
      const advice = 'Set topology.missing: drop to leave them out.';
      throw fault(shown, lines.get(unplaced[0]), `it has ${these}. ${advice}`);
    }
    notes.push(`Left out ${these}.`);
  }
  const inlined = { ...topology, positions: Object.fromEntries(placed) };
  delete inlined.columns;
  if (!layout.onEarth || topology.distance) return inlined;
  notes.push('Its positions are latitudes and longitudes, so the radius is in km.');
  return { ...inlined, distance: 'great-circle' };
}
