/** The lines that a node has read from standard input and not yet used. They outlast a kill of the node. */
import fs from 'node:fs';
import { dirname } from 'node:path';
import { InputError, messageOf } from '../../core/errors.js';
import { identityOfStdin } from './stdin.js';

const FORMAT_VERSION = 1;

/** How far a reader has come. */
export interface Cursor {
  /** Lines passed. */
  line: number;
  /** Lines before this table's first. Another table may follow an `EOF` line. */
  start: number;
  /** Usable rows passed, which round-robin deals by. */
  row: number;
  /** The lines from which this table's header was learned. */
  head?: string[];
  /** The name of the row log that the reader fills, and how many of its rows come before this place. */
  log?: string;
  taken: number;
}

export interface Unused {
  cursor: Cursor;
  /** From the cursor on. */
  lines: string[];
  /** The line that has not ended yet. */
  rest: string;
  /** All that was read of this input. */
  bytes: number;
}

const stoppedAt = (path: string) => `${path}.stopped`;

/** After a clean stop, a named pipe may get another writer, so the lines serve only their own experiment. */
export function retireSpool(path: string): void {
  if (fs.existsSync(path)) fs.renameSync(path, stoppedAt(path));
}

export class Spool {
  private readonly input = identityOfStdin();

  constructor(private readonly path: string) {}

  /** What an earlier process left, if this one goes on with its row log, or after a kill with its pipe. */
  recover(log: string): Unused | undefined {
    const path = [this.path, stoppedAt(this.path)].find((it) => fs.existsSync(it));
    if (!path) return undefined;
    let left: Unused & { formatVersion: number; input: Spool['input'] };
    try {
      left = JSON.parse(fs.readFileSync(path, 'utf8'));
      if (left.formatVersion !== FORMAT_VERSION) throw new Error('it is from a later release');
    } catch (error) {
      throw new InputError(
        `cannot read ${path}, which has unused lines of standard input: ${messageOf(error)}. Delete it to go on without them`,
      );
    }
    const { pipe, file } = this.input;
    const same = Boolean(pipe ?? file) && pipe === left.input.pipe && file === left.input.file;
    if (left.cursor.log !== log) return same && pipe && path === this.path ? left : undefined;
    // Another writer will not finish the line that the last one began.
    return same ? left : { ...left, rest: '', bytes: 0 };
  }

  keep(unused: Unused): void {
    const draft = `${this.path}.draft`;
    const text = JSON.stringify({ formatVersion: FORMAT_VERSION, input: this.input, ...unused });
    fs.mkdirSync(dirname(this.path), { recursive: true });
    fs.writeFileSync(draft, text, { mode: 0o600 });
    fs.renameSync(draft, this.path);
  }
}
