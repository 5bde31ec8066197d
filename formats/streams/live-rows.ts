import type { ShardSummary } from '../../core/data/table-types.js';
import { InputError } from '../../core/errors.js';
import type { StreamData } from '../../core/data/table-schema.js';
import type { Cost } from '../../core/plugin.js';
import { streamSigns } from '../shares/positives.js';
import { findDialect } from '../sniff/delimiter.js';
import { checkFirstRow } from '../sniff/first-row.js';
import { formatOf, sniffLayout } from '../sniff/layout.js';
import { readingOf } from '../sniff/reading.js';
import { distinctNames } from '../tables/columns.js';
import { delimitedTable, type CutRow } from '../tables/delimited.js';
import { Dialect, isComment, isEndMark, isFiller, mayBeRow } from '../tables/dialect.js';
import { Faults } from '../tables/faults.js';
import { jsonLinesTable } from '../tables/json-lines.js';
import { libsvmTable } from '../tables/libsvm.js';
import { checkWidth } from '../tables/limits.js';
import { isNumeric } from '../tables/numbers.js';
import type { Records } from '../tables/records.js';
import { RowReader } from '../tables/row-reader.js';
import { settingsFor, type ReadSettings } from '../tables/settings.js';
import { checkText, rowsIn, type TextTable } from '../tables/text-table.js';
import type { Feed } from './feed.js';
import type { Cursor } from './spool.js';

export interface StreamSetting {
  data: StreamData;
  cost: Cost;
  agents: string[];
}

const LONGEST_HEAD = 30;
const ROWS_TO_JUDGE = 20;
const ROWS_TO_DOUBT_THE_FIRST = 6;
/** Dropping row after row would otherwise look like waiting. */
const MOST_DROPPED_IN_A_ROW = 10_000;

/** Whether the lines so far end in a row of data, so that the header is known. */
function reachesData(head: string[], data: ReadSettings, shown: string): boolean {
  const isMarkedRow = (text: string) =>
    data.comments === undefined ? mayBeRow(text) : !data.comments && isComment(text);
  const lines = head.filter((text) => !isFiller(text) || isMarkedRow(text));
  if (lines.length === 0 || (typeof data.header === 'number' && head.length <= data.header))
    return false;
  if (lines.length >= LONGEST_HEAD || formatOf(head, data, shown) !== 'delimited') return true;
  const dialect = data.delimiter ? new Dialect(data.delimiter) : findDialect(head, isMarkedRow);
  const [last, before] = [lines.at(-1)!, lines.at(-2) ?? ''].map((text) => dialect.cells(text));
  const numbers = last.filter(isNumeric).length;
  if (last.length < 2 || numbers === 0) return false;
  return last.length === before.length || (!data.header && numbers > last.length / 2);
}

function tableOf(head: string[], settings: ReadSettings & StreamData, shown: string): TextTable {
  const { format, highestIndex, features } = settings;
  if (format === 'delimited') return delimitedTable(head, settings, shown);
  if (format === 'json-lines') return jsonLinesTable(head, settings, shown);
  if (format !== 'libsvm') throw new InputError(`a stream cannot be ${format}`, 'data.format');
  if (!highestIndex && !features) {
    const why = `${shown} is LIBSVM, and a stream cannot be searched for its highest index`;
    throw new InputError(`${why}: give it`, 'data.highestIndex');
  }
  return libsvmTable({ lowest: 1, highest: highestIndex ?? 0, zeros: 0 }, settings, shown);
}

/** The columns that a recorded stream was read with, whatever would be guessed now. */
function columnsAsRecorded(table: TextTable, { columns, target }: ShardSummary): ReadSettings {
  const names = distinctNames(table.columns);
  const used = new Set([...columns, target]);
  return {
    sniff: false,
    ignore: names.flatMap((name, place) => (used.has(name) ? [] : place + 1)),
  };
}

/** One agent's rows of a live input, parsed only when they are asked for. */
export class LiveRows {
  reader!: RowReader<string>;
  /** What was skipped or assumed. */
  notes: string[] = [];
  head: string[] = [];
  /** No more lines will be read. */
  ended = false;
  dropped = 0;
  private readonly cursor: Cursor;
  private table!: TextTable;
  private records!: Records;
  private row!: Float64Array;
  private droppedInARow = 0;
  /** The first rows, until they have borne out what was guessed about the columns. */
  private early?: string[];
  /** The first rows of a table with no header. */
  private opening?: CutRow[];
  private silent = false;

  constructor(
    private readonly feed: Feed,
    private readonly setting: StreamSetting,
    private readonly index: number,
    private readonly shown: string,
    private readonly signal: AbortSignal,
  ) {
    this.cursor = feed.join();
  }

