import { InputError } from '../../core/errors.js';

/** Past any of these a table is refused. */
export const TABLE_LIMITS = {
  /** Once unpacked. */
  fileBytes: 2e9,
  columns: 100_001,
  lineLength: 8_000_000,
  /** Rows × columns that one process keeps, at 8 bytes each. */
  numbers: 250_000_000,
  /** Of an IDX or .npy file. Every node keeps the targets of all. */
  arrayRows: 20_000_000,
  labels: 1000,
  categoryValues: 256,
} as const;

export function checkWidth(columns: number, shown: string): void {
  if (columns <= TABLE_LIMITS.columns) return;
  const [has, limit] = [columns, TABLE_LIMITS.columns].map((n) => n.toLocaleString('en-US'));
  throw new InputError(`${shown} is too wide: it has ${has} columns, and the limit is ${limit}`);
}

/** How many rows of a table with so many `columns` are kept for the sniffer. */
export const headSize = (columns: number) =>
  Math.max(25, Math.min(1000, Math.floor(1e6 / columns)));
