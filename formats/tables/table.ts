import type { Hash } from 'node:crypto';
import type { Indices, ShardSummary, Suspicion } from '../../core/data/table-types.js';
import type { MaybeYield } from '../../core/maybe-yield.js';
import type { Numbers } from './numbers.js';
import type { ReadSettings } from './settings.js';

/** Text is trimmed, and is empty where a cell is missing. A format that has numbers gives them as they are. */
export type Cell = string | number;

export type DeclaredRole = 'a category' | Suspicion;

/** The columns of a table, and how one of its rows is cut into them. */
export interface Table<Row = unknown> {
  format: ShardSummary['format'];
  /** A name is '' where the file gives none. */
  columns: string[];
  named: boolean;
  numbers: Numbers;
  /** What the file itself says that a column is, by its place. */
  declared?: ReadonlyMap<number, DeclaredRole>;
  indices?: Indices;
  /** The values that it lists for its categories. Such a one as `NA` is then no missing cell. */
  declaredValues?: ReadonlySet<string>;
  /** A cell for each column, or what is wrong with the row. At the places `names`, 1.10 must not become 1.1. */
  cells(row: Row, names?: number[]): Cell[] | string;
  /** One cell, sooner, with no check on the rest of the row. */
  cell(row: Row, place: number, names?: number[]): Cell | undefined;
  /** Of a sparse format: the row's last cell, and those of its others that are written, with their places. */
  pairs?(row: Row): { label: string; places: number[]; cells: string[] } | string;
}

/** A table in a file, which can be scanned any number of times without being held in memory. */
export interface StoredTable<Row = unknown> extends Table<Row> {
  /** Its first rows, and whether it has no others. */
  head: { rows: Row[]; whole: boolean };
  /** What messages count. */
  unit: 'line' | 'row';
  /**
   * Visits every row with its line or its number from 1, and gives `hash` the contents.
   * Cells that are not at the `used` places may then be missing.
   */
  scan(visit: (row: Row, line: number) => void, hash?: Hash, used?: number[]): Promise<void>;
}

export interface OpenFile {
  path: string;
  /** Its name in messages. */
  shown: string;
  settings: ReadSettings;
  maybeYield: MaybeYield;
}
