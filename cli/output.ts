/** Where a command's result goes, so that it never costs an earlier one or a file of the user's. */
import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  readdirSync,
  rmdirSync,
  rmSync,
  statSync,
} from 'node:fs';
import { basename, dirname, extname, join, relative, resolve } from 'node:path';
import { InputError, messageOf } from '../core/errors.js';
import type { Result } from '../core/result.js';
import { hasEnded } from '../core/run-status.js';
import { listed } from '../core/text.js';
import type { CommandOptions, Outcome } from '../runner/library/run.js';
import { readRecord, readResult } from '../runner/library/stored.js';
import {
  exportsIn,
  removeReport,
  reportFilesIn,
  write,
  writeReport,
  type Digests,
} from './report-files.js';

const RECORDS = ['result.json', 'replay.json'];

/** False where the path is taken. */
function claimed(create: () => unknown): boolean {
  try {
    create();
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw error;
  }
}

/** Makes a folder named by the time, which no other command gets. */
function newFolder(parent: string, name: string): string {
  const time = new Date().toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '-');
  const base = join(parent, `${name}-${time}`);
  mkdirSync(parent, { recursive: true });
  let folder = base;
  for (let i = 2; !claimed(() => mkdirSync(folder)); i++) folder = `${base}-${i}`;
  return folder;
}

/** Before the run, so that its result is not lost to a folder that cannot take it. */
async function checkFolder(folder: string): Promise<void> {
  let existing = resolve(folder);
  while (!existsSync(existing)) existing = dirname(existing);
  const names = readdirSync(existing);
  accessSync(existing, constants.W_OK);
  if (existing !== resolve(folder) || names.length === 0) return;
  if (await readRecord(join(folder, 'replay.json')).catch(() => false)) return;
  const { REPORT_FILE_NAMES } = await import('../report/index.js');
  const taken = names.filter((name) => [...RECORDS, ...REPORT_FILE_NAMES].includes(name));
  if (taken.length > 0)
    throw new Error(`it holds ${listed(taken)}, but no earlier result. Choose another folder.`);
}

/** A lock is held for two renames, so one of this age was left by a kill. */
const STALE_LOCK_MS = 10_000;

/** Does nothing if another command is acting on the folder just now. */
function alone(folder: string, act: () => void): void {
  const lock = join(folder, '.peergrad-lock');
  const unlock = () => rmSync(lock, { recursive: true, force: true });
  const found = statSync(lock, { throwIfNoEntry: false });
  if (found && Date.now() - found.mtimeMs > STALE_LOCK_MS) unlock();
  if (!claimed(() => mkdirSync(lock))) return;
  try {
    act();
  } finally {
    unlock();
  }
}

export const isWhole = ({ runs }: Result) => runs.every(hasEnded);

/** One that was set aside. The user's own files there stay, with their folder. */
async function removeResult(folder: string): Promise<void> {
  removeReport(folder, await reportFilesIn(folder));
  for (const name of RECORDS) rmSync(join(folder, name), { force: true });
  if (readdirSync(folder).length === 0) rmdirSync(folder);
}

/** The result and its replay record, as they are written into a folder. */
export function recordsOf({ result, record, folder: data, stateDir }: Outcome) {
  const text = JSON.stringify(result);
  return (place: string) => {
    const wayTo = (path: string | undefined, needed: 'fingerprints' | 'stream') =>
      path && record.runs.some((run) => run?.[needed]) ? relative(place, path) : undefined;
    const folders = {
      dataFolder: wayTo(data, 'fingerprints'),
      stateFolder: wayTo(stateDir, 'stream'),
    };
    return { 'replay.json': JSON.stringify({ ...record, ...folders }), 'result.json': text };
  };
}

export class OutputFolder {
  /** Holds this command's result while another's stands in `folder`. */
  private aside?: string;
  /** Tells the result in `folder` from any that takes its place. */
  private stamp?: string;
  /** Whether that one is this command's. */
  private own = false;

