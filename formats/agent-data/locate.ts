/** Turns an experiment's data path into a real one, or refuses it. */
import { realpath } from 'node:fs/promises';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { InputError } from '../../core/errors.js';
import type { Locate } from '../shares/source.js';

/** For the user's own command, which may read whatever the user may. */
export const relativeTo =
  (folder: string): Locate =>
  async (path) =>
    resolve(folder, path);

/** For a node that `peergrad run` started: real paths, by the experiment's. */
export const onlyThese =
  (files: Record<string, string>): Locate =>
  async (path) => {
    if (Object.hasOwn(files, path)) return files[path];
    throw new InputError(`this node may not read ${path}.`, 'data.path');
  };

function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

/** For a server that takes experiments from others. Symbolic links cannot lead out. */
export const insideOf =
  (dataDir: string | undefined, server: 'node' | 'orchestrator' = 'node'): Locate =>
  async (path) => {
    const refusal = (detail: string) => new InputError(detail, 'data.path');
    if (!dataDir) throw refusal(`this ${server} reads no data files: start it with --data-dir.`);
    const outside = refusal(`${path} is outside this ${server}'s --data-dir.`);
    if (!isInside(resolve(dataDir), resolve(dataDir, path))) throw outside;
    const real = await realpath(resolve(dataDir, path)).catch(() => {
      throw refusal(`${path} is not in this ${server}'s --data-dir.`);
    });
    if (!isInside(await realpath(dataDir), real)) throw outside;
    return real;
  };
