/** The ways in which an agent keeps rows. All are plain data, so that a thread can be sent them. */
import { copy } from '../vector.js';

export type Cells =
  | Uint8Array
  | Int8Array
  | Uint16Array
  | Int16Array
  | Uint32Array
  | Int32Array
  | Float32Array
  | Float64Array;

/** An array's rows in the file's own type. Feature i is (the cell `columns[i]` − `shifts[i]`) / `scales[i]`. */
export interface PackedRows {
  kind: 'packed';
  cells: Cells;
  /** Where each row starts in `cells`. */
  starts: Uint32Array;
  /** Unset where they are 0, 1, 2 and so on. */
  columns?: Int32Array;
  shifts: Float64Array;
  scales: Float64Array;
  intercept: boolean;
  targets: Float64Array;
}

/** Row r has the entries from `starts[r]` up to `starts[r + 1]`, in the order of their columns. */
export interface SparseRows {
  kind: 'sparse';
  starts: Uint32Array;
  columns: Uint32Array;
  values: Float64Array;
  /** What each column holds where a row has no entry. It is 0 unless the rows are `centred`. */
  absent: Float64Array;
  centred: boolean;
  /** Too wide to be written out in full for a gradient or a fingerprint. */
  wide: boolean;
  targets: Float64Array;
}

/** Doubles are row after row, each `width` long. */
export type RowSet = Float64Array | PackedRows | SparseRows;

export const isSparse = (rows?: RowSet): rows is SparseRows =>
  rows !== undefined && 'kind' in rows && rows.kind === 'sparse';

export const countOf = (rows: RowSet, width: number) =>
  rows instanceof Float64Array ? rows.length / width : rows.targets.length;

/** 0, 1, …, count − 1. */
export const placesUpTo = (count: number) => new Int32Array(count).map((_, place) => place);

export const isPacked = (rows: RowSet): rows is PackedRows =>
  'kind' in rows && rows.kind === 'packed';

/** Writes a row's cells before their shifts and scales, and then the intercept's 1. */
export function readCells(rows: PackedRows, row: number, out: Float64Array, at: number): void {
  const { cells, columns } = rows;
  const [start, n] = [rows.starts[row], rows.scales.length];
  if (columns) for (let i = 0; i < n; i++) out[at + i] = cells[start + columns[i]];
  else out.set(cells.subarray(start, start + n), at);
  if (rows.intercept) out[at + n] = 1;
}

function unpack(rows: PackedRows, row: number, out: Float64Array, at: number): void {
  const { shifts, scales } = rows;
  readCells(rows, row, out, at);
  for (let i = 0; i < scales.length; i++) out[at + i] = (out[at + i] - shifts[i]) / scales[i];
}

function scatter(rows: SparseRows, row: number, out: Float64Array, at: number): void {
  const { starts, columns, values } = rows;
  out.set(rows.absent, at);
  for (let j = starts[row]; j < starts[row + 1]; j++) out[at + columns[j]] = values[j];
}

/** Writes one row in full: `width` doubles, of which a target is the last. */
export function readRow(rows: RowSet, width: number, row: number, out: Float64Array, at: number) {
  if (rows instanceof Float64Array) return copy(out, at, rows, row * width, width);
  if (rows.kind === 'packed') unpack(rows, row, out, at);
  else scatter(rows, row, out, at);
  out[at + width - 1] = rows.targets[row];
}

/** Gives any row in full. The next call overwrites it. */
export function readerOf(rows: RowSet, width: number): (row: number) => Float64Array {
  const full = new Float64Array(width);
  return (row) => (readRow(rows, width, row, full, 0), full);
}
