/** Whether a graph file's rows are edges, a matrix or an adjacency list, and how they are laid out. */
import type { TopologyOf } from '../../../core/graph/schema.js';
import { counted } from '../../../core/text.js';
import { cellsOf, plainName, type CellGrid } from '../../delimited.js';
import type { EdgeLayout } from '../../graphs/edge-list.js';
import { fault, quoted, weightKey } from '../../graphs/listing.js';
import { withTuplesQuoted } from '../../graphs/networkx.js';
import type { SquareLayout } from '../../graphs/square.js';
import { isWhole, truthOf } from '../../tables/numbers.js';
import { endColumns, withoutRowNames, withoutTitle, wordsIn } from './cells.js';
import { checkCounts, checkNoArrows, checkNotIndexed, checkNotMetis } from './edge-doubts.js';
import { sniffList, withoutColons } from './lists.js';
import { axesIn } from './positions.js';
import { isSurelyAdjacency, sniffSquare } from './square.js';
import { askZeros, sniffZero } from './zeros.js';

type File = TopologyOf<'file'>;
type Rows = { cells: CellGrid } & (
  | { format: 'adjacency-list' }
  | { format: 'adjacency'; layout: SquareLayout }
  | { format: 'edges'; layout: EdgeLayout; strayFirst: boolean }
);

