/** Lines as they arrive, pulled a piece at a time so that a fast writer is held back. */
import { open, stat, type FileHandle } from 'node:fs/promises';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../../core/errors.js';
import { PIECE_BYTES } from '../pieces.js';
import { checkStart } from '../sniff/signatures.js';
import { isEndMark } from '../tables/dialect.js';
import { LineCutter } from '../tables/lines.js';
import { checkFile, unreadable } from '../text.js';
import type { Cursor, Spool, Unused } from './spool.js';

/** Resolves to the next bytes, to none after a short silence, or to null at the end. */
type Pull = () => Promise<Uint8Array | null>;

const SILENCE_MS = 20;
const CHECKED_BYTES = 1 << 14;
const NOTHING = new Uint8Array();

/** One input. It keeps only the lines that some reader has yet to pass. */
export class Feed {
  ended = false;
  private lines: string[] = [];
  private dropped = 0;
  private bytes = 0;
  private pulling?: Promise<boolean>;
  private readonly cursors = new Set<Cursor>();
  private parked: Cursor = { line: 0, start: 0, row: 0, taken: 0 };
  private spool?: Spool;
  private readonly cutter: LineCutter;

  constructor(
    private readonly shown: string,
    private readonly pull: Pull,
    readonly release: () => Promise<void> | void = () => {},
  ) {
    this.cutter = new LineCutter(shown);
  }

  /** Before its first reader: goes on with what an earlier process `left`. */
  keepIn(spool: Spool, left?: Unused): void {
    this.spool = spool;
    if (!left) return;
    this.parked = left.cursor;
    this.dropped = left.cursor.line;
    this.lines = left.lines;
    this.cutter.rest = left.rest;
    this.bytes = left.bytes;
  }

  /** Stores the lines that are still to be passed, if it has a spool. */
  keep(): void {
    const { spool, lines, dropped, cutter, bytes } = this;
    const cursor = this.slowest();
    spool?.keep({ cursor, lines: lines.slice(cursor.line - dropped), rest: cutter.rest, bytes });
  }

  private slowest(): Cursor {
    const [first = this.parked, ...rest] = this.cursors;
    return rest.reduce((a, b) => (b.line < a.line ? b : a), first);
  }

  /** A new reader starts beside the open ones, or else where the last one stopped. */
  join(): Cursor {
    const cursor = { ...this.slowest() };
    this.cursors.add(cursor);
    return cursor;
  }

  leave(cursor: Cursor): void {
    if (this.cursors.delete(cursor) && cursor.line >= this.parked.line) this.parked = cursor;
    this.keep();
  }

  /** The line after the first `passed`, if it has arrived. */
  at(passed: number): string | undefined {
    return this.lines[passed - this.dropped];
  }

  /** Takes an unfinished last line as finished. */
  flush(): void {
    this.lines.push(...this.cutter.end());
  }

  /** Waits briefly for more, and says whether anything happened. A failure is final. */
  more(): Promise<boolean> {
    return (this.pulling ??= this.pull().then((bytes) => {
      const passed = this.slowest().line - this.dropped;
      if (passed > this.lines.length / 2) {
        this.lines = this.lines.slice(passed);
        this.dropped += passed;
      }
      if (bytes && this.bytes === 0) checkStart(bytes, this.shown);
      for (const line of this.cutter.push(bytes ?? NOTHING)) this.lines.push(line);
      this.bytes += bytes?.length ?? 0;
      this.ended = bytes === null;
      const silent = bytes?.length === 0;
      if (this.ended || (silent && isEndMark(this.cutter.rest))) this.flush();
      if (!silent) this.keep();
      this.pulling = undefined;
      return !silent;
    }));
  }
}

const piped = new WeakMap<Readable, Feed>();

/** Standard input can be read only once, so every run and experiment shares its feed. */
export function pipeFeed(
  input: Readable,
  shown: string,
  kept?: { spool: Spool; left?: Unused },
): Feed {
  let feed = piped.get(input);
  if (feed) return feed;
  const pieces: Uint8Array[] = [];
  let wake = () => {};
  feed = new Feed(shown, async () => {
    if (pieces.length === 0 && input.readable) {
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, SILENCE_MS);
        wake = () => (clearTimeout(timer), resolve());
        input.resume();
      });
      input.pause();
    }
    if (pieces.length > 0) return Buffer.concat(pieces.splice(0));
    if (input.errored) throw unreadable(input.errored, shown);
    return input.readable ? NOTHING : null;
  });
  if (kept) feed.keepIn(kept.spool, kept.left);
  input.pause().on('data', (piece) => {
    pieces.push(Buffer.from(piece));
    input.pause();
    wake();
  });
  for (const event of ['end', 'close', 'error']) input.on(event, () => wake());
  piped.set(input, feed);
  return feed;
}

/** Follows a file from its start as it grows. Polling also works on mounted volumes. */
export async function fileFeed(path: string, shown: string): Promise<Feed> {
  await checkFile(path, shown, Infinity);
  const file: FileHandle = await open(path).catch((it) => Promise.reject(unreadable(it, shown)));
  const opened = await file.stat({ bigint: true });
  const read = async (position: number, length: number) => {
    const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(length), 0, length, position);
    return buffer.subarray(0, bytesRead);
  };
  const refusal = (what: string) =>
    new InputError(`${shown} was ${what}. A stream's file may only grow`);
  // The two ends of what has been read: a file that is written anew differs in them, whatever its size.
  let head: Buffer = Buffer.alloc(0);
  let tail = head;
  let position = 0;
  const pull = async () => {
    const bytes = await read(position - tail.length, tail.length + PIECE_BYTES);
    const named = await stat(path, { bigint: true }).catch(() => undefined);
    if (!named || bytes.length < tail.length) throw refusal('cut short or removed');
    if (named.ino !== opened.ino || named.dev !== opened.dev)
      throw refusal('replaced by another file');
    if (!tail.equals(bytes.subarray(0, tail.length)) || !head.equals(await read(0, head.length)))
      throw refusal('overwritten');
    const fresh = bytes.subarray(tail.length);
    if (fresh.length === 0) return sleep(SILENCE_MS, NOTHING);
    if (position === tail.length) head = bytes.subarray(0, CHECKED_BYTES);
    tail = bytes.subarray(-CHECKED_BYTES);
    position += fresh.length;
    return fresh;
  };
  return new Feed(shown, pull, () => file.close());
}