  private constructor(
    readonly folder: string,
    private readonly made: boolean,
    private readonly earlierReport: Digests = {},
  ) {
    this.stamp = this.stampNow();
  }

  /** Without `asked`, a new folder that is named after `source`. */
  static async open(asked: string | undefined, source: string): Promise<OutputFolder> {
    try {
      if (asked === undefined)
        return new OutputFolder(
          newFolder('results', basename(resolve(source), extname(source))),
          true,
        );
      await checkFolder(asked);
      return new OutputFolder(asked, false, await reportFilesIn(asked));
    } catch (error) {
      throw new InputError(`--out ${asked ?? 'results'}: ${messageOf(error)}`);
    }
  }

  /** Finds an interrupted experiment here, or where it was set aside, and makes that result this command's own. */
  readonly resume: CommandOptions['resume'] = async (endedIn) => {
    const { folder } = this;
    const names = existsSync(folder) ? readdirSync(folder) : [];
    const asides = names
      .filter((name) => /^run-\d{8}-\d{6}/.test(name))
      .sort()
      .reverse();
    for (const place of [...asides.map((name) => join(folder, name)), folder]) {
      const read = async () => {
        const result = await readResult(join(place, 'result.json'));
        const record = await readRecord(join(place, 'replay.json'));
        return endedIn({ result, record });
      };
      // What cannot be read is left as it is, and its runs are made again.
      const ended = await read().catch(() => undefined);
      if (!ended?.size) continue;
      if (place === folder) this.own = true;
      else this.aside = place;
      return ended;
    }
    return undefined;
  };

  private stampNow(): string | undefined {
    const found = statSync(join(this.folder, 'result.json'), { throwIfNoEntry: false });
    return found && `${found.ino} ${found.mtimeMs}`;
  }

  /** Only a whole result replaces another, and only the one that was there at the start. */
  private mayReplace(result: Result): boolean {
    const now = this.stampNow();
    return now === undefined || (now === this.stamp && (this.own || isWhole(result)));
  }

  /** Writes the result and its replay record, from which the rest can be made. Gives their folder. */
  store(outcome: Outcome): string {
    const { result } = outcome;
    const filesAt = recordsOf(outcome);
    const { folder } = this;
    mkdirSync(folder, { recursive: true });
    let placed = false;
    const replace = (put: () => void) => {
      if (!this.mayReplace(result)) return;
      put();
      [this.stamp, placed] = [this.stampNow(), true];
    };
    if (this.mayReplace(result))
      write(folder, filesAt(folder), (put) => alone(folder, () => replace(put)));
    this.own = placed;
    if (placed) return folder;
    this.aside ??= newFolder(folder, 'run');
    write(this.aside, filesAt(this.aside));
    return this.aside;
  }

  /** Writes the report beside the final result, which `store` has put in `place`. Gives the report's path. */
  async finish(outcome: Outcome, place: string, warn: (warning: string) => void): Promise<string> {
    const { aside, own, folder } = this;
    if (!own) {
      const why = isWhole(outcome.result)
        ? 'another command wrote it meanwhile'
        : 'a run failed or was cancelled';
      warn(`The result in ${folder} is kept, since ${why}. This one is in ${place}.`);
    } else if (aside) await removeResult(aside);
    const stale = own ? exportsIn(folder).filter((name) => !name.endsWith('.yaml')) : [];
    if (stale.length > 0)
      warn(
        `${listed(stale)} in ${folder} show the earlier result. Make them again with peergrad report.`,
      );
    return writeReport(
      place,
      outcome.result,
      own ? this.earlierReport : await reportFilesIn(place),
      warn,
    );
  }

  /** Leaves no empty folder of its own behind. */
  abandon(): void {
    if (this.made && existsSync(this.folder) && readdirSync(this.folder).length === 0)
      rmdirSync(this.folder);
  }
}
