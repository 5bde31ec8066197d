/** The rows that an agent has taken from a stream: a line of JSON, then rows of 64-bit floats. */
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { endianness } from 'node:os';
import { basename, dirname } from 'node:path';
import type { ShardSummary } from '../../core/data/table-types.js';
import { InputError } from '../../core/errors.js';

const FORMAT = { format: 'peergrad-rows', version: 1, byteOrder: endianness() };
const WINDOW_NUMBERS = 1 << 13;
const LONGEST_HEADER = 1 << 26;

export interface RowLogHeader {
  /** The stored format has this key for the summary. */
  survey: ShardSummary;
  width: number;
  /** The input's first lines, so that a restarted writer need not repeat its header. */
  head: string[];
}

/** The first line, or undefined if a crash cut it short. */
function firstLine(file: number): Buffer | undefined {
  for (let length = 1 << 14; length <= LONGEST_HEADER; length *= 4) {
    const buffer = Buffer.alloc(length);
    const read = fs.readSync(file, buffer, 0, length, 0);
    const end = buffer.indexOf('\n');
    if (end >= 0) return buffer.subarray(0, end + 1);
    if (read < length) break;
  }
  return undefined;
}

function parseHeader(line: Buffer, path: string): RowLogHeader {
  const ours = line.toString().startsWith(JSON.stringify(FORMAT).slice(0, -1) + ',');
  try {
    if (ours) return JSON.parse(line.toString());
  } catch {
    // A damaged header gets the same message.
  }
  throw new InputError(`${basename(path)} is not a record of rows that this version can read`);
}

export class RowLog {
  /** Whole rows. A torn last one is not counted, and the next append overwrites it. */
  count: number;
  private readonly rowBytes: number;
  private readonly window: Float64Array;
  private windowFirst = 0;
  private windowRows = 0;
  /** The rows that were there before this process, and the hash of those that it has added. */
  private readonly found: number;
  private readonly appended = createHash('sha256');

  private constructor(
    private readonly path: string,
    private readonly file: number,
    private readonly start: number,
    readonly header: RowLogHeader,
  ) {
    this.rowBytes = 8 * header.width;
    this.count = this.found = Math.floor((fs.fstatSync(file).size - start) / this.rowBytes);
    this.window = new Float64Array(Math.ceil(WINDOW_NUMBERS / header.width) * header.width);
  }

  static create(path: string, header: RowLogHeader): RowLog {
    fs.mkdirSync(dirname(path), { recursive: true });
    const line = Buffer.from(`${JSON.stringify({ ...FORMAT, ...header })}\n`);
    fs.writeFileSync(path, line, { mode: 0o600 });
    return new RowLog(path, fs.openSync(path, 'r+'), line.length, header);
  }

  /** Undefined if nothing was recorded. */
  static open(path: string, mode: 'r' | 'r+'): RowLog | undefined {
    if (!fs.existsSync(path)) return undefined;
    const file = fs.openSync(path, mode);
    let rowLog: RowLog | undefined;
    try {
      const line = firstLine(file);
      rowLog = line && new RowLog(path, file, line.length, parseHeader(line, path));
    } finally {
      if (!rowLog) fs.closeSync(file);
    }
    return rowLog;
  }

  /** Written before it is used, so that a killed process has used no row that it did not keep. */
  append(row: Float64Array): void {
    const position = this.start + this.count * this.rowBytes;
    for (let done = 0; done < this.rowBytes;) {
      done += fs.writeSync(this.file, row, done, this.rowBytes - done, position + done);
    }
    const filled = this.windowRows * row.length;
    if (this.windowFirst + this.windowRows !== this.count || filled === this.window.length) {
      [this.windowFirst, this.windowRows] = [this.count, 0];
    }
    this.window.set(row, this.windowRows++ * row.length);
    this.appended.update(row);
    this.count++;
  }

  /** Valid until the next call. */
  row(place: number): Float64Array {
    const { window } = this;
    const { width } = this.header;
    if (place < this.windowFirst || place >= this.windowFirst + this.windowRows) {
      // Delayed feedback steps back a little, so the window opens a little early.
      this.windowFirst = Math.max(0, place - Math.floor(window.length / width / 4));
      const position = this.start + this.windowFirst * this.rowBytes;
      const read = fs.readSync(this.file, window, 0, window.byteLength, position);
      this.windowRows = Math.floor(read / this.rowBytes);
      if (place >= this.windowFirst + this.windowRows) throw this.damage();
    }
    const at = (place - this.windowFirst) * width;
    return window.subarray(at, at + width);
  }

  damage(): InputError {
    return new InputError(
      `${basename(this.path)}, the record of a stream's rows, is cut short or damaged`,
    );
  }

  private async digestOf(first: number, end: number): Promise<string> {
    const hash = createHash('sha256');
    const [start, stop] = [first, end].map((row) => this.start + row * this.rowBytes);
    if ((fs.statSync(this.path, { throwIfNoEntry: false })?.size ?? 0) < stop) throw this.damage();
    if (stop > start)
      for await (const bytes of fs.createReadStream(this.path, { start, end: stop - 1 }))
        hash.update(bytes);
    return hash.digest('hex');
  }

  /** Of the first `count` rows on disk. Rejects if the file is no longer as it was written. */
  async fingerprint(count: number): Promise<string> {
    const written = this.appended.copy().digest('hex');
    if (written !== (await this.digestOf(this.found, this.count))) throw this.damage();
    return (await this.digestOf(0, count)).slice(0, 16);
  }

  close(): void {
    fs.closeSync(this.file);
  }
}
