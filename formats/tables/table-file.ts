import { createHash } from 'node:crypto';
import { InputError } from '../../core/errors.js';
import type { FileData } from '../../core/experiment/table-schema.js';
import type { MaybeYield } from '../../core/maybe-yield.js';
import type { Cost } from '../../core/plugin.js';
import { checkFile, checkUnpacked } from '../text.js';
import { isFiller, mayBeRow } from './dialect.js';
import { widen } from './libsvm.js';
import { TABLE_LIMITS } from './limits.js';
import { linesOf } from './lines.js';
import { labelKey, quoted } from './names.js';
import { formatOf, recognize } from './recognize.js';
import { Records, type TextRecord } from './records.js';
import { RowReader } from './row-reader.js';
import type { Table } from './table.js';

const HEAD = { rows: 1000, lines: 100_000, characters: 2e6, fewestRows: 3 };

/** The first lines, from which the format, the header and the columns are learned. */
async function headOf(path: string, shown: string): Promise<string[]> {
  const head: string[] = [];
  let rows = 0;
  let characters = 0;
  for await (const lines of linesOf(path, shown)) {
    for (const text of lines) {
      head.push(text);
      if (head.length === HEAD.lines) return head;
      if (isFiller(text) && !mayBeRow(text)) continue;
      characters += text.length;
      if (++rows >= (characters > HEAD.characters ? HEAD.fewestRows : HEAD.rows)) return head;
    }
  }
  return head;
}

/** A table on disk, which can be scanned any number of times without being held in memory. */
export class TableFile {
  /** A class label's code is its place here. */
  readonly labels: string[] = [];
  /** Known after the first scan. Line endings and a byte-order mark do not change it. */
  digest = '';
  readonly reader: RowReader;
  private readonly codes = new Map<string, number>();

  private constructor(
    private readonly path: string,
    private readonly maybeYield: MaybeYield,
    /** Counted for LIBSVM alone, where a small file can fill much memory; otherwise 0. */
    readonly sparseRows: number,
    makeReader: (code: (label: string) => number) => RowReader,
  ) {
    this.reader = makeReader((label) => this.codes.get(label) ?? this.newCode(label));
  }

  /** `choose` gives settings that depend on what the table turns out to be. */
  static async open(
    path: string,
    shown: string,
    setting: { data: FileData; cost: Cost },
    maybeYield: MaybeYield,
    choose?: (table: Table) => Partial<FileData>,
  ): Promise<TableFile> {
    await checkFile(path, shown, TABLE_LIMITS.fileBytes);
    await checkUnpacked(path, shown, TABLE_LIMITS.fileBytes);
    const head = await headOf(path, shown);
    const indices = { lowest: 1, highest: 0 };
    let sparseRows = 0;
    if (formatOf(head, setting.data) === 'libsvm') {
      for await (const lines of linesOf(path, shown)) {
        const rows = lines.filter((text) => !isFiller(text));
        for (const text of rows) widen(indices, text);
        sparseRows += rows.length;
        if (indices.highest > TABLE_LIMITS.columns) break;
        await maybeYield();
      }
    }
    const table = recognize(head, indices, setting.data, shown);
    const chosen = { ...setting, data: { ...setting.data, ...choose?.(table) } };
    await maybeYield();
    return new TableFile(
      path,
      maybeYield,
      sparseRows,
      (code) => new RowReader(table, head, chosen, shown, code),
    );
  }

  private newCode(label: string): number {
    if (this.codes.size === TABLE_LIMITS.labels) {
      const { shown, selection } = this.reader;
      throw new InputError(
        `the column ${quoted(selection.names[selection.target!])} of ${shown} holds more than ` +
          `${TABLE_LIMITS.labels} different values, and the cost takes two classes`,
        'data.target',
      );
    }
    const known = this.labels.findIndex((it) => labelKey(it) === labelKey(label));
    const code = known < 0 ? this.labels.push(label) - 1 : known;
    this.codes.set(label, code);
    return code;
  }

  /** Visits every row with its place, counted from 0, and returns how many there are. */
  async scan(visit: (record: TextRecord, place: number) => void): Promise<number> {
    const { shown, table } = this.reader;
    const records = new Records(shown, table.dialect, table.isMarkedRow);
    const next = this.reader.rows(records);
    const hash = createHash('sha256');
    let line = 0;
    let rows = 0;
    for await (const lines of linesOf(this.path, shown)) {
      if (lines.length > 0) hash.update(`${lines.join('\n')}\n`);
      for (const text of lines) {
        const record = next(text, ++line);
        if (record) visit(record, rows++);
      }
      await this.maybeYield();
    }
    records.end();
    const digest = hash.digest('hex');
    if (this.digest && digest !== this.digest) {
      throw new InputError(`${shown} changed while it was read. A growing file is a kind: stream`);
    }
    this.digest = digest;
    return rows;
  }
}
