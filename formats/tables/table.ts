import type { ShardSummary } from '../../core/data/table-types.js';
import type { Dialect } from './dialect.js';
import type { Numbers } from './numbers.js';
import type { TextRecord } from './records.js';
import type { Need, Skim } from './skim.js';

/** How to read one table, whatever its format, as learned from its first lines. */
export interface Table {
  format: ShardSummary['format'];
  /** A name is '' where the file gives none. */
  columns: string[];
  named: boolean;
  numbers: Numbers;
  dialect?: Dialect;
  notes: string[];
  /** Whether a line that starts as a comment does is a row. Throws where that cannot be told. */
  isMarkedRow?: (text: string, line: number) => boolean;
  /** False for a title or a header. */
  isRow(record: TextRecord): boolean;
  /** A cell for each column, or what is wrong with the row. */
  cells(text: string): string[] | string;
  /** Of a sparse format: the row's last cell, and those of its others that are written, with their places. */
  pairs?(text: string): { label: string; places: number[]; cells: string[] } | string;
  /** One cell, sooner, with no check on the rest of the row. */
  cell(text: string, place: number): string | undefined;
  /** With a need for each column, and the numbers that mark a missing cell. Not every table can be skimmed. */
  skim(needs: Need[], missing: number[]): Skim | undefined;
}