  /** Waits for the line after the first `passed`. Undefined if the input ends first. */
  async arrival(passed = this.cursor.line): Promise<string | undefined> {
    const { feed } = this;
    let heard = performance.now();
    while (feed.at(passed) === undefined && !feed.ended && !this.silent) {
      this.signal.throwIfAborted();
      if (await feed.more()) heard = performance.now();
      else if (performance.now() - heard >= (this.setting.data.idleMs ?? Infinity)) {
        this.silent = true;
        feed.flush();
      }
    }
    return feed.at(passed);
  }

  private get given() {
    return settingsFor(this.setting.data, this.shown);
  }

  /** Learns the table from its first lines, or from those that were `recorded`. Consumes no row. */
  async begin(recorded?: { head: string[]; survey: ShardSummary }): Promise<void> {
    const { cursor, setting, given, shown } = this;
    // An earlier experiment may have stopped just short of the line that ends its table.
    if (!recorded && cursor.head && isEndMark((await this.arrival()) ?? '')) this.endTable();
    const known = recorded?.head ?? cursor.head;
    const head = known ?? [];
    while (!known && !reachesData(head, given, shown)) {
      const text = await this.arrival(cursor.line + head.length);
      if (text === undefined || isEndMark(text)) break;
      head.push(text);
    }
    if (!recorded && (await this.arrival()) === undefined) {
      throw new InputError(`${shown} ended before its first row`);
    }
    for (const text of head) checkText(text, shown);
    const layout = sniffLayout(head, given, shown);
    const table = tableOf(head, { ...given, ...layout.settings }, shown);
    checkWidth(table.columns.length, shown);
    const first = { rows: rowsIn(table, head), whole: false, live: true };
    const settings = { ...given, ...(recorded && columnsAsRecorded(table, recorded.survey)) };
    const { reading, notes } = readingOf(table, first, settings, setting.cost, shown);
    this.table = table;
    this.records = table.records();
    this.reader = new RowReader(table, reading, streamSigns(setting.data));
    this.notes = [...layout.notes, ...notes];
    this.row = new Float64Array(this.reader.width);
    this.head = cursor.head = head;
    if (!recorded) this.early = [];
    const isOpen = table.format === 'delimited' && given.header === undefined;
    if (isOpen && !table.named && !known) this.opening = [];
  }

  /** From here on its rows go to the row log `log`, which has `count`. Gives how many of those it has yet to pass. */
  fill(log: string, count: number): number {
    const { cursor, feed } = this;
    if (cursor.log !== log || count === 0) Object.assign(cursor, { log, taken: count });
    feed.keep();
    return count - cursor.taken;
  }

  private endTable(): void {
    const line = this.cursor.line + 1;
    Object.assign(this.cursor, { line, start: line, row: 0, head: undefined });
  }

  /** A counter shows only over several rows, and by then M is fixed: all that is left is to stop. */
  private judge(rows: string[]): void {
    const { table, given, setting, shown } = this;
    readingOf(table, { rows, whole: false, live: true }, given, setting.cost, shown);
    this.early = undefined;
  }

  /** The agent's next row among the lines at hand, valid until the next call. */
  next(): Float64Array | undefined {
    const { cursor, feed, table, reader, row } = this;
    const { data, agents } = this.setting;
    while (!this.ended) {
      const text = feed.at(cursor.line);
      if (text === undefined) {
        this.ended = feed.ended || this.silent;
        break;
      }
      if (isEndMark(text)) {
        this.endTable();
        this.ended = true;
        break;
      }
      const record = this.records.push(text, ++cursor.line - cursor.start);
      if (!record || !table.isRow(record)) continue;
      const cells = table.cells(record.text, reader.named);
      if (
        Array.isArray(cells) &&
        this.opening?.push({ ...record, cells: cells.map(String) }) === ROWS_TO_DOUBT_THE_FIRST
      ) {
        checkFirstRow(this.opening, cells.length, this.shown);
        this.opening = undefined;
      }
      const fault = reader.read(cells, row);
      if (fault) {
        this.dropped++;
        if (data.missing === 'drop' && ++this.droppedInARow < MOST_DROPPED_IN_A_ROW) continue;
        const faults = new Faults(this.shown);
        faults.add(record.line, fault);
        throw data.missing === 'drop' ? faults.endless(this.droppedInARow) : faults.refusal();
      }
      this.droppedInARow = 0;
      if (this.early?.push(record.text) === ROWS_TO_JUDGE) this.judge(this.early);
      const place = cursor.row++;
      if (data.split !== 'none' && place % agents.length !== this.index) continue;
      cursor.taken++;
      return row;
    }
    return undefined;
  }

  async close(): Promise<void> {
    this.ended = this.silent = true;
    this.feed.leave(this.cursor);
    await this.feed.release();
  }
}
