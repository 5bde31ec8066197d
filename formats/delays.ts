/** Measured times between sites: a matrix, or a long table with a row for each measurement. */
import { InputError } from '../core/errors.js';
import type { Delay } from '../core/experiment/delay-schema.js';
import { LIMITS } from '../core/experiment/limits.js';
import { counted, listed, sortNames, suggestion } from '../core/text.js';
import {
  checkRemarks,
  inMilliseconds,
  isTime,
  unitCalled,
  unitIn,
  wordsOf,
} from './delay-units.js';
import { cellsOf, endColumns, plainName, withoutRowNames } from './graphs/cells.js';
import type { Cells, Row } from './graphs/cells.js';
import { fault, noteLookalikes, quoted } from './graphs/listing.js';
import { squareOf, type Square } from './graphs/square.js';
import { isComment } from './tables/dialect.js';
import { isMissing } from './tables/numbers.js';

type File = Extract<Delay, { kind: 'file' }>;
type Matrix = Extract<Delay, { kind: 'matrix' }>;

interface Times {
  /** The name of the column or of the matrix's corner, which may hold the unit. */
  heading: string;
  measured: { line: number; from: string; to: string; cell: string; unit?: string }[];
}

const MOST_SITES = 1000;
const UNIT_IN_CELL = /^(.{0,40}[\d.])\s?([mnuµμ]?s)$/;
const NO_TIME = /^(loss|lost|jitter|hops?|count|size|bytes|throughput|bandwidth|distance)$/;

function checkSites(count: number, shown: string): void {
  if (count > MOST_SITES)
    throw fault(shown, undefined, `it has more than the limit of ${counted(MOST_SITES, 'site')}.`);
}

function timeColumn(header: string[], others: number[], file: File): number {
  const refuse = (detail: string) => new InputError(detail, 'network.delay.column');
  const names = others.map((column) => header[column] || String(column + 1));
  const choices = `${file.path} has times in ${listed(names, 20)}`;
  const { column } = file;
  if (column !== undefined) {
    const chosen = others.find((at) =>
      typeof column === 'number'
        ? at === column - 1
        : plainName(header[at] ?? '') === plainName(column),
    );
    if (chosen !== undefined) return chosen;
    throw refuse(`${choices}, but not in ${column}.${suggestion(String(column), names)}`);
  }
  if (others.length === 1) return others[0];
  for (const pattern of [/^(avg|average|mean)$/, /^(median|p50)$/, /^(rtt|delay|latency)$/]) {
    const has = (k: number, it: RegExp) => wordsOf(names[k]).some((word) => it.test(word));
    const found = others.filter((_, k) => has(k, pattern) && !has(k, NO_TIME));
    if (found.length === 1) return found[0];
  }
  throw refuse(`${choices}. Say which to use.`);
}

function longTable({ rows, number }: Cells, file: File, notes: string[]): Times {
  const [top] = rows;
  const named = endColumns(rows);
  const headed = named || top.cells.slice(1).every((cell) => cell && number(cell) === undefined);
  const header = headed ? top.cells : [];
  const body: Row[] = rows.slice(headed ? 1 : 0);
  const ends = named ?? [0, 1];
  const others = [...top.cells.keys()].filter(
    (at) => !ends.includes(at) && body.some((row) => number(row.cells[at] ?? '') !== undefined),
  );
  const firsts = new Set(body.map((row) => row.cells[0]));
  if (others.length === 0 || (!named && header.slice(1).some((label) => firsts.has(label)))) {
    const forms =
      'a square matrix of times, nor a table with the columns source, target and a time';
    throw fault(file.path, undefined, `it is neither ${forms}.`);
  }
  const column = timeColumn(header, others, file);
  if (others.length > 1 && !file.column) notes.push(`The times are those of ${header[column]}.`);
  const unitColumn = headed
    ? header
        .map(wordsOf)
        .findIndex(
          (words) => /^units?$/.test(words.at(-1) ?? '') && words.slice(0, -1).every(isTime),
        )
    : top.cells.findIndex((cell, at) => at > column && unitCalled(cell));
  const measured = body.map(({ line, cells }) => {
    const [from, to] = ends.map((at) => cells[at]);
    if (!from || !to) throw fault(file.path, line, 'a time needs two sites, one for each end.');
    if (cells.length > top.cells.length) {
      throw fault(file.path, line, `has ${cells.length} cells, more than line ${top.line} has.`);
    }
    return { line, from, to, cell: cells[column] ?? '', unit: cells[unitColumn] };
  });
  return { heading: header[column] ?? '', measured };
}

