import { closeSync, openSync, writeSync } from 'node:fs';
import { mkdir, readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { LogPart } from '../core/asynchrony/event-log.js';
import { messageOf } from '../core/errors.js';
import type { Log } from '../system/log.js';

/**
 * An asynchronous agent's log of events on disk, written before each message leaves. It is read only if
 * the node is killed, and matters if its neighbours, which have copies, are killed with it.
 */
export class EventJournal {
  private run = '';
  private file?: number;
  private written = 0;

  constructor(
    private readonly folder: string | undefined,
    private readonly log: Log,
  ) {}

  private pathOf(incarnation: number): string {
    return join(this.folder!, `${this.run}-${incarnation}.events`);
  }

  private giveUp(error: unknown): void {
    this.log.warn({ folder: this.folder, error: messageOf(error) }, 'cannot keep a log of events');
    this.close();
  }

  /** Turns to a run, forgetting all others. */
  async turnTo(run: string): Promise<void> {
    const { folder } = this;
    this.close();
    this.run = run;
    for (const file of folder ? await readdir(folder).catch(() => []) : [])
      if (!file.startsWith(`${this.run}-`))
        await rm(join(folder!, file), { force: true }).catch((it) => this.giveUp(it));
  }

  /** Begins the next incarnation's log. Gives what the earlier ones have beyond the lengths that are `stored`. */
  async begin(agent: number, stored: number[]): Promise<LogPart[]> {
    if (!this.folder) return [];
    const parts = [];
    for (const [incarnation, offset] of stored.entries()) {
      const bytes = await readFile(this.pathOf(incarnation)).catch(() => undefined);
      if (bytes) parts.push({ agent, incarnation, offset, bytes: bytes.subarray(offset) });
    }
    try {
      await mkdir(this.folder, { recursive: true });
      this.close();
      this.file = openSync(this.pathOf(stored.length), 'w', 0o600);
    } catch (error) {
      this.giveUp(error);
    }
    return parts;
  }

  /** A part may start beyond the file's end, but only where all before it is stored. */
  write({ offset, bytes }: Omit<LogPart, 'agent'>): void {
    if (this.file === undefined || offset + bytes.length <= this.written) return;
    try {
      this.written = offset + writeSync(this.file, bytes, 0, bytes.length, offset);
    } catch (error) {
      this.giveUp(error);
    }
  }

  close(): void {
    if (this.file !== undefined) closeSync(this.file);
    this.file = undefined;
    this.written = 0;
  }
}
