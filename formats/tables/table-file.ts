import { createHash } from 'node:crypto';
import { InputError } from '../../core/errors.js';
import type { FileData } from '../../core/experiment/table-schema.js';
import type { MaybeYield } from '../../core/maybe-yield.js';
import { checkUnpacked } from '../text.js';
import { isFiller, mayBeRow } from './dialect.js';
import { Faults } from './faults.js';
import { LabelCodes } from './label-codes.js';
import { widen } from './libsvm.js';
import { TABLE_LIMITS } from './limits.js';
import { linesOf } from './lines.js';
import { quoted } from './names.js';
import { formatOf, recognize } from './recognize.js';
import { Records, type TextRecord } from './records.js';
import { RowBuffer } from '../shares/row-buffer.js';
import { RowReader, type Fault } from './row-reader.js';
import type { Deal, ReadSetting, TableSource } from '../shares/source.js';
import { ENTRY, SparseBuffer } from '../shares/sparse-buffer.js';
import { readSplitKeys } from './split-keys.js';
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

/** A text file, which can be scanned any number of times without being held in memory. */
export class TableFile implements TableSource {
  readonly labels: string[];
  readonly room: number;
  /** Line endings and a byte-order mark do not change it. */
  digest = '';
  readonly reader: RowReader;
  private readonly codes: LabelCodes;

  /** `rows` are counted for LIBSVM alone, where a small file can fill much memory. */
  private constructor(
    private readonly path: string,
    readonly shown: string,
    private readonly setting: ReadSetting,
    private readonly maybeYield: MaybeYield,
    { table, head, rows }: { table: Table; head: string[]; rows: number },
  ) {
    const codes = new LabelCodes(() => `the column ${quoted(this.describe().target!)} of ${shown}`);
    [this.codes, this.labels] = [codes, codes.labels];
    this.reader = new RowReader(table, head, setting, shown, codes.codeOf.bind(codes));
    this.room = this.reader.sparse ? 0 : rows * this.reader.width;
  }

  /** `choose` gives settings that depend on what the table turns out to be. */
  static async open(
    path: string,
    shown: string,
    setting: ReadSetting,
    maybeYield: MaybeYield,
    choose?: (table: Table) => Partial<FileData>,
  ): Promise<TableFile> {
    await checkUnpacked(path, shown, TABLE_LIMITS.fileBytes);
    const head = await headOf(path, shown);
    const indices = { lowest: 1, highest: 0, rising: true };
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
    return new TableFile(path, shown, chosen, maybeYield, { table, head, rows: sparseRows });
  }

  describe() {
    return { ...this.reader.describe(), fractions: this.codes.fractions };
  }

  keys(split: FileData['split'], thorough: boolean) {
    return readSplitKeys(this.reader, (visit) => this.scan(visit), split, thorough);
  }

  /** Empty stores, and a way to `put` a row's text in one, which gives the fault if it has one. */
  private storesFor(owners: number[], keep: (n: number) => void) {
    const { reader, setting } = this;
    const newStore = () =>
      reader.sparse ? new SparseBuffer(reader.width - 1, setting) : new RowBuffer(reader);
    const row = new Float64Array(reader.width);
    const put = (
      store: SparseBuffer | RowBuffer,
      text: string,
      place?: number,
    ): Fault | undefined => {
      if (store instanceof SparseBuffer) {
        const read = reader.readSparse(text);
        if ('problem' in read) return read;
        keep(ENTRY * (read.values.length + 2));
        store.put(read, place);
      } else {
        const fault = reader.read(reader.table.cells(text), row);
        if (fault) return fault;
        keep(row.length);
        store.put(row, place);
      }
      return undefined;
    };
    return { stores: new Map(owners.map((owner) => [owner, newStore()])), put };
  }

  async fill(dealt: Deal, owners: number[], keep: (n: number) => void) {
    const { stores, put } = this.storesFor(owners, keep);
    let sound = true;
    await this.scan(({ text }, place) => {
      const store = stores.get(dealt.owner(place));
      if (store) sound &&= !put(store, text, dealt.position?.(place));
    });
    return sound ? stores : undefined;
  }

  async fillInTurn(agents: number, owners: number[], keep: (n: number) => void) {
    const { stores, put } = this.storesFor(owners, keep);
    const survey = this.reader.surveyor(false);
    const faults = new Faults(this.shown);
    const rows = await this.scan(({ line, text }, place) => {
      const store = stores.get((place - faults.count) % agents);
      const found = store ? put(store, text) : survey(text);
      if (found && 'problem' in found) faults.add(line, found);
    });
    return { stores, faults, rows };
  }

  /** Visits every row with its place, counted from 0, and returns how many there are. */
  private async scan(visit: (record: TextRecord, place: number) => void): Promise<number> {
    const { shown, table } = this.reader;
    const records = new Records(shown, table.dialect, table.isMarkedRow);
    const next = this.reader.rows(records);
    const hash = createHash('sha256');
    let line = 0;
    let rows = 0;
    for await (const lines of linesOf(this.path, shown, hash)) {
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