/** Three measurements can be a square of numbers too. In a matrix a site is nearest to itself. */
function isSurelyMatrix({ sided, rows }: Square, { number }: Cells): boolean {
  if (sided || rows.length !== 3) return true;
  const times = rows.map((row) => row.cells.map(number));
  return times.every((row, k) => row.every((time) => (time ?? Infinity) >= (row[k] ?? 0)));
}

function timesOf(cells: Cells, file: File, notes: string[]): Times {
  const square = squareOf(cells, file.path);
  if (!square || !isSurelyMatrix(square, cells)) {
    // Under a header of numbers, the rows' names are those of a matrix that is not square.
    const worded = cells.rows[0].cells.every((cell) => cells.number(cell) === undefined);
    return longTable(worded ? withoutRowNames(cells) : cells, file, notes);
  }
  if (file.column !== undefined) {
    throw new InputError(`${file.path} is a matrix: leave this out.`, 'network.delay.column');
  }
  checkSites(square.rows.length, file.path);
  const labels = square.labels ?? square.rows.map((_, k) => String(k));
  const measured = square.rows.flatMap(({ line, cells: row }, k) =>
    labels.map((to, l) => ({ line, from: labels[k], to, cell: row[l] })),
  );
  const corner = cells.rows[0].cells[0];
  return { heading: labels.includes(corner) ? '' : corner, measured };
}

export function parseDelays(text: string, file: File, notes: string[]): Matrix {
  const { path, roundTrip, sites } = file;
  const plain = cellsOf(text, path, notes);
  const number = (cell: string) => plain.number(cell.replace(UNIT_IN_CELL, '$1'));
  const { heading, measured } = timesOf({ ...plain, number }, file, notes);
  const labels = sortNames(new Set(measured.flatMap(({ from, to }) => [from, to])));
  checkSites(labels.length, path);
  noteLookalikes(labels, notes);
  const unit = file.unit ?? unitIn(heading, path);
  const isRemark = (line: string, i: number) => i + 1 < plain.rows[0].line || isComment(line);
  if (!unit) checkRemarks(text.split(/\r\n?|\n/).filter(isRemark), path);
  const place = new Map(labels.map((label, k) => [label, k]));
  const sums = labels.map(() => new Float64Array(labels.length));
  const counts = labels.map(() => new Uint32Array(labels.length));
  let repeats = 0;
  for (const { line, from, to, cell, unit: beside } of measured) {
    if (isMissing(cell)) continue;
    const word = UNIT_IN_CELL.exec(cell)?.[2] ?? (beside?.toLowerCase() || unit) ?? 'ms';
    const own = unitCalled(word);
    if (!own) throw fault(path, line, `the unit ${quoted(word)} is not s, ms, us or ns.`);
    const time = inMilliseconds(number(cell) ?? NaN, own);
    if (!(time >= 0 && time <= LIMITS.delayMs)) {
      const detail = `${quoted(cell)}, from ${from} to ${to}, is not a time from 0 to an hour.`;
      throw fault(path, line, `${detail} Leave it empty if it was not measured.`);
    }
    const [k, l] = [place.get(from)!, place.get(to)!];
    sums[k][l] += time;
    if (++counts[k][l] === 2) repeats++;
  }
  if (repeats > 0) notes.push(`Took the mean for ${counted(repeats, 'pair')} measured again.`);
  if (!roundTrip && wordsOf(`${heading} ${path}`).some((word) => /^(rtts?|pings?)$/.test(word))) {
    notes.push(
      'The times are taken as one way. For round trips set network.delay.roundTrip: true.',
    );
  }
  const ms = sums.map((row, k) =>
    [...row].map((sum, l) => (counts[k][l] ? sum / counts[k][l] : null)),
  );
  return { kind: 'matrix', labels, ms, source: path, roundTrip, ...(sites && { sites }) };
}
