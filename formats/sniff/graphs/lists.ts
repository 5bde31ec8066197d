/** Whether rows are an adjacency list. */
import type { CellGrid } from '../../delimited.js';
import { namesOf } from '../../graphs/adjacency-list.js';
import { isFiller } from '../../tables/dialect.js';
import { isNumeric } from '../../tables/numbers.js';

/** Rewrites lines such as 0:1:3, 0:1,3 and 0: [1, 3] with one delimiter. */
export function withoutColons(text: string): string {
  if (!text.includes(':')) return text;
  const lines = text.split('\n').filter((line) => !isFiller(line));
  if (lines.every((line) => !/[\s,;|]/.test(line.trim()))) return text.replaceAll(':', ',');
  if (!lines.every((line) => /^[^:,;|\t]+:[^:]*$/.test(line))) return text;
  const heads = new Set(lines.map((line) => line.split(':')[0]));
  if (heads.size < lines.length) return text;
  const gap = lines.some((line) => line.includes(',')) ? ',' : ' ';
  return text.replace(
    /^([^:\n]*:) ?(?:\[(.*)\],?$)?/gm,
    (_, head, list = '') => head + gap + list.replaceAll("'", ''),
  );
}

/** It is 'perhaps' where they could as well be edges with weights. */
function isAdjacencyList(cells: CellGrid): boolean | 'perhaps' {
  if (cells.rows.every((row) => /:$/.test(row.cells[0]) || row.cells[1] === ':')) return true;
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

/** With the rows below any header. `header` is the user's word on the first row. */
export function sniffList(all: CellGrid, header: boolean | undefined) {
  const [first, ...rest] = namesOf(all).map(({ own, neighbours }) => [own, ...neighbours]);
  const own = new Set(first);
  const apart = rest.length > 2 && !rest.some((names) => names.some((it) => own.has(it)));
  const headed = header ?? (apart && !first.some(isNumeric));
  const cells = { ...all, rows: all.rows.slice(headed ? 1 : 0) };
  const isList = cells.rows.length > 0 && isAdjacencyList(cells);
  return { cells, isList: isList === true || (!headed && header === undefined && isList) };
}
