/** Reads uploaded files into an experiment, just as a command reads them from the disk. */
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parentPort, workerData } from 'node:worker_threads';
import { InputError } from '../core/errors.js';
import type { SubmittedSource } from '../core/status.js';
import { listed } from '../core/text.js';
import { inlineFiles } from '../formats/experiment-file.js';
import type { ReadUploads } from './submission.js';

const { input, files } = workerData as Pick<SubmittedSource, 'files'> & { input: unknown };
const names = files.map(({ name }) => name.normalize());
/** By the place of an upload: the experiment's path for it. */
const used = new Map<number, string>();
let field: string | undefined;

/** A browser sends a file's name without its folder. */
function placeOf(path: string): number {
  const wanted = path.normalize().replace(/^\.\//, '');
  const place = names.indexOf(names.includes(wanted) ? wanted : wanted.split(/[/\\]/).at(-1)!);
  if (place < 0)
    throw new InputError(`${path} is not among the uploaded files, which are ${listed(names)}.`);
  if ((used.get(place) ?? wanted) !== wanted || names.lastIndexOf(names[place]) !== place)
    throw new InputError(`two files are called ${names[place]}. Give each a name of its own.`);
  used.set(place, wanted);
  return place;
}

async function read(folder: string): Promise<ReadUploads> {
  // No upload's name becomes a path.
  const pathOf = (place: number) => join(folder, String(place));
  await Promise.all(files.map(({ base64 }, i) => writeFile(pathOf(i), base64, 'base64')));
  try {
    const inlined = await inlineFiles(input, (path, at) => ((field = at), pathOf(placeOf(path))));
    const warnings = names
      .filter((_, i) => !used.has(i))
      .map(
        (name) =>
          `${name} is not used: the experiment names no such graph, position, weight or delay file. Data is read from a --data-dir, and not from uploads.`,
      );
    return { read: { ...inlined, warnings } };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { refusal: { detail: error.detail, field: error.field ?? field } };
  }
}

const folder = await mkdtemp(join(tmpdir(), 'peergrad-'));
parentPort!.postMessage(await read(folder).finally(() => rm(folder, { recursive: true })));
