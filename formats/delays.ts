/** Measured times between sites: a matrix, or a long table with a row for each measurement. */
import type { Delay, DelayFile } from '../core/network/delay-schema.js';
import { LIMITS } from '../core/limits.js';
import { oneSidedZeros } from '../core/network/measured.js';
import { counted, sortNames } from '../core/text.js';
import { cellsOf, cellsOfNumbers, type CellGrid } from './delimited.js';
import { fault, noteLookalikes, quoted } from './graphs/listing.js';
import { readMatrixMarket } from './graphs/matrix-market.js';
import type { Contents } from './graphs/matrix.js';
import { readSquare } from './graphs/square.js';
import { withoutTitle } from './sniff/graphs/cells.js';
import { sniffRoundTrip, sniffUnit, unitCalled, type Unit } from './sniff/graphs/delay-names.js';
import { sniffDelayRows, type DelayRows } from './sniff/graphs/delays.js';
import { sniffFormat } from './sniff/graphs/format.js';
import { isComment } from './tables/dialect.js';
import { isMissing } from './tables/numbers.js';

type Matrix = Extract<Delay, { kind: 'matrix' }>;

interface Measurement {
  line: number;
  from: string;
  to: string;
  cell: string;
  /** Where the cell or its row gives one. */
  unit?: string;
}

const MOST_SITES = 1000;
const UNIT_IN_CELL = /^(.{0,40}[\d.])\s?([mnuµμ]?s)$/;

const inMilliseconds = (value: number, unit: Unit) =>
  unit === 's' ? value * 1000 : value / { ms: 1, us: 1e3, ns: 1e6 }[unit];

function checkSites(count: number, shown: string): void {
  if (count > MOST_SITES)
    throw fault(shown, undefined, `it has more than the limit of ${counted(MOST_SITES, 'site')}.`);
}

function cellsIn(contents: Contents, shown: string, notes: string[]): CellGrid {
  if (typeof contents !== 'string') return cellsOfNumbers(contents);
  const format = sniffFormat(contents, shown);
  if (format === 'matrix-market') {
    const { size, entries } = readMatrixMarket(contents, shown);
    checkSites(size, shown);
    const sites = Array.from({ length: size }, (_, k) => k + 1);
    const rows = sites.map((k) => sites.map((l) => (k === l ? 0 : NaN)));
    for (const [k, l, time] of entries) rows[k][l] = time;
    return cellsOfNumbers([sites, ...rows]);
  }
  const { rows, number } = withoutTitle(cellsOf(contents, shown), shown, notes);
  return { rows, number: (cell) => number(cell.replace(UNIT_IN_CELL, '$1')) };
}

function measurementsOf(found: DelayRows, shown: string): Measurement[] {
  const unitOf = (cell = '', beside = '') => UNIT_IN_CELL.exec(cell)?.[2] ?? beside.toLowerCase();
  if (found.square) {
    const square = readSquare(found.cells.rows, found.square, shown);
    checkSites(square.rows.length, shown);
    const labels = square.labels ?? square.rows.map((_, k) => String(k));
    return square.rows.flatMap(({ line, cells }, k) =>
      cells.map((cell, l) => ({ line, from: labels[k], to: labels[l], cell, unit: unitOf(cell) })),
    );
  }
  const { ends, time, unit, width } = found.long;
  return found.cells.rows.map(({ line, cells }) => {
    const [from, to] = ends.map((at) => cells[at]);
    if (!from || !to) throw fault(shown, line, 'a time needs two sites, one for each end.');
    if (cells.length > width)
      throw fault(shown, line, `has ${cells.length} cells, and the first row has ${width}.`);
    return { line, from, to, cell: cells[time] ?? '', unit: unitOf(cells[time], cells[unit]) };
  });
}

export function parseDelays(contents: Contents, file: DelayFile, notes: string[]): Matrix {
  const { path, sites } = file;
  const cells = cellsIn(contents, path, notes);
  const found = sniffDelayRows(cells, file, notes);
  const measured = measurementsOf(found, path);
  const labels = sortNames(new Set(measured.flatMap(({ from, to }) => [from, to])));
  checkSites(labels.length, path);
  noteLookalikes(labels, notes);
  const remarks = (typeof contents === 'string' ? contents.split(/\r\n?|\n/) : [])
    .filter((line, i) => i + 1 < cells.rows[0].line || isComment(line))
    .map((line) => line.slice(0, 500));
  const names = { ...found, remarks };
  let usual: Unit | undefined;
  const place = new Map(labels.map((label, k) => [label, k]));
  const sums = labels.map(() => new Float64Array(labels.length));
  const counts = labels.map(() => new Uint32Array(labels.length));
  let repeats = 0;
  for (const { line, from, to, cell, unit } of measured) {
    if (isMissing(cell)) continue;
    const own = unit ? unitCalled(unit) : (usual ??= sniffUnit(names, file));
    if (!own) throw fault(path, line, `the unit ${quoted(unit!)} is not s, ms, us or ns.`);
    const time = inMilliseconds(cells.number(cell) ?? NaN, own);
    if (!(time >= 0 && time <= LIMITS.delayMs)) {
      const detail = `${quoted(cell)}, from ${from} to ${to}, is not a time from 0 to an hour.`;
      throw fault(path, line, `${detail} Leave it empty if it was not measured.`);
    }
    const [k, l] = [place.get(from)!, place.get(to)!];
    sums[k][l] += time;
    if (++counts[k][l] === 2) repeats++;
  }
  if (repeats > 0) notes.push(`Took the mean for ${counted(repeats, 'pair')} measured again.`);
  const roundTrip = file.roundTrip ?? sniffRoundTrip(names, file, notes);
  const ms = sums.map((row, k) =>
    [...row].map((sum, l) => (counts[k][l] ? sum / counts[k][l] : null)),
  );
  // A triangular matrix is filled with zeros, and a measurement that failed may be one.
  const zeros = oneSidedZeros({ labels, ms });
  for (const [k, l] of zeros.places) ms[k][l] = null;
  if (zeros.text)
    notes.push(`${zeros.text} It counts as not measured, so the opposite time is used.`);
  return { kind: 'matrix', labels, ms, source: path, roundTrip, ...(sites && { sites }) };
}
