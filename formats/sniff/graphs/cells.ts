/** What edge lists, matrices, positions and delay tables share: titles, row names and the two ends. */
import { listed } from '../../../core/text.js';
import { plainName, type CellGrid, type Row } from '../../delimited.js';
import { fault } from '../../graphs/listing.js';

/** In small letters. A capital after a small letter starts a word. */
export const wordsIn = (name: string): string[] =>
  name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .match(/[\p{L}\d]+/gu) ?? [];

const END_NAMES = [
  /^(source|src|from|origin|start|sender)(node|id|nodeid|region|site|host|name)?$|^(u|i|(node|id|site|vertex)[1a]|v1)$/,
  /^(target|dst|dest|destination|to|end|receiver)(node|id|nodeid|region|site|host|name)?$|^(v|j|(node|id|site|vertex)[2b]|v2)$/,
];

/** The columns that the first row names as a link's two ends, if it names both. */
export function endColumns([{ cells }, ...body]: Row[]): number[] | undefined {
  const names = cells.map(plainName);
  const ends = END_NAMES.map((pattern) => names.findIndex((name) => pattern.test(name)));
  if (ends.includes(-1)) return undefined;
  // node1 and node2 may as well be agents.
  const isAgent = (name: string) => body.some((row) => row.cells.includes(name));
  const series = names.some((name) => /^(node|id|site|vertex|v)[3c]$/.test(name));
  return series || ends.some((column) => isAgent(cells[column])) ? undefined : ends;
}

/** Gives R's header the empty cell that it leaves out above the row names, which count upwards. */
export function withCorner(cells: CellGrid): CellGrid {
  const [top, ...body] = cells.rows;
  const lacksOne =
    body.length > 1 &&
    top.cells.every((cell) => cell && cells.number(cell) === undefined) &&
    body.every(
      (row, i) =>
        row.cells.length === top.cells.length + 1 &&
        /^\d+$/.test(row.cells[0]) &&
        Number(row.cells[0]) > (i > 0 ? Number(body[i - 1].cells[0]) : 0),
    );
  return lacksOne ? { ...cells, rows: [{ ...top, cells: ['', ...top.cells] }, ...body] } : cells;
}

/** Whether the first column only numbers the rows, as R and pandas write one. */
export const isIndexed = ([{ cells: top }, ...body]: Row[]) =>
  /^(|#|index|rownames?|edge|edgeid|unnamed:0)$/.test(plainName(top[0])) &&
  top[1] !== '' &&
  body.every((row) => /^\w?\d+$/.test(row.cells[0])) &&
  (top[0] === '' || new Set(body.map((row) => row.cells[0])).size === body.length);

/** A list of links without such a column. */
export function withoutRowNames(given: CellGrid): CellGrid {
  const cells = withCorner(given);
  const [corner, ...names] = cells.rows[0].cells;
  const worded = corner === '' || names.every((cell) => cells.number(cell) === undefined);
  if (names.length < 2 || !worded || !isIndexed(cells.rows)) return cells;
  return { ...cells, rows: cells.rows.map((row) => ({ ...row, cells: row.cells.slice(1) })) };
}

export function withoutTitle(cells: CellGrid, shown: string, notes: string[]): CellGrid {
  if (cells.rows.length === 0) throw fault(shown, undefined, 'it has no rows.');
  const start = cells.rows.findIndex((row) => row.cells.slice(1).some(Boolean));
  const advice = 'Separate them by spaces, tabs, commas, semicolons or bars.';
  if (start < 0) throw fault(shown, cells.rows[0].line, `no row has two cells or more. ${advice}`);
  const titles = cells.rows.slice(0, start).map((row) => row.line);
  if (start > 0) notes.push(`Passed over line ${listed(titles)} as a title.`);
  return { ...cells, rows: cells.rows.slice(start) };
}
