/** Which columns of a table of positions hold the names and the coordinates. */
import type { TopologyOf } from '../../../core/graph/schema.js';
import { counted, listed } from '../../../core/text.js';
import { plainName, type CellGrid } from '../../delimited.js';
import { fault } from '../../graphs/listing.js';
import { isMissing, isWhole } from '../../tables/numbers.js';
import { couldBeHeader } from '../first-row.js';
import { lineFor } from '../sniffed.js';
import { isIndexed, wordsIn } from './cells.js';

export interface PositionLayout {
  header: boolean;
  /** The column of names. Without one the rows are numbered from 0. */
  name?: number;
  axes: number[];
  /** The axes are the longitude and the latitude. */
  onEarth: boolean;
}

const FILLER = 'pos(?:ition)?|loc(?:ation)?|coord(?:inate)?s?|deg(?:rees)?|[ck]?m';
const FILLERS = new RegExp(`^(${FILLER})$`);
const SYSTEMS = [
  ['lon|lng|long|longitude', 'lat|latitude'],
  ['x|easting', 'y|northing', 'z'],
].map((axes) => axes.map((axis) => new RegExp(`^(pos|loc|coord)?(${axis})(${FILLER})?$`)));

/** The sets of columns whose names differ only in the axis, as gps_lat and gps_lon do. Plain ones alone, if any. */
export function axesIn(header: string[], fewest = 2) {
  const names = header.map((cell) => wordsIn(cell.replace(/[([].*/, '')));
  const sets = SYSTEMS.flatMap((system, kind) => {
    const columns = system.map((axis) => {
      const byRest = new Map<string, number>();
      names.forEach((words, column) => {
        const at = words.findIndex((word) => axis.test(word));
        const rest = words.filter((it, i) => i !== at && !FILLERS.test(it)).join();
        if (at >= 0 && !byRest.has(rest)) byRest.set(rest, column);
      });
      return byRest;
    });
    return [...columns[0].keys()].flatMap((rest) => {
      const axes = columns.flatMap((byRest) => byRest.get(rest) ?? []);
      const whole = axes.length >= (kind === 0 || rest ? 2 : fewest);
      return whole ? { rest, axes, onEarth: kind === 0 } : [];
    });
  });
  return sets.some(({ rest }) => !rest) ? [sets.find(({ rest }) => !rest)!] : sets;
}

function byNames(header: string[], { rows, number }: CellGrid, shown: string) {
  const [found, ...others] = axesIn(header, header.length > 2 ? 2 : 1);
  if (!found || others.length > 0) {
    const what = `${found ? 'several sets of' : 'no'} coordinates are among ${listed(header)}`;
    const example = header.map((_, at) => ['name', 'x', 'y'][at + +(header.length < 3)] ?? 'other');
    const advice = `Say which is x, y and perhaps z, or lat and lon, by adding to topology a line like ${lineFor('columns', example)}`;
    throw fault(shown, rows[0].line, `${what}. ${advice}`);
  }
  const names = header.map((cell) => plainName(cell.replace(/[([].*/, '')));
  const called = [/^(id|(agent|node|station|sensor|site|mote)(id)?)$/, /^(name|label)$/]
    .map((pattern) => names.findIndex((name) => pattern.test(name)))
    .find((column) => column >= 0);
  // Beside pandas' index, the names are the words of the next column.
  const next = new Set(
    rows.map((row) => row.cells[1] ?? '').filter((it) => number(it) === undefined),
  );
  const first = isIndexed(rows) && next.size === rows.length ? 1 : 0;
  const isAxis = found.axes.includes(first) || /^[xyz]$/.test(names[first]);
  return { name: called ?? (isAxis ? undefined : first), axes: found.axes, onEarth: found.onEarth };
}

/** The header that the file lacks: `x y`, `name x y`, `x y z` or `name x y z`. */
function bareHeader({ rows, number }: CellGrid, onEarth: boolean, shown: string): string[] {
  const refusal = (why: string, example: string) =>
    fault(
      shown,
      rows[0].line,
      `${why}. Name its columns in a header, or as in topology.columns: [${example}].`,
    );
  const width = rows[0].cells.length;
  if (width > 4)
    throw refusal('it has more than a name and three coordinates', 'name, x, y, other, other');
  const valuesIn = (column: number) => rows.map((row) => number(row.cells[column] ?? '') ?? 0);
  const firsts = rows.map((row) => row.cells[0]);
  const mayName = width === 3 && firsts.every((it) => isWhole(it) || number(it) === undefined);
  // Names that are numbers count upwards, or stand out among coordinates that are not whole.
  const unlikeRest =
    !firsts.every(isWhole) ||
    firsts.every((cell, k) => Number(cell) === Number(firsts[0]) + k) ||
    [1, 2].every((column) => !valuesIn(column).every(Number.isInteger));
  if (mayName && !unlikeRest && !onEarth)
    throw refusal('its first column could hold names or coordinates', 'name, x, y');
  const name =
    width === 4 || mayName || firsts.every((it) => number(it) === undefined) ? ['name'] : [];
  if (!onEarth) return [...name, 'x', 'y', 'z'].slice(0, width);
  const beyond = [-2, -1].map((at) => valuesIn(width + at).some((it) => Math.abs(it) > 90));
  if (width - name.length !== 2 || beyond[0] === beyond[1])
    throw refusal(
      'nothing tells its latitude from its longitude',
      [...name, 'lat, lon'].join(', '),
    );
  return [...name, ...beyond.map((it) => (it ? 'longitude' : 'latitude'))];
}

/** `above` is the line before the first row, which may be a comment such as "# name lat lon". An array has none. */
export function sniffPositions(
  cells: CellGrid,
  above: string | undefined,
  { columns, distance }: TopologyOf<'geometric'>,
  shown: string,
  notes: string[],
): PositionLayout {
  const [{ line, cells: top }] = cells.rows;
  const isText = (cell: string) => !isMissing(cell) && cells.number(cell) === undefined;
  if (columns && columns.length !== top.length)
    throw fault(
      shown,
      line,
      `has ${counted(top.length, 'cell')}, and topology.columns names ${columns.length}.`,
    );
  const commented = above?.match(/[^\s,;|#%/]+/g) ?? [];
  // The comment "x y positions" is no header.
  const isHeader = axesIn(commented.length === top.length ? commented : []).some(
    ({ axes, onEarth }) => (onEarth && distance) || axes.includes(top.length - 1),
  );
  let names = columns ?? (top.slice(1).some(isText) ? top : isHeader ? commented : undefined);
  if (!names) {
    const advice =
      'Replace it with a header such as x,y, or set topology.columns if it is a position.';
    if (above !== undefined && couldBeHeader(cells.rows.map((row) => row.cells)))
      throw fault(shown, line, `its numbers could name or count the columns. ${advice}`);
    names = bareHeader(cells, distance === 'great-circle', shown);
    notes.push(`With no header, its columns are read as ${names.join(', ')}.`);
  }
  const layout = byNames(names, cells, shown);
  return { ...layout, header: layout.axes.every((column) => isText(top[column])) };
}
