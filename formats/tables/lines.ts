import { InputError } from '../../core/errors.js';
import { bytesOf, unreadable } from '../text.js';
import { TABLE_LIMITS } from './limits.js';

/** Cuts UTF-8 bytes, arriving in pieces of any size, into lines. */
export class LineCutter {
  /** The line that has not ended yet. */
  rest = '';
  private afterReturn = false;
  private readonly decoder = new TextDecoder('utf-8', { fatal: true });

  constructor(private readonly shown: string) {}

  private decode(bytes?: Uint8Array): string {
    try {
      return this.decoder.decode(bytes, { stream: bytes !== undefined });
    } catch (error) {
      throw unreadable(error, this.shown);
    }
  }

  push(bytes: Uint8Array): string[] {
    let text = this.decode(bytes);
    if (text === '') return [];
    if (this.afterReturn && text[0] === '\n') text = text.slice(1);
    this.afterReturn = text.endsWith('\r');
    const lines = text.split(text.includes('\r') ? /\r\n?|\n/ : '\n');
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
    return last === '' ? [] : [last];
  }
}

/** A file's lines, in batches that each take a few milliseconds to parse. */
export async function* linesOf(path: string, shown: string): AsyncGenerator<string[]> {
  const cutter = new LineCutter(shown);
  for await (const bytes of bytesOf(path, shown, TABLE_LIMITS.fileBytes)) yield cutter.push(bytes);
  yield cutter.end();
}
