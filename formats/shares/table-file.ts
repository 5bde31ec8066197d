import { createHash } from 'node:crypto';
import { stat } from 'node:fs/promises';
import type { Unusable } from '../../core/data/unusable.js';
import { InputError } from '../../core/errors.js';
import { isByTarget } from '../../core/data/table-fields.js';
import type { FileSettings } from '../../core/data/file-settings.js';
import type { FileData } from '../../core/data/table-schema.js';
import type { MaybeYield } from '../../core/maybe-yield.js';
import { readingOf } from '../sniff/reading.js';
import { LONE_VALUE, loneValues, wordAmongCodes } from '../sniff/text-columns.js';
import { Faults, type RowFault } from '../tables/faults.js';
import { LabelCodes } from '../tables/label-codes.js';
import { quoted } from '../tables/names.js';
import { openTable } from '../tables/open.js';
import { RowReader } from '../tables/row-reader.js';
import { settingsFor } from '../tables/settings.js';
import type { Cell, StoredTable, Table } from '../tables/table.js';
import { KeyColumn } from './key-column.js';
import { RowBuffer } from './row-buffer.js';
import type { Deal, ReserveMemory, Part, ReadSetting, SplitKeys, TableSource } from './source.js';
import { ENTRY, SparseBuffer } from './sparse-buffer.js';

/** What one pass over a file has found. */
interface Pass {
  /** The usable rows that it parsed, and their places in the file. */
  store: RowBuffer | SparseBuffer;
  places: number[];
  /** Of the whole file. */
  rows: number;
  faults: Faults;
  unusable: number[];
}

/** A word that more of the rows have than this is no slip. */
const RARE = 0.01;
/** Far more values than a category may have. */
const MOST_COUNTED = 100_000;

/** It changes when a file is written, replaced or removed. */
const stampOf = (path: string) =>
  stat(path).then(({ ino, size, ctimeMs }) => `${ino} ${size} ${ctimeMs}`, String);

/** A table's file, of which a process parses and keeps only the rows that it needs. */
export class TableFile implements TableSource {
  readonly labels: string[];
  readonly room = 0;
  digest = '';
  /** Of the file as it had that digest. */
  private stamp?: string;
  readonly reader: RowReader;
  private readonly codes: LabelCodes;
  private judged?: { whole: boolean; keys: KeyColumn } & Pick<Pass, 'faults' | 'unusable'>;
  private kept?: Omit<Pass, 'faults' | 'unusable'>;

  private constructor(
    private readonly path: string,
    private readonly table: StoredTable,
    private readonly setting: ReadSetting,
    private readonly sniffed: { settings: FileSettings; notes: string[] },
    reading: RowReader['reading'],
  ) {
    this.codes = new LabelCodes(
      () => `the column ${quoted(this.describe().target!)} of ${this.shown}`,
    );
    this.labels = this.codes.labels;
    this.reader = new RowReader(table, reading, this.codes.codeOf.bind(this.codes));
  }

  /** `choose` gives the columns, where they depend on what the table turns out to be. */
  static async open(
    path: string,
    shown: string,
    setting: ReadSetting,
    maybeYield: MaybeYield,
    choose?: (table: Table) => Partial<FileData>,
  ): Promise<TableFile> {
    const given = settingsFor(setting.data, shown);
    const { table, ...layout } = await openTable({ path, shown, settings: given, maybeYield });
    const chosen = choose ? { ...given, ...choose(table), sniff: false } : given;
    const { reading, ...roles } = readingOf(table, table.head, chosen, setting.cost, shown);
    await maybeYield();
    return new TableFile(
      path,
      table,
      setting,
      {
        settings: { ...layout.settings, ...roles.settings, sniff: false },
        notes: [...layout.notes, ...roles.notes],
      },
      reading,
    );
  }

  get shown(): string {
    return this.reader.shown;
  }

  describe() {
    const { settings, notes } = this.sniffed;
    return {
      ...this.reader.describe(),
      settings: { [this.shown]: settings },
      notes: [...notes],
    };
  }

  /** A later pass pays for a digest only if the file has been touched. */
  private async scan(visit: (row: unknown, line: number) => void): Promise<void> {
    const stamp = await stampOf(this.path);
    const hash = stamp === this.stamp ? undefined : createHash('sha256');
    await this.table.scan(visit, hash, this.reader.used);
    const digest = hash?.digest('hex');
    this.digest ||= digest!;
    if (digest ? digest !== this.digest : stamp !== (await stampOf(this.path)))
      throw new InputError(
        `${this.shown} changed while it was read. A growing file is a kind: stream`,
      );
    this.stamp = stamp;
  }

