/** What the formats that have a row on each line share. */
import { InputError } from '../../core/errors.js';
import { isFiller, mayBeRow } from './dialect.js';
import { linesOf } from './lines.js';
import type { Records, TextRecord } from './records.js';
import type { OpenFile, StoredTable, Table } from './table.js';

export interface TextTable extends Table<string> {
  /** Starts a pass over its lines. */
  records(): Records;
  /** False for a title or a header. */
  isRow(record: TextRecord): boolean;
}

/** A file's first lines, and whether it has no others. */
export interface Head {
  lines: string[];
  whole: boolean;
}

const HEAD = { rows: 1000, lines: 100_000, characters: 2e6, fewestRows: 3 };

export function checkText(line: string, shown: string): void {
  if (line.includes('\0')) throw new InputError(`${shown} is not UTF-8 text`);
}

export async function headOf(path: string, shown: string): Promise<Head> {
  const lines: string[] = [];
  let rows = 0;
  let characters = 0;
  for await (const batch of linesOf(path, shown)) {
    for (const text of batch) {
      const enough = characters > HEAD.characters ? HEAD.fewestRows : HEAD.rows;
      if (rows >= enough || lines.length === HEAD.lines) return { lines, whole: false };
      checkText(text, shown);
      lines.push(text);
      if (isFiller(text) && !mayBeRow(text)) continue;
      characters += text.length;
      rows++;
    }
  }
  return { lines, whole: true };
}

/** The rows among a table's first lines. */
export function rowsIn(table: TextTable, lines: string[]): string[] {
  const records = table.records();
  return lines.flatMap((text, i) => {
    const record = records.push(text, i + 1);
    return record && table.isRow(record) ? record.text : [];
  });
}

export function storedText(
  table: TextTable,
  head: Head,
  { path, shown, maybeYield }: OpenFile,
): StoredTable<string> {
  return {
    ...table,
    head: { rows: rowsIn(table, head.lines), whole: head.whole },
    unit: 'line',
    async scan(visit, hash) {
      const records = table.records();
      let line = 0;
      for await (const lines of linesOf(path, shown, hash)) {
        for (const text of lines) {
          const record = records.push(text, ++line);
          if (record && table.isRow(record)) visit(record.text, record.line);
        }
        await maybeYield();
      }
      records.end();
    },
  };
}
