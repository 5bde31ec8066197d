import { createHash } from 'node:crypto';
import type { Cells } from '../../core/data/row-set.js';
import { InputError } from '../../core/errors.js';
import type { MaybeYield } from '../../core/maybe-yield.js';
import { TABLE_LIMITS } from '../tables/limits.js';
import { bytesOf, checkFile } from '../text.js';
import { byteSize, cellsOf } from './cells.js';
import { cutShort, headerOf, type ArrayHeader, type Take } from './header.js';

const BLOCK_BYTES = 1 << 18;

/** Starts a pass over an array's bytes. */
type Source = () => AsyncGenerator<Uint8Array>;

async function reading<T>(source: Source, read: (take: Take) => Promise<T>): Promise<T> {
  const pieces = source();
  let rest = Buffer.alloc(0);
  const take: Take = async (count) => {
    const parts: Uint8Array[] = [rest];
    for (let size = rest.length, next; size < count && !(next = await pieces.next()).done;)
      size += parts[parts.push(next.value) - 1].length;
    const all = parts.length > 1 ? Buffer.concat(parts) : rest;
    rest = all.subarray(count);
    return all.subarray(0, count);
  };
  return read(take).finally(() => pieces.return(undefined));
}

/** An array on disk, which is never in memory whole. Its first axis counts the rows, and the rest are flattened. */
export class ArrayReader {
  readonly rows: number;
  readonly columns: number;
  /** Of its numbers' bytes. Known after the first scan. */
  digest = '';

  private constructor(
    readonly header: ArrayHeader,
    private readonly source: Source,
    readonly shown: string,
    private readonly maybeYield: MaybeYield,
  ) {
    const [rows = 0, ...rest] = header.shape;
    [this.rows, this.columns] = [rows, rest.reduce((a, b) => a * b, 1)];
    const refusal = (why: string) =>
      new InputError(`${shown} ${why}: its shape is (${header.shape.join(', ')})`);
    const [bytes, columns, most] = [
      TABLE_LIMITS.fileBytes / 1e6,
      TABLE_LIMITS.columns,
      TABLE_LIMITS.arrayRows,
    ].map((n) => n.toLocaleString('en-US'));
    if (rows * this.columns === 0) throw refusal('has no rows');
    if (this.columns > TABLE_LIMITS.columns)
      throw refusal(`is wider than the limit of ${columns} columns`);
    if (rows > TABLE_LIMITS.arrayRows) throw refusal(`is longer than the limit of ${most} rows`);
    if (rows * this.columns * byteSize(header) > TABLE_LIMITS.fileBytes)
      throw refusal(`is larger than the limit of ${bytes} MB`);
  }

  /** Undefined if the file is no array. */
  static async open(path: string, shown: string, maybeYield: MaybeYield) {
    await checkFile(path, shown, TABLE_LIMITS.fileBytes);
    const source = () => bytesOf(path, shown, TABLE_LIMITS.fileBytes, ['npy', 'idx', 'parquet']);
    return ArrayReader.from(source, shown, maybeYield);
  }

  static async from(source: Source, shown: string, maybeYield: MaybeYield) {
    const header = await reading(source, (take) => headerOf(take, shown));
    return header && new ArrayReader(header, source, shown, maybeYield);
  }

  /** Visits its bytes in blocks of whole lines, each of `length` elements. */
  async scanBytes(
    length: number,
    visit: (bytes: Buffer, firstLine: number) => void,
  ): Promise<void> {
    const { shown, header } = this;
    const [lines, lineBytes] = [(this.rows * this.columns) / length, length * byteSize(header)];
    const step = Math.ceil(BLOCK_BYTES / lineBytes);
    const hash = createHash('sha256');
    await reading(this.source, async (take) => {
      hash.update(JSON.stringify((await headerOf(take, shown)) ?? null));
      for (let line = 0; line < lines; line += step) {
        const wanted = Math.min(step, lines - line) * lineBytes;
        const bytes = await take(wanted);
        if (bytes.length < wanted) throw cutShort(shown);
        hash.update(bytes);
        visit(bytes, line);
        await this.maybeYield();
      }
      if ((await take(1)).length > 0)
        throw new InputError(
          `${shown} holds more than its header announces. Save one array in each file`,
        );
    });
    const digest = hash.digest('hex');
    if (this.digest && digest !== this.digest)
      throw new InputError(`${shown} changed while it was read`);
    this.digest = digest;
  }

  /** Where the i-th column of a Fortran array stands once a row is flattened with its last axis fastest. */
  private columnAt(i: number): number {
    let column = 0;
    for (const size of this.header.shape.slice(1)) {
      column = column * size + (i % size);
      i = Math.floor(i / size);
    }
    return column;
  }

  /** Visits every cell, in stretches that each lie within a row and start at a column. */
  scan(
    visit: (row: number, column: number, cells: Cells, from: number, count: number) => void,
  ): Promise<void> {
    const { header, rows, columns } = this;
    const length = header.fortran ? rows : columns;
    return this.scanBytes(length, (bytes, firstLine) => {
      const cells = cellsOf(bytes, header);
      for (let line = firstLine, at = 0; at < cells.length; line++, at += length) {
        if (!header.fortran) visit(line, 0, cells, at, columns);
        else
          for (let row = 0, column = this.columnAt(line); row < rows; row++)
            visit(row, column, cells, at + row, 1);
      }
    });
  }
}
