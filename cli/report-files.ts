/** The report's files in an output folder. Only those that peergrad wrote are ever replaced. */
import { existsSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { messageOf } from '../core/errors.js';
import { RESULT_FORMAT_VERSION, type Result } from '../core/result.js';
import { readVersioned } from '../local/replay.js';
import { sha256 } from '../runtime/digest.js';

/** Of each file's contents, by its name. */
export type Digests = Record<string, string>;

const MANIFEST = '.peergrad-files.json';

const digestOf = (contents: string | Buffer) => sha256(contents).toString('hex');
const digestAt = (path: string) =>
  statSync(path, { throwIfNoEntry: false })?.isFile() ? digestOf(readFileSync(path)) : '';

/** A reader, or a crash, finds the old file or the new one, and never a part. */
export function write(folder: string, name: string, text: string): void {
  const draft = join(folder, `.${name}.${process.pid}.draft`);
  try {
    writeFileSync(draft, text, { flush: name.endsWith('.json') });
    renameSync(draft, join(folder, name));
  } catch (error) {
    rmSync(draft, { force: true });
    throw new Error(`cannot write ${join(folder, name)}: ${messageOf(error)}`, { cause: error });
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
    // Release 0.1.0 kept no list, but its result tells which files it had.
    const { reportFiles } = await import('../report/index.js');
    const names = Object.keys(reportFiles(result));
    return Object.fromEntries(names.map((name) => [name, digestAt(join(folder, name))]));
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
    if (digest && digestAt(path) === digest) rmSync(path);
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
  write(
    folder,
    MANIFEST,
    JSON.stringify(Object.fromEntries(files.map(({ name, text }) => [name, digestOf(text)]))),
  );
  for (const { name, text } of files) write(folder, name, text);
  return join(folder, files.find(({ wanted }) => wanted === 'report.html')!.name);
}
