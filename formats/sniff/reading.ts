import type { Cost } from '../../core/plugin.js';
import type { Reading } from '../tables/row-reader.js';
import type { ReadSettings } from '../tables/settings.js';
import type { Table } from '../tables/table.js';
import { noGuesses, sniffColumns } from './columns.js';
import { question, type Doubt } from './question.js';
import type { Sniffed } from './sniffed.js';

/** The cells that a sample holds, unless that leaves too few rows. */
const SAMPLE = { cells: 1e6, fewestRows: 25 };

/** Settles the columns of a table whose `first` rows are at hand. */
export function readingOf<Row>(
  table: Table<Row>,
  first: { rows: Row[]; whole: boolean; live?: boolean },
  given: ReadSettings,
  cost: Cost,
  shown: string,
): Sniffed & { reading: Reading } {
  const ask = (doubts: Doubt[]) => question(doubts, table, given, shown, first.live);
  // A general cost names its columns, and LIBSVM's are all features.
  if (given.sniff === false || !('target' in cost) || table.format === 'libsvm')
    return {
      settings: {},
      notes: [],
      reading: { settings: given, guesses: noGuesses(), ask, cost, shown },
    };
  const most = Math.max(SAMPLE.fewestRows, SAMPLE.cells / table.columns.length);
  const rows = first.rows.slice(0, most).flatMap((row) => {
    const cells = table.cells(row);
    return typeof cells === 'string' ? [] : [cells.map(String)];
  });
  const sample = { rows, whole: first.whole && first.rows.length <= most, live: first.live };
  const { settings, notes, guesses } = sniffColumns(table, sample, given, shown);
  return {
    settings,
    notes,
    reading: { settings: { ...given, ...settings }, guesses, ask, cost, shown },
  };
}