/** How the SNAP and KONECT collections say, in a comment, that the order of the ends matters. */
const DIRECTED = /^(#\s*directed\b|%\s*asym\b)/im;
const UNDIRECTED = /^(#\s*undirected\b|%\s*(sym|bip)\b)/im;
const KONECT = /^\s*%\s*(sym|asym|bip)\b/i;
/** How NumPy and pandas save a whole number that stands beside weights. */
const FLOAT = /^(\d+\.0+|\d\.\d+e\+\d+)$/;

/** A first row that joins two names seen nowhere else is no edge, if it reads as a header. */
function hasHeader({ rows: [first, ...rest], number }: CellGrid, named?: number[]): boolean {
  // pandas leaves the levels of an index unnamed.
  if (first.cells[0] === '' && first.cells[1] === '') return true;
  const ends = named ?? [0, 1];
  const isEnd = (name: string) => rest.some((row) => ends.some((at) => row.cells[at] === name));
  if (ends.some((column) => isEnd(first.cells[column]))) return false;
  if (named) return rest.length > 0 || first.cells[ends[0]].length > 1;
  const isText = (cell = '') => cell !== '' && number(cell) === undefined;
  const headsNumbers = (cell: string, at: number) =>
    isText(cell) && !rest.some((row) => isText(row.cells[at]));
  return rest.length > 0 && first.cells.some(headsNumbers);
}

/** A column of another name is asked about, if it is the only one and would take edges out. */
function weightColumn(header: string[], ends: number[], { rows, number }: CellGrid, file: File) {
  const others = [...header.keys()].filter((at) => !ends.includes(at));
  const called =
    others.find((at) => wordsIn(header[at]).some((word) => /^weights?$/.test(word))) ??
    others.find((at) => weightKey([header[at]]));
  if (called !== undefined || others.length !== 1) return called;
  const [at] = others;
  // pandas numbers a column that has no name.
  if (file.zeroBelow !== undefined || isWhole(header[at])) return at;
  const links = rows.filter(({ cells }) => cells[ends[0]] !== cells[ends[1]]);
  const weights = links.flatMap(({ cells }) => number(cells[at] ?? '') ?? []);
  const least = sniffZero(weights, file.path);
  if (new Set(weights.map((it) => Math.abs(it) < least)).size < 2) return undefined;
  const detail = `its column ${quoted(header[at])} may hold weights, and some are 0.`;
  throw askZeros(detail, least, file.path);
}

/** `marked` says that the file's own marks show every row to be an edge. */
function sniffEdges(
  given: CellGrid,
  file: File,
  text: string,
  marked: boolean,
  notes: string[],
): Rows {
  const all = file.header === false ? given : withoutRowNames(given);
  const [first] = all.rows;
  const called = endColumns(all.rows);
  const headed = file.header ?? (all !== given || hasHeader(all, called));
  if (file.header === undefined && !headed && !marked) checkCounts(all, file.path);
  if (!headed && !file.format) checkNotIndexed(all, file.path);
  checkNoArrows(all, file.path);
  const cells = { ...all, rows: all.rows.slice(headed ? 1 : 0) };
  const ends = (headed && called) || [0, 1];
  // Counts say nothing of the columns below them.
  const header = headed && !first.cells.every(isWhole) ? first.cells : undefined;
  if (header && !called) {
    if (
      !file.format &&
      !file.header &&
      axesIn(given.rows[0].cells).some((it) => !it.rest && Math.min(...it.axes) === 1)
    ) {
      const advice =
        'Write topology: { kind: geometric, positions: FILE, radius: R }, or else set topology.format: edges.';
      throw fault(file.path, first.line, `its columns are positions, not edges. ${advice}`);
    }
    const order = header.slice(0, 2).map(quoted).join(' → ');
    if (file.directed) notes.push(`Its arcs go from the first column to the second: ${order}.`);
  }
  const layout = {
    ends,
    weight: header ? weightColumn(header, ends, cells, file) : 2,
    type: header?.map(plainName).indexOf('type'),
    directed: DIRECTED.test(text) || (file.directed && !UNDIRECTED.test(text)),
    bipartite: KONECT.exec(text)?.[1].toLowerCase() === 'bip',
    floats: cells.rows.every((row) => ends.every((column) => FLOAT.test(row.cells[column]))),
    named: header?.length,
    width: cells.rows[0]?.cells.length,
    spaced: !/[,;|\t]/.test(text),
  };
  const meets = (row: string[]) => ends.some((at) => first.cells.slice(0, 2).includes(row[at]));
  const mayBeHeader = !headed && file.header === undefined;
  const strayFirst = mayBeHeader && !cells.rows.some((row) => row !== first && meets(row.cells));
  return { format: 'edges', cells, layout, strayFirst };
}

/** `attributed` says that its lines ended in networkx's attributes. */
export function sniffRows(text: string, attributed: boolean, file: File, notes: string[]): Rows {
  const refusal = (detail: string) => fault(file.path, undefined, detail);
  const bare = withTuplesQuoted(text);
  const all = cellsOf(file.format === 'edges' ? bare : withoutColons(bare), file.path);
  if (all.rows.length === 0) throw refusal('it has no rows.');
  const marked = KONECT.test(text) || attributed;
  const given =
    file.format ?? (/\.adjlist(\.gz|\.bz2)?$/i.test(file.path) ? 'adjacency-list' : undefined);
  if (given !== 'edges') checkNotMetis(all, file.path);
  if (attributed && (given === 'adjacency-list' || all.rows.some((row) => !row.cells[1])))
    throw refusal(
      'it is a multiline adjacency list. Save it with write_adjlist or write_edgelist.',
    );
  if (given === 'adjacency-list')
    return { format: given, cells: { ...all, rows: all.rows.slice(file.header ? 1 : 0) } };
  const list = given || marked ? undefined : sniffList(all, file.header);
  if (list?.isList === true) {
    notes.push('It is read as an adjacency list: each line has an agent, and then its neighbours.');
    return { format: 'adjacency-list', cells: list.cells };
  }
  const plain = withoutTitle(all, file.path, notes);
  const cells = { ...plain, number: (cell: string) => plain.number(cell) ?? truthOf(cell) };
  // Tuples must not pass for a matrix with decimal commas.
  const told = marked || file.header !== undefined || (bare !== text && !list?.isList);
  if (given ? given === 'edges' : told) return sniffEdges(cells, file, bare, marked, notes);
  const layout = sniffSquare(cells);
  const inner = cells.rows.slice(layout?.header ? 1 : 0, 5).map((it) => it.cells.map(cells.number));
  if (layout && (given || layout.side !== undefined || isSurelyAdjacency(inner)))
    return { format: 'adjacency', cells, layout };
  const advice =
    'If each row is an edge, set topology.format: edges; if it is an agent and its neighbours, adjacency-list.';
  if (list?.isList)
    throw refusal(
      `its rows could be edges with weights, or agents with their neighbours. ${advice}`,
    );
  const { length } = cells.rows[0].cells;
  if (given || (length > 4 && !endColumns(cells.rows))) {
    const shape = `${counted(cells.rows.length, 'row')} of ${counted(length, 'cell')}`;
    throw refusal(`with ${shape} it is not a square matrix. ${advice}`);
  }
  return sniffEdges(cells, file, bare, marked, notes);
}
