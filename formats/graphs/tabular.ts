/** The formats that are rows of cells: edge lists, adjacency matrices and adjacency lists. */
import type { TopologyOf } from '../../core/experiment/topology-schema.js';
import { checkSize } from '../../core/graph/simple.js';
import { counted } from '../../core/text.js';
import { isNumeric, isWhole, truthOf } from '../tables/numbers.js';
import { isAdjacencyList, nameInList, readAdjacencyList } from './adjacency-list.js';
import {
  allCellsOf,
  endColumns,
  plainName,
  withoutRowNames,
  withoutTitle,
  type Cells,
} from './cells.js';
import { checkCounts, checkNoArrows, checkNotIndexed, checkNotMetis } from './edge-doubts.js';
import { emptyListing, fault, quoted, type Listing } from './listing.js';
import { squareOf, type Square } from './square.js';
import { withTuplesQuoted } from './tuples.js';

type File = TopologyOf<'file'>;

/** How the SNAP and KONECT collections say, in a comment, that the order of the ends matters. */
const DIRECTED = /^(#\s*directed\b|%\s*asym\b)/im;
const UNDIRECTED = /^(#\s*undirected\b|%\s*(sym|bip)\b)/im;
/** KONECT's first line. The two columns of a bipartite graph number two different sets. */
const KONECT = /^\s*%\s*(sym|asym|bip)\b/i;
/** networkx ends each edge with its attributes. */
const ATTRIBUTES = /[ \t,;]\{('.{0,2000})?\}[ \t]*$/gm;
/** How NumPy and pandas save a whole number that stands beside weights. */
const FLOAT = /^(\d+\.0+|\d\.\d+e\+\d+)$/;
/** The header of a table of positions, whose numbers could pass for names. */
const POSITIONS =
  /^[^,]*,(x,y|lat(itude)?,(lon|lng|long|longitude)|(lon|lng|long|longitude),lat(itude)?)(,|$)/;

function adjacency({ labels, rows }: Square, { number }: Cells, shown: string): Listing {
  const ids = labels ?? rows.map((_, k) => String(k));
  const listing = { ...emptyListing(), nodes: ids.map((id) => ({ id })) };
  rows.forEach(({ line, cells }, k) => {
    // Each edge stands in two rows.
    checkSize(0, (listing.arcs.length - k) / 2);
    ids.forEach((to, l) => {
      if (k === l && /^[-x]?$/i.test(cells[l])) return;
      const value = number(cells[l]);
      if (value === undefined) {
        const detail = `the entry for agent ${to} is ${quoted(cells[l])}, not a number.`;
        throw fault(shown, line, `${detail} Write 0 for no edge.`);
      }
      if (value === 0) return;
      listing.arcs.push([ids[k], to]);
      listing.weighted ||= value !== 1;
    });
  });
  return listing;
}

/** Two or three edges can be a square of numbers too. */
function isSurelyMatrix({ sided, rows }: Square, { number }: Cells): boolean {
  if (rows.length > 3 || sided) return true;
  const values = rows.map((row) => row.cells.map((cell) => number(cell)));
  return (
    values.flat().every((value) => value === 0 || value === 1) ||
    values.some((row) => !row.slice(0, 2).every(Number.isInteger)) ||
    values.every((row, k) => row[k] === 0 && row.every((value, l) => value === values[l]?.[k]))
  );
}

/** A first row that joins two names seen nowhere else is no edge, if it reads as a header. */
function hasHeader({ rows, number }: Cells): boolean {
  const [first, ...rest] = rows;
  const named = endColumns(rows);
  const ends = named ?? [0, 1];
  const names = new Set(rest.flatMap((row) => ends.map((column) => row.cells[column] ?? '')));
  if (ends.some((column) => names.has(first.cells[column]))) return false;
  if (rest.length === 0) return named !== undefined && first.cells[ends[0]].length > 1;
  const isText = (cell = '') => cell !== '' && number(cell) === undefined;
  const headsNumbers = (cell: string, column: number) =>
    isText(cell) && !rest.some((row) => isText(row.cells[column]));
  return named !== undefined || first.cells.some(headsNumbers);
}

/** `marked` says that the file's own marks show every row to be an edge. */
function edgeList(
  given: Cells,
  file: File,
  text: string,
  marked: boolean,
  notes: string[],
): Listing {
  const konect = KONECT.exec(text)?.[1].toLowerCase();
  const cells = file.header === false ? given : withoutRowNames(given);
  const headed = file.header ?? (cells !== given || hasHeader(cells));
  if (file.header === undefined && !headed && !marked) checkCounts(cells, file.path);
  if (!headed && !file.format) checkNotIndexed(cells, file.path);
  checkNoArrows(cells, file.path);
  const directed = DIRECTED.test(text) || (file.directed && !UNDIRECTED.test(text));
  const spaced = !/[,;|\t]/.test(text);
  const header = headed ? cells.rows[0] : undefined;
  const rows = cells.rows.slice(header ? 1 : 0);
  const named = header && endColumns(cells.rows);
  const ends = named ?? [0, 1];
  const guessed = header && !named && !file.format && !file.header;
  if (guessed && POSITIONS.test(given.rows[0].cells.map(plainName).join())) {
    const advice =
      'Write topology: { kind: geometric, positions: FILE, radius: R }, or else set topology.format: edges.';
    throw fault(file.path, header.line, `its columns are positions, not edges. ${advice}`);
  }
  const typeColumn = header?.cells.findIndex((cell) => plainName(cell) === 'type') ?? -1;
  // Counts say nothing of the columns below them.
  const counts = header?.cells.every(isWhole);
  if (file.directed && header && !named && !counts)
    notes.push(
      `Its arcs go from the first column to the second: ${header.cells.slice(0, 2).map(quoted).join(' → ')}.`,
    );
  const width = (counts && rows[0] ? rows[0] : cells.rows[0]).cells.length;
  const floats = rows.every((row) => ends.every((column) => FLOAT.test(row.cells[column])));
  const nameOf = (cell: string) => (floats ? String(Number(cell)) : cell);
  const listing = emptyListing();
  for (const { line, cells: row } of rows) {
    const [from, to] = ends.map((column) => row[column]);
    if (!from || !to) throw fault(file.path, line, 'an edge needs two names, one for each end.');
    const more = row.filter((cell, column) => cell && !ends.includes(column));
    const numeric = more.filter((cell) => cells.number(cell) !== undefined).length;
    const wordy = numeric < more.length;
    const optionalWeight = Math.max(width, row.length) === 3 && !wordy;
    const uneven = row.length !== width && !optionalWeight;
    if (header && !counts ? row.length > width : uneven || (spaced && wordy)) {
      const advice =
        'Write one edge a line, with commas between the names if they hold spaces, or set topology.format: adjacency-list.';
      throw fault(file.path, line, `has ${row.length} cells. ${advice}`);
    }
    listing.weighted ||= numeric > 0;
    const type = row[typeColumn]?.toLowerCase();
    const oneWay = type === 'directed' || (directed && type !== 'undirected');
    const [a, b] = [nameOf(from), nameOf(to)];
    listing[oneWay ? 'arcs' : 'edges'].push(
      konect === 'bip' ? [`left-${a}`, `right-${b}`] : [a, b],
    );
  }
  const [first, ...rest] = file.directed ? listing.arcs : listing.edges;
  if (first && !header && file.header === undefined)
    listing.strayFirst = !rest.some((pair) => pair.some((name) => first.includes(name)));
  return listing;
}

/** The rows as an adjacency list, if they are one or may be. `header` is the user's word on the first. */
function asList(all: Cells, header: boolean | undefined) {
  const [first, ...rest] = all.rows;
  if (!first) return { rows: all, isList: false };
  const own = new Set(first.cells.map(nameInList));
  const apart = () =>
    rest.length > 2 && !rest.some(({ cells }) => cells.some((it) => it && own.has(nameInList(it))));
  const headed = header ?? (!first.cells.some(isNumeric) && apart());
  const rows = headed ? { ...all, rows: all.rows.slice(1) } : all;
  const isList = isAdjacencyList(rows);
  return { rows, isList: isList === true || (!headed && header === undefined && isList) };
}

export function readTabular(text: string, file: File, notes: string[]): Listing {
  const written = text.replace(ATTRIBUTES, '');
  const bare = withTuplesQuoted(written);
  const listed = /^\d+: [^,\n]+,/m.test(bare) ? bare.replace(/^(\d+:) /gm, '$1,') : bare;
  const all = allCellsOf(listed, file.path);
  const attributed = text.search(ATTRIBUTES) >= 0;
  const marked = KONECT.test(text) || attributed;
  const given =
    file.format ?? (/\.adjlist(\.gz|\.bz2)?$/i.test(file.path) ? 'adjacency-list' : undefined);
  if (given !== 'edges') checkNotMetis(all, file.path);
  if (given === 'adjacency-list') {
    if (attributed)
      throw fault(
        file.path,
        undefined,
        'it is a multiline adjacency list. Save it with write_adjlist or write_edgelist.',
      );
    return readAdjacencyList({ ...all, rows: all.rows.slice(file.header ? 1 : 0) }, file);
  }
  const { rows, isList } =
    given || marked ? { rows: all, isList: false } : asList(all, file.header);
  if (isList === true) {
    notes.push('It is read as an adjacency list: each line has an agent, and then its neighbours.');
    return readAdjacencyList(rows, file);
  }
  // Tuples must not pass for a matrix with decimal commas.
  const told = marked || file.header !== undefined || (bare !== written && !isList);
  const format = given ?? (told ? 'edges' : undefined);
  const plain = withoutTitle(all, file.path, notes);
  const cells = { ...plain, number: (cell: string) => plain.number(cell) ?? truthOf(cell) };
  const [first] = cells.rows;
  if (format !== 'edges') {
    const square = squareOf(cells, file.path);
    if (square && (format || isSurelyMatrix(square, cells))) {
      return adjacency(square, cells, file.path);
    }
    if (isList) {
      const advice = 'Set topology.format to edges or to adjacency-list.';
      throw fault(
        file.path,
        undefined,
        `its rows could be edges with weights, or agents with their neighbours. ${advice}`,
      );
    }
    if (format || (first.cells.length > 4 && !endColumns(cells.rows))) {
      const shape = `${counted(cells.rows.length, 'row')} of ${counted(first.cells.length, 'cell')}`;
      const advice =
        'If each row is an edge, set topology.format: edges; if it is an agent and its neighbours, adjacency-list.';
      throw fault(file.path, undefined, `with ${shape} it is not a square matrix. ${advice}`);
    }
  }
  const listing = edgeList(cells, file, bare, marked, notes);
  listing.weighted ||= /['"]weight['"]:/.test(text);
  return listing;
}
