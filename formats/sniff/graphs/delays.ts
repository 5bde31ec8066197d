/** Whether a delay file is a matrix or a long table, and which of its columns holds the times. */
import { InputError } from '../../../core/errors.js';
import type { DelayFile } from '../../../core/network/delay-schema.js';
import { listed, suggestion } from '../../../core/text.js';
import { plainName, type CellGrid } from '../../delimited.js';
import { fault } from '../../graphs/listing.js';
import type { SquareLayout } from '../../graphs/square.js';
import { lineFor } from '../sniffed.js';
import { endColumns, withoutRowNames } from './cells.js';
import { isOtherQuantity, isUnitColumn, unitCalled, tripKindIn, wordsOf } from './delay-names.js';
import { sniffSquare } from './square.js';

export interface LongLayout {
  ends: number[];
  time: number;
  /** The column that gives each time's unit, or −1. */
  unit: number;
  width: number;
}

/** `heading` is the name of the column of times or the matrix's corner, and `header` has all names. */
export type DelayRows = { cells: CellGrid; heading: string; header: string[] } & (
  { square: SquareLayout } | { square?: undefined; long: LongLayout }
);

const PREFERRED = [/^(avg|average|mean)$/, /^(median|p50)$/, /^(rtt|delay|latency)$/];

function timeColumn(header: string[], numeric: number[], file: DelayFile): number {
  const refuse = (detail: string) => new InputError(detail, 'network.delay.column');
  const names = numeric.map((at) => header[at] || String(at + 1));
  const choices = `${file.path} has times in ${listed(names, 20)}`;
  const { column } = file;
  if (column !== undefined) {
    const chosen = numeric.find((at) =>
      typeof column === 'number'
        ? at === column - 1
        : plainName(header[at] ?? '') === plainName(column),
    );
    if (chosen !== undefined) return chosen;
    throw refuse(`${choices}, but not in ${column}.${suggestion(String(column), names)}`);
  }
  const times = numeric.filter((at) => !isOtherQuantity(header[at] ?? ''));
  const [way, opposite] = file.roundTrip ? ['round', 'one'] : ['one', 'round'];
  const wanted = times.filter((at) => tripKindIn(header[at] ?? '') === way);
  const left = times.filter((at) => wanted.length === 0 || tripKindIn(header[at]) !== opposite);
  const called = (pattern: RegExp) =>
    left.filter((at) => wordsOf(header[at] ?? '').some((word) => pattern.test(word)));
  const found = [numeric, left, ...PREFERRED.map(called), wanted].find((it) => it.length === 1);
  if (found) return found[0];
  const example = lineFor('column', header[left[0] ?? numeric[0]] || numeric[0] + 1);
  throw refuse(`${choices}. Say which to use, by adding to network.delay a line like ${example}`);
}

function sniffLong({ rows, number }: CellGrid, file: DelayFile, notes: string[]): DelayRows {
  const top = rows[0].cells;
  const named = endColumns(rows);
  const headed = named || top.slice(1).every((cell) => cell && number(cell) === undefined);
  const header = headed ? top : [];
  const body = rows.slice(headed ? 1 : 0);
  const ends = named ?? [0, 1];
  const numeric = [...top.keys()].filter(
    (at) => !ends.includes(at) && body.some((row) => number(row.cells[at] ?? '') !== undefined),
  );
  const firsts = new Set(body.map((row) => row.cells[0]));
  if (numeric.length === 0 || (!named && header.slice(1).some((label) => firsts.has(label)))) {
    const forms =
      'a square matrix of times, nor a table with the columns source, target and a time';
    throw fault(file.path, undefined, `it is neither ${forms}.`);
  }
  const time = timeColumn(header, numeric, file);
  if (numeric.length > 1 && !file.column) notes.push(`The times are those of ${header[time]}.`);
  const unit = headed
    ? header.findIndex(isUnitColumn)
    : top.findIndex((cell, at) => at > time && (unitCalled(cell) ?? isOtherQuantity(cell)));
  const long = { ends, time, unit, width: top.length };
  return { cells: { rows: body, number }, heading: header[time] ?? '', header, long };
}

export function sniffDelayRows(cells: CellGrid, file: DelayFile, notes: string[]): DelayRows {
  const square = sniffSquare(cells);
  const top = cells.rows[0].cells;
  const inner = cells.rows.slice(square?.header ? 1 : 0, 5).map((it) => it.cells.map(cells.number));
  // Three measurements can be a square of numbers too. In a matrix a site is nearest to itself.
  const nearest = inner.every((row, k) => row.every((it) => (it ?? Infinity) >= (row[k] ?? 0)));
  if (!square || (square.side === undefined && inner.length === 3 && !nearest)) {
    // Under a header of numbers, the rows' names are those of a matrix that is not square.
    const worded = top.every((cell) => cells.number(cell) === undefined);
    return sniffLong(worded ? withoutRowNames(cells) : cells, file, notes);
  }
  if (file.column !== undefined)
    throw new InputError(`${file.path} is a matrix: leave this out.`, 'network.delay.column');
  const cornered = square.header && top.length >= cells.rows.length;
  return { cells, square, heading: cornered ? top[square.side ?? 0] : '', header: [] };
}
