/** The report's files in an output folder. Only those that peergrad wrote are ever replaced. */
import { existsSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { messageOf } from '../core/errors.js';
import { RESULT_FORMAT_VERSION, type Result } from '../core/result.js';
import { readVersioned } from '../library/replay.js';
import { sha256 } from '../system/digest.js';

/** Of each file's contents, by its name. */
export type Digests = Record<string, string>;

const MANIFEST = '.peergrad-files.json';
const PAGE = 'report.html';

const digestOf = (contents: string | Buffer) => sha256(contents).toString('hex');
const digestAt = (path: string) =>
  statSync(path, { throwIfNoEntry: false })?.isFile() ? digestOf(readFileSync(path)) : '';

/**
 * A reader, or a crash, finds an old file or its new one, and never a part. None is replaced until all
 * are on the disk. `guard` is then given the way to put them in place.
 */
export function write(
  folder: string,
  files: Record<string, string>,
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
    const result = (await readVersioned(
      join(folder, 'result.json'),
      RESULT_FORMAT_VERSION,
    )) as Result;
    if (result.runs[0].wireBytes !== undefined) return {};
    // Release 0.1.0 kept no list. Its files can be made again, but for the page, which it wrote first.
    const { reportFiles } = await import('../report/index.js');
    const digests = Object.entries(reportFiles(result)).map(([name, text]) => [
      name,
      digestOf(text),
    ]);
    const writtenMs = (name: string) =>
      statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    const page = writtenMs(PAGE) <= writtenMs('runs.csv') ? digestAt(join(folder, PAGE)) : '';
    return { ...Object.fromEntries(digests), [PAGE]: page };
  } catch {
    return {};
  }
}

/** Puts a result's report in place of the `earlier` one, and gives the path of its page. */
export async function writeReport(
  folder: string,
  result: Result,
  earlier: Digests,
  warn: (warning: string) => void,
): Promise<string> {
  for (const [name, digest] of Object.entries(earlier)) {
    const path = join(folder, basename(name));
    if (digest && digestAt(path) === digest) rmSync(path, { force: true });
  }
  const { reportFiles } = await import('../report/index.js');
  const files = Object.entries(reportFiles(result)).map(([wanted, text]) => {
    let name = wanted;
    while (existsSync(join(folder, name))) name = name.replace(/\.\w+$/, '.peergrad$&');
    if (name !== wanted)
      warn(
        `${join(folder, wanted)} is not as peergrad wrote it, so it is kept. The new one is ${name}.`,
      );
    return { wanted, name, text };
  });
  const digests = Object.fromEntries(files.map(({ name, text }) => [name, digestOf(text)]));
  write(folder, { [MANIFEST]: JSON.stringify(digests) });
  for (const { name, text } of files) write(folder, { [name]: text });
  return join(folder, files.find(({ wanted }) => wanted === PAGE)!.name);
}
