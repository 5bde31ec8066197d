import { mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../core/errors.js';
import { bytesOf, numbersOf, wire } from '../proto/codec.js';
import { digestOf, sha256 } from '../runtime/digest.js';
import type { Log } from '../runtime/log.js';

export const CHECKPOINT_FORMAT_VERSION = 2;
const DIGEST_BYTES = 32;

/** An agent's saved states in one run: in memory, and with a state folder also on disk. */
export class Checkpoints {
  /** The newest that is as safe as it will get. */
  newest = 0;
  /** Why the last one could not be written. */
  error = '';
  private run = '';
  private readonly saved = new Map<number, Float64Array[]>();
  private readonly folder?: string;
  /** Work on files is done in order, and never holds up the run. */
  private files: Promise<unknown> = Promise.resolve();

  constructor(
    stateDir: string | undefined,
    name: string,
    private readonly log: Log,
  ) {
    // Nodes that share a state folder keep apart.
    this.folder = stateDir && join(stateDir, 'checkpoints', digestOf(name));
  }

  private onDisk(work: (folder: string) => Promise<unknown>): Promise<unknown> {
    const { folder } = this;
    if (!folder) return this.files;
    return (this.files = this.files
      .then(() => mkdir(folder, { recursive: true }))
      .then(() => work(folder))
      .catch((error) => {
        if (!this.error)
          this.log.error({ folder, error: messageOf(error) }, 'cannot keep checkpoints');
        this.error = messageOf(error);
      }));
  }

  /** Turns to a run, forgetting all others. Gives the iterations at which it has been saved. */
  async turnTo(run: string): Promise<number[]> {
    if (run !== this.run) this.saved.clear();
    [this.run, this.error] = [run, ''];
    await this.onDisk(async (folder) => {
      for (const file of await readdir(folder)) {
        const [, of, iteration] = /^(\w+)-(\d+)\.checkpoint$/.exec(file) ?? [];
        const vectors =
          of === run && (this.saved.get(+iteration) ?? (await this.read(join(folder, file))));
        if (!vectors) await rm(join(folder, file), { force: true });
        else if (run === this.run) this.saved.set(+iteration, vectors);
      }
    });
    return [...this.saved.keys()];
  }

  private async read(path: string): Promise<Float64Array[] | undefined> {
    const bytes = await readFile(path);
    const body = bytes.subarray(DIGEST_BYTES);
    const checkpoint =
      sha256(body).equals(bytes.subarray(0, DIGEST_BYTES)) && wire.Checkpoint.decode(body);
    if (checkpoint && checkpoint.formatVersion <= CHECKPOINT_FORMAT_VERSION) {
      return checkpoint.vectors.map(numbersOf);
    }
    this.log.warn({ path }, 'a checkpoint is damaged or from a later release, and is not used');
    return undefined;
  }

  /** Goes back to one, and forgets those after it. */
  rollBack(iteration: number): Float64Array[] | undefined {
    this.drop((it) => it > iteration);
    this.newest = iteration;
    return this.saved.get(iteration);
  }

  save(iteration: number, vectors: Float64Array[]): void {
    const { run } = this;
    this.saved.set(iteration, vectors);
    if (!this.folder) this.newest = iteration;
    void this.onDisk(async (folder) => {
      if (this.saved.get(iteration) !== vectors) return;
      const message = { formatVersion: CHECKPOINT_FORMAT_VERSION, vectors: vectors.map(bytesOf) };
      const body = wire.Checkpoint.encode(message).finish();
      const draft = join(folder, 'draft');
      await writeFile(draft, Buffer.concat([sha256(body), body]), { flush: true, mode: 0o600 });
      await rename(draft, join(folder, `${run}-${iteration}.checkpoint`));
      if (this.saved.get(iteration) === vectors) this.newest = iteration;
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

  /** Once nothing is left to write. */
  async flushed(): Promise<void> {
    await this.files;
  }
}
