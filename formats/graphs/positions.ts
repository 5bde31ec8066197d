import type { TopologyOf } from '../../core/experiment/topology-schema.js';
import { checkSize } from '../../core/graph/simple.js';
import { counted, listed } from '../../core/text.js';
import { unmarked } from '../tables/dialect.js';
import { couldBeHeader } from '../sniff/first-row.js';
import { isMissing, isTotal, isWhole } from '../tables/numbers.js';
import { cellsOf, plainName, withCorner, type Cells, type Row } from './cells.js';
import { fault, quoted } from './listing.js';
import { checkNames } from './settle.js';

type Geometric = TopologyOf<'geometric'>;

interface Layout {
  /** The column of names. Without one the rows are numbered from 0. */
  name?: number;
  axes: number[];
  onEarth?: boolean;
}

function namedLayout(header: string[], line: number, shown: string): Layout {
  const names = header.map((cell) => plainName(cell.replace(/[([].*/, '')));
  const find = (...patterns: RegExp[]) =>
    patterns.map((it) => names.findIndex((name) => it.test(name))).filter((column) => column >= 0);
  const earth = find(/^(lon|lng|long|longitude)(deg)?$/, /^(lat|latitude)(deg)?$/);
  const plane = find(...['x', 'y', 'z'].map((it) => new RegExp(`^(pos)?${it}(pos|coord|k?m)?$`)));
  const axes = earth.length === 2 ? earth : plane;
  if (axes.length < (header.length > 2 ? 2 : 1)) {
    const advice = 'Name them x, y and perhaps z, or lat and lon.';
    throw fault(shown, line, `no coordinates are among ${listed(header)}. ${advice}`);
  }
  const [name] = find(/^(id|(agent|node|station|sensor|site|mote)(id)?)$/, /^(name|label)$/);
  const first = axes.includes(0) || plane.includes(0) ? undefined : 0;
  return { name: name ?? first, axes, onEarth: axes === earth };
}

/** A comment such as "# name lat lon", just above the `top` row. */
function commentedHeader(text: string, top: Row): string[] | undefined {
  const above = text.split(/\r\n?|\n/, top.line)[top.line - 2] ?? '';
  const names = unmarked(above)
    .trim()
    .split(/[\s,;|]+/);
  return names.length === top.cells.length && /\blat/i.test(above) ? names : undefined;
}

/** With no header: `x y`, `name x y`, `x y z` or `name x y z`. */
function bareLayout(
  { rows, number }: Cells,
  shown: string,
  onEarth: boolean,
  notes: string[],
): Layout {
  const refusal = (why: string, example: string) =>
    fault(
      shown,
      rows[0].line,
      `${why}. Name its columns in a header, or as in topology.columns: [${example}].`,
    );
  const width = rows[0].cells.length;
  if (width > 4)
    throw refusal(
      'it has more columns than a name and three coordinates',
      'name, x, y, other, other',
    );
  const firsts = rows.map((row) => row.cells[0]);
  const mayName =
    width === 3 && firsts.every((cell) => isWhole(cell) || number(cell) === undefined);
  // Names that are numbers count upwards, or stand out among coordinates that are not whole.
  const unlikeRest =
    !firsts.every(isWhole) ||
    firsts.every((cell, k) => k === 0 || Number(cell) === Number(firsts[k - 1]) + 1) ||
    [1, 2].every((column) =>
      rows.some((row) => !Number.isInteger(number(row.cells[column] ?? '') ?? 0)),
    );
  if (mayName && !unlikeRest && !onEarth)
    throw refusal('its first column could hold names or coordinates', 'name, x, y');
  const named = width === 4 || mayName || firsts.every((cell) => number(cell) === undefined);
  const axes = [...Array(width).keys()].slice(named ? 1 : 0);
  let words = ['x', 'y', 'z'].slice(0, axes.length);
  if (onEarth) {
    const longitudes = axes.filter((column) =>
      rows.some((row) => Math.abs(number(row.cells[column] ?? '') ?? 0) > 90),
    );
    if (axes.length !== 2 || longitudes.length !== 1)
      throw refusal(
        'nothing tells its latitude from its longitude',
        `${named ? 'name, ' : ''}lat, lon`,
      );
    words = axes.map((column) => (column === longitudes[0] ? 'longitude' : 'latitude'));
    if (axes[1] === longitudes[0]) axes.reverse();
  }
  notes.push(
    `With no header, its columns are read as ${[...(named ? ['name'] : []), ...words].join(', ')}.`,
  );
  return { name: named ? 0 : undefined, axes };
}

/** The topology with its file of positions replaced by the positions, by name. */
export function parsePositions(
  text: string,
  shown: string,
  topology: Geometric,
  notes: string[],
): Geometric {
  const { columns, ...settings } = topology;
  const cells = withCorner(cellsOf(text, shown, notes));
  const [top] = cells.rows;
  const headed = top.cells.slice(1).some((it) => !isMissing(it) && cells.number(it) === undefined);
  if (columns && columns.length !== top.cells.length) {
    throw fault(
      shown,
      top.line,
      `has ${counted(top.cells.length, 'cell')}, and topology.columns names ${columns.length}.`,
    );
  }
  const onEarth = topology.distance === 'great-circle';
  const header = columns ?? (headed ? top.cells : onEarth ? commentedHeader(text, top) : undefined);
  if (!header && couldBeHeader(cells.rows.map((row) => row.cells))) {
    const advice =
      'Replace it with a header such as x,y, or set topology.columns if it is a position.';
    throw fault(shown, top.line, `its numbers could name or count the columns. ${advice}`);
  }
  const layout = header
    ? namedLayout(header, top.line, shown)
    : bareLayout(cells, shown, onEarth, notes);
  // With `columns`, a header is a row that has no number where a coordinate belongs.
  const skipped = columns
    ? layout.axes.every(
        (it) => !isMissing(top.cells[it]) && cells.number(top.cells[it]) === undefined,
      )
    : headed;
  const rows = cells.rows.slice(skipped ? 1 : 0);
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
  const inlined = { ...settings, positions: Object.fromEntries(placed) };
  if (!layout.onEarth || topology.distance) return inlined;
  notes.push('Its positions are latitudes and longitudes, so the radius is in km.');
  return { ...inlined, distance: 'great-circle' };
}
