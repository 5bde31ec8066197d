/** The lines that a node has read from standard input and not yet used. They outlast a kill of the node. */
import fs from 'node:fs';
import { dirname } from 'node:path';
import { InputError, messageOf } from '../../core/errors.js';
import { pipeOfStdin } from './stdin.js';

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
}

export class Spool {
  private readonly pipe = pipeOfStdin();

  constructor(private readonly path: string) {}

  /** What an earlier process left, if this one goes on with its pipe or with its row log. */
  recover(log: string): Unused | undefined {
    if (!fs.existsSync(this.path)) return undefined;
    let left: Unused & { formatVersion: number; pipe?: string };
    try {
      left = JSON.parse(fs.readFileSync(this.path, 'utf8'));
      if (left.formatVersion !== FORMAT_VERSION) throw new Error('it is from a later release');
    } catch (error) {
      throw new InputError(
        `cannot read ${this.path}, which has unused lines of standard input: ${messageOf(error)}. Delete it to go on without them`,
      );
    }
    if (this.pipe && left.pipe === this.pipe) return left;
    // Another writer will not finish the line that the last one began.
    return left.cursor.log === log ? { ...left, rest: '' } : undefined;
  }

  keep(unused: Unused): void {
    const draft = `${this.path}.draft`;
    const text = JSON.stringify({ formatVersion: FORMAT_VERSION, pipe: this.pipe, ...unused });
    fs.mkdirSync(dirname(this.path), { recursive: true });
    fs.writeFileSync(draft, text, { mode: 0o600 });
    fs.renameSync(draft, this.path);
  }
}
