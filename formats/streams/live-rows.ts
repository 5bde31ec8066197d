import { InputError } from '../../core/errors.js';
import type { StreamData } from '../../core/experiment/table-schema.js';
import type { Cost } from '../../core/plugin.js';
import { findDialect } from '../sniff/delimiter.js';
import { Dialect, isComment, isEndMark, isFiller, mayBeRow } from '../tables/dialect.js';
import { Faults } from '../tables/faults.js';
import { checkFirstRow } from '../sniff/first-row.js';
import type { CutRow } from '../sniff/header.js';
import { suspectValues } from '../sniff/identifiers.js';
import { streamSigns } from '../shares/labels.js';
import { doubtfulFeature } from '../tables/names.js';
import { isNumeric } from '../tables/numbers.js';
import { formatOf, recognize } from '../tables/recognize.js';
import { RowReader } from '../tables/row-reader.js';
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
function reachesData(head: string[], data: StreamData): boolean {
  const isMarkedRow = (text: string) =>
    data.comments === undefined ? mayBeRow(text) : !data.comments && isComment(text);
  const lines = head.filter((text) => !isFiller(text) || isMarkedRow(text));
  if (lines.length === 0 || (typeof data.header === 'number' && head.length <= data.header))
    return false;
  if (lines.length >= LONGEST_HEAD || formatOf(head, data) !== 'delimited') return true;
  const dialect = data.delimiter ? new Dialect(data.delimiter) : findDialect(head, isMarkedRow);
  const [last, before] = [lines.at(-1)!, lines.at(-2) ?? ''].map((text) => dialect.cells(text));
  const numbers = last.filter(isNumeric).length;
  if (last.length < 2 || numbers === 0) return false;
  return last.length === before.length || (!data.header && numbers > last.length / 2);
}

/** One agent's rows of a live input, parsed only when they are asked for. */
export class LiveRows {
  reader!: RowReader;
  head: string[] = [];
  /** No more lines will be read. */
  ended = false;
  dropped = 0;
  private readonly cursor: Cursor;
  private rowOf!: ReturnType<RowReader['rows']>;
  private row!: Float64Array;
  private droppedInARow = 0;
  private early: number[][] = [];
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

  /** Learns the table from its first lines, or from a `recorded` head. Consumes no row. */
  async begin(recorded?: string[]): Promise<void> {
    const { cursor, setting, shown } = this;
    const { data } = setting;
    // An earlier experiment may have stopped just short of the line that ends its table.
    if (!recorded && cursor.head && isEndMark((await this.arrival()) ?? '')) this.endTable();
    const known = recorded ?? cursor.head;
    const head = known ?? [];
    while (!known && !reachesData(head, data)) {
      const text = await this.arrival(cursor.line + head.length);
      if (text === undefined || isEndMark(text)) break;
      head.push(text);
    }
    if (!recorded && (await this.arrival()) === undefined) {
      throw new InputError(`${shown} ended before its first row`);
    }
    if (formatOf(head, data) === 'libsvm' && !data.highestIndex && !data.features) {
      const why = `${shown} is LIBSVM, and a stream cannot be searched for its highest index`;
      throw new InputError(`${why}: give it`, 'data.highestIndex');
    }
    const indices = { lowest: 1, highest: data.highestIndex ?? 0 };
    const table = recognize(head, indices, data, shown);
    this.reader = new RowReader(table, head, setting, shown, streamSigns(data));
    this.rowOf = this.reader.rows();
    this.row = new Float64Array(this.reader.width);
    this.head = cursor.head = head;
    if (table.dialect && !table.named && data.header === undefined && !known) this.opening = [];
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
  private judge(): void {
    const { columns, features } = this.reader.selection;
    if (this.early.push(Array.from(this.row)) < ROWS_TO_JUDGE) return;
    columns.forEach((column, i) => {
      const values = this.early.map((row) => row[i]);
      const as = suspectValues(values, features[i] === 0);
      if (as && columns.length > 1) throw doubtfulFeature(column, as);
    });
  }

  /** The agent's next row among the lines at hand, valid until the next call. */
  next(): Float64Array | undefined {
    const { cursor, feed, reader, row } = this;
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
      const record = this.rowOf(text, ++cursor.line - cursor.start);
      if (!record) continue;
      const cells = reader.table.cells(record.text);
      if (
        Array.isArray(cells) &&
        this.opening?.push({ ...record, cells }) === ROWS_TO_DOUBT_THE_FIRST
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
      if (reader.guesses && this.early.length < ROWS_TO_JUDGE) this.judge();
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
