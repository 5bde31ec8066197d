import { mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Saved } from '../core/agent/state.js';
import { messageOf } from '../core/errors.js';
import { wire } from '../proto/codec.js';
import { sha256 } from '../system/digest.js';
import type { Log } from '../system/log.js';
import type { Serial } from '../system/serial.js';

export const CHECKPOINT_FORMAT_VERSION = 3;
const DIGEST_BYTES = 32;

export interface Checkpoint {
  /** Only one that was read from disk has it. */
  formatVersion?: number;
  parts: Uint8Array[];
  named: Saved;
}

/** What an agent saves at some iterations of one run: in memory, and with a folder also on disk. */
export class Checkpoints {
  /** The newest that is as safe as it will get. */
  newest = 0;
  /** Why the last one could not be written. */
  error = '';
  private run = '';
  private readonly saved = new Map<number, Checkpoint>();

  constructor(
    private readonly folder: string | undefined,
    /** Work on files is done in order, and never holds up the run. */
    private readonly files: Serial,
    private readonly log: Log,
  ) {}

  private async onDisk(work: (folder: string) => Promise<unknown>): Promise<void> {
    const { folder } = this;
    if (!folder) return;
    try {
      await this.files.run(() => mkdir(folder, { recursive: true }).then(() => work(folder)));
    } catch (error) {
      if (!this.error)
        this.log.error({ folder, error: messageOf(error) }, 'cannot keep checkpoints');
      this.error = messageOf(error);
    }
  }

  /** Turns to a run, forgetting all others. Gives the iterations at which it has been saved. */
  async turnTo(run: string): Promise<number[]> {
    if (run !== this.run) this.saved.clear();
    [this.run, this.error] = [run, ''];
    await this.onDisk(async (folder) => {
      for (const file of await readdir(folder)) {
        const [, of, iteration] = /^(\w+)-(\d+)\.checkpoint$/.exec(file) ?? [];
        const state =
          of === run && (this.saved.get(+iteration) ?? (await this.read(join(folder, file))));
        if (!state) await rm(join(folder, file), { force: true });
        else if (run === this.run) this.saved.set(+iteration, state);
      }
    });
    return [...this.saved.keys()];
  }

  private async read(path: string): Promise<Checkpoint | undefined> {
    const bytes = await readFile(path);
    const body = bytes.subarray(DIGEST_BYTES);
    const checkpoint =
      sha256(body).equals(bytes.subarray(0, DIGEST_BYTES)) && wire.Checkpoint.decode(body);
    if (checkpoint && checkpoint.formatVersion <= CHECKPOINT_FORMAT_VERSION) {
      return checkpoint;
    }
    this.log.warn({ path }, 'a checkpoint is damaged or from a later release, and is not used');
    return undefined;
  }

  /** Goes back to one, and forgets those after it. */
  rollBack(iteration: number): void {
    this.drop((it) => it > iteration);
    this.newest = iteration;
  }

  at(iteration: number): Checkpoint | undefined {
    return this.saved.get(iteration);
  }

  save(iteration: number, state: Checkpoint): void {
    const { run } = this;
    this.saved.set(iteration, state);
    if (!this.folder) this.newest = iteration;
    void this.onDisk(async (folder) => {
      if (this.saved.get(iteration) !== state) return;
      const message = { formatVersion: CHECKPOINT_FORMAT_VERSION, ...state };
      const body = wire.Checkpoint.encode(message).finish();
      const draft = join(folder, 'draft');
      await writeFile(draft, Buffer.concat([sha256(body), body]), { flush: true, mode: 0o600 });
      await rename(draft, join(folder, `${run}-${iteration}.checkpoint`));
      if (this.saved.get(iteration) === state) this.newest = iteration;
    });
  }

  drop(unwanted: (iteration: number) => boolean): void {
    const { run } = this;
    for (const iteration of [...this.saved.keys()].filter(unwanted)) {
      this.saved.delete(iteration);
      void this.onDisk((folder) =>
        rm(join(folder, `${run}-${iteration}.checkpoint`), { force: true }),
      );
    }
  }
}