  /** Parses the `wanted` rows, and gives `keys` a cell of every row. */
  private async pass(wanted: Part, keep: ReserveMemory, keys?: KeyColumn): Promise<Pass> {
    const { table, reader, setting } = this;
    const store = reader.sparse
      ? new SparseBuffer(reader.width - 1, setting)
      : new RowBuffer(reader);
    const numbers = new Float64Array(reader.width);
    let cells: Cell[] | string | undefined;
    const put = (row: unknown): RowFault | undefined => {
      if (store instanceof SparseBuffer) {
        const read = reader.readSparse(row);
        if ('problem' in read) return read;
        keep(ENTRY * (read.values.length + 2));
        return void store.put(read);
      }
      cells = table.cells(row, reader.named);
      const fault = reader.read(cells, numbers);
      if (fault) return fault;
      keep(numbers.length);
      return void store.put(numbers);
    };

    const faults = new Faults(this.shown, table.unit);
    const places: number[] = [];
    const unusable: number[] = [];
    let rows = 0;
    await this.scan((row, line) => {
      const place = rows++;
      cells = undefined;
      if (wanted(place)) {
        const fault = put(row);
        if (fault) faults.add(line, fault);
        (fault ? unusable : places).push(place);
      }
      if (keys?.place === undefined) return;
      keys.add(
        Array.isArray(cells) ? cells[keys.place] : table.cell(row, keys.place, reader.named),
      );
    });
    return { store, places, rows, faults, unusable };
  }

  /** A category's values are sent out, so one that only a single row has needs the user's word. */
  private async checkLoneValues(store: RowBuffer): Promise<void> {
    const { table, reader } = this;
    const { features } = reader.selection;
    const rare = features.flatMap((place, i) => {
      const own = reader.reading.guesses.categories.has(place) ? loneValues(store.countsOf(i)) : [];
      return own.length > 0 ? { place, own, counts: new Map<string, number>() } : [];
    });
    if (rare.length === 0) return;
    // Other processes' rows may have them too.
    await this.scan((row) => {
      for (const { place, counts } of rare) {
        const cell = String(table.cell(row, place));
        if (counts.has(cell)) counts.set(cell, counts.get(cell)! + 1);
        else if (counts.size < MOST_COUNTED) counts.set(Buffer.from(cell).toString(), 1);
      }
    });
    const lone = rare.filter(
      ({ own, counts }) =>
        counts.size === MOST_COUNTED || loneValues(counts).some((key) => own.includes(key)),
    );
    if (lone.length > 0)
      throw reader.reading.ask(lone.map(({ place }) => ({ place, ...LONE_VALUE })));
  }

  /** The first pass, over `part` of the rows or over all. */
  private async judge(keep: ReserveMemory, part?: Part) {
    if (this.judged && (this.judged.whole || part)) return this.judged;
    const keys = new KeyColumn(this.reader, isByTarget(this.setting.data.split));
    const { faults, unusable, ...kept } = await this.pass(part ?? (() => true), keep, keys);
    if (kept.store instanceof RowBuffer) await this.checkLoneValues(kept.store);
    this.kept = kept;
    return (this.judged = { whole: !part, keys, faults, unusable });
  }

  async unusableIn(part: Part, keep: ReserveMemory): Promise<Unusable | undefined> {
    const { whole, faults, unusable } = await this.judge(keep, part);
    return whole ? undefined : { digest: this.digest, ...faults.told(unusable) };
  }

  async keys(keep: ReserveMemory, shared?: { part: Part; told: Unusable[] }): Promise<SplitKeys> {
    if (shared) await this.judge(keep, shared.part);
    // What others found holds only for the same file.
    const trusted = shared?.told.every(({ digest }) => digest === this.digest) ? shared : undefined;
    const own = await this.judge(keep, trusted?.part);
    const faults = own.whole ? own.faults : new Faults(this.shown, this.table.unit);
    const unusable = own.whole ? own.unusable : trusted!.told.flatMap((it) => faults.hear(it));
    const { rows } = this.kept!;

    const { names } = this.reader.selection;
    const doubts = [...faults.amongCodes]
      .filter(([, words]) => words.rows > Math.max(1, RARE * rows))
      .map(([column, { word }]) => ({ place: names.indexOf(column), ...wordAmongCodes(word) }));
    if (doubts.length > 0) throw this.reader.reading.ask(doubts.sort((a, b) => a.place - b.place));
    return { ...own.keys.without(unusable, rows), faults };
  }

  /** Each owner's rows among those that are kept, or undefined if one of them is not. */
  private keptShares({ owner, position }: Deal, owners: number[]) {
    const { store, places, rows } = this.kept!;
    const shares = new Map(owners.map((k) => [k, [] as number[]]));
    for (let row = 0, at = 0; row < rows; row++) {
      const share = shares.get(owner(row));
      const isKept = places[at] === row;
      if (share && !isKept) return undefined;
      if (share) share[position?.(row) ?? share.length] = at;
      if (isKept) at++;
    }
    return new Map([...shares].map(([k, own]) => [k, store.select(Int32Array.from(own))]));
  }

  async fill(dealt: Deal, owners: number[], keep: ReserveMemory) {
    const shares = this.keptShares(dealt, owners);
    if (shares) return shares;
    const own = new Set(owners);
    const { faults, ...kept } = await this.pass((row) => own.has(dealt.owner(row)), keep);
    if (faults.count > 0) throw faults.refusal();
    this.kept = kept;
    return this.keptShares(dealt, owners)!;
  }
}
