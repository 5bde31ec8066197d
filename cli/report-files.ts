/** The report's files in an output folder. Only those that peergrad wrote are ever replaced. */
import { existsSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { messageOf } from '../core/errors.js';
import type { Result } from '../core/result.js';
import { readResult } from '../runner/library/stored.js';
import { sha256 } from '../system/digest.js';

/** Of each file's contents, by its name. */
export type Digests = Record<string, string>;

const MANIFEST = '.peergrad-files.json';
/** Of what a user asked for by name, which no later run removes. */
const EXPORTS = '.peergrad-exports.json';
const PAGE = 'report.html';

const digestOf = (contents: string | Uint8Array) => sha256(contents).toString('hex');
const digestAt = (path: string) =>
  statSync(path, { throwIfNoEntry: false })?.isFile() ? digestOf(readFileSync(path)) : '';

/**
 * A reader, or a crash, finds an old file or its new one, and never a part. None is replaced until all
 * are on the disk. `guard` is then given the way to put them in place.
 */
export function write(
  folder: string,
  files: Record<string, string | Uint8Array>,
  guard = (put: () => void) => put(),
): void {
  const names = Object.keys(files);
  const draft = (name: string) => join(folder, `.${name}.${process.pid}.draft`);
  const forEach = (act: (name: string) => void) => {
    for (const name of names) {
      try {
        act(name);
      } catch (error) {
        throw new Error(`cannot write ${join(folder, name)}: ${messageOf(error)}`, {
          cause: error,
        });
      }
    }
  };
  try {
    forEach((name) => writeFileSync(draft(name), files[name], { flush: name.endsWith('.json') }));
    guard(() => forEach((name) => renameSync(draft(name), join(folder, name))));
  } finally {
    for (const name of names) rmSync(draft(name), { force: true });
  }
}

/** The report that an earlier command left in a folder. Whatever is in doubt is the user's. */
export async function reportFilesIn(folder: string): Promise<Digests> {
  try {
    if (existsSync(join(folder, MANIFEST)))
      return JSON.parse(readFileSync(join(folder, MANIFEST), 'utf8'));
    // With no list, a file is peergrad's only if the folder's result gives the same bytes again.
    const { reportFiles, REPORT_FILE_NAMES } = await import('../report/index.js');
    if (!REPORT_FILE_NAMES.some((name) => existsSync(join(folder, name)))) return {};
    const files = Object.entries(reportFiles(await readResult(join(folder, 'result.json'))));
    return Object.fromEntries(files.map(([name, contents]) => [name, digestOf(contents)]));
  } catch {
    return {};
  }
}

/** Removes those files that are still as they were written. */
function removeUnchanged(folder: string, digests: Digests): void {
  for (const [name, digest] of Object.entries(digests)) {
    const path = join(folder, basename(name));
    if (digest && digestAt(path) === digest) rmSync(path, { force: true });
  }
}

export function removeReport(folder: string, digests: Digests): void {
  removeUnchanged(folder, digests);
  rmSync(join(folder, MANIFEST), { force: true });
}

type Warn = (warning: string) => void;

/** Writes each file under its name, or beside one that is the user's. `listed` has the digests of peergrad's own. */
function writeListed(
  folder: string,
  files: Record<string, string | Uint8Array>,
  list: string,
  listed: Digests,
  warn: Warn,
) {
  const isUsers = (name: string) =>
    existsSync(join(folder, name)) && digestAt(join(folder, name)) !== listed[name];
  const placed = Object.entries(files).map(([wanted, contents]) => {
    let name = wanted;
    while (isUsers(name)) name = name.replace(/\.\w+$/, '.peergrad$&');
    if (name !== wanted)
      warn(
        `${join(folder, wanted)} is not as peergrad wrote it, so it is kept. The new one is ${name}.`,
      );
    return [name, contents] as const;
  });
  const digests = Object.fromEntries(placed.map(([name, contents]) => [name, digestOf(contents)]));
  if (placed.length > 0) write(folder, { [list]: JSON.stringify({ ...listed, ...digests }) });
  for (const [name, contents] of placed) write(folder, { [name]: contents });
  return placed.map(([name]) => join(folder, name));
}

/** Puts a result's report in place of the `earlier` one, and gives the path of its page. */
export async function writeReport(
  folder: string,
  result: Result,
  earlier: Digests,
  warn: Warn,
): Promise<string> {
  const { reportFiles } = await import('../report/index.js');
  const files = reportFiles(result);
  removeUnchanged(folder, earlier);
  return writeListed(folder, files, MANIFEST, {}, warn)[Object.keys(files).indexOf(PAGE)];
}

/** With no list, whatever is there is the user's. */
function listedExports(folder: string): Digests {
  try {
    return JSON.parse(readFileSync(join(folder, EXPORTS), 'utf8')) ?? {};
  } catch {
    return {};
  }
}

export const exportsIn = (folder: string) =>
  Object.keys(listedExports(folder)).filter((name) => existsSync(join(folder, name)));

/** For the files of `tune` and `report`. Gives their paths. */
export const writeExports = (
  folder: string,
  files: Record<string, string | Uint8Array>,
  warn: Warn,
) => writeListed(folder, files, EXPORTS, listedExports(folder), warn);
