import { isAscii } from 'node:buffer';
import type { Hash } from 'node:crypto';
import { InputError } from '../../core/errors.js';
import { bytesOf, unreadable } from '../text.js';
import { TABLE_LIMITS } from './limits.js';

/** Cuts UTF-8 bytes, arriving in pieces of any size, into lines. */
export class LineCutter {
  /** The line that has not ended yet. */
  rest = '';
  private afterReturn = false;
  /** Then no character is half read, and any byte-order mark has passed. */
  private afterAscii = false;
  private readonly decoder = new TextDecoder('utf-8', { fatal: true });

  /** `hash` is given every line, each with a line feed. */
  constructor(
    private readonly shown: string,
    private readonly hash?: Hash,
  ) {}

  private decode(bytes?: Uint8Array): string {
    try {
      return this.decoder.decode(bytes, { stream: bytes !== undefined });
    } catch (error) {
      throw unreadable(error, this.shown);
    }
  }

  push(bytes: Uint8Array): string[] {
    // A decoder that streams is several times slower.
    const isPlain = this.afterAscii && isAscii(bytes);
    const read = isPlain
      ? Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('latin1')
      : this.decode(bytes);
    let text = read;
    if (bytes.length > 0) this.afterAscii = bytes[bytes.length - 1] < 128;
    if (text === '') return [];
    if (this.afterReturn && text[0] === '\n') text = text.slice(1);
    this.afterReturn = text.endsWith('\r');
    if (text.includes('\r')) text = text.replace(/\r\n?/g, '\n');
    this.hash?.update(isPlain && text === read ? bytes : text);
    const lines = text.split('\n');
    lines[0] = this.rest + lines[0];
    if (lines[0].length > TABLE_LIMITS.lineLength) {
      const limit = TABLE_LIMITS.lineLength.toLocaleString('en-US');
      throw new InputError(`${this.shown} has a line of more than ${limit} characters`);
    }
    this.rest = lines.pop()!;
    return lines;
  }

  /** The last line, if no line break follows it. */
  end(): string[] {
    const last = this.rest + this.decode();
    this.rest = '';
    if (last === '') return [];
    this.hash?.update('\n');
    return [last];
  }
}

/** A file's lines, in batches that each take a few milliseconds to parse. */
export async function* linesOf(path: string, shown: string, hash?: Hash): AsyncGenerator<string[]> {
  const cutter = new LineCutter(shown, hash);
  for await (const bytes of bytesOf(path, shown, TABLE_LIMITS.fileBytes)) yield cutter.push(bytes);
  yield cutter.end();
}
