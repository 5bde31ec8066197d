import { readdir, readFile, realpath } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { Catalogue } from '../core/catalogue.js';
import { checkPlugin } from '../core/check-plugin.js';
import { InputError, messageOf } from '../core/errors.js';
import { digestOf } from './digest.js';
import { packagePath } from './package.js';

/** A folder stands for the scripts in it. */
async function filesOf(path: string): Promise<string[]> {
  const names = await readdir(path).catch(() => undefined);
  const scripts = names?.filter((name) => /^[^._].*(?<!\.d)\.m?[jt]s$/.test(name)).sort();
  return scripts?.map((name) => join(path, name)) ?? [path];
}

/** The built-in catalogue, with the parts of these JavaScript or TypeScript files. */
export async function loadCatalogue(paths: readonly string[] = []): Promise<Catalogue> {
  const catalogue = new Catalogue();
  const files = new Set((await Promise.all(paths.map(filesOf))).flat());
  if (files.size === 0) return catalogue;
  const { createJiti } = await import('jiti');
  // A plugin finds the running peergrad wherever it is kept, with nothing installed beside it.
  const api = packagePath('dist/core/plugin.js');
  const alias = { 'peergrad/plugin': api, peergrad: api };
  const loader = createJiti(import.meta.url, { alias, fsCache: false, tryNative: false });
  for (const file of files) {
    try {
      // Line endings differ between checkouts of the same code.
      const digest = digestOf((await readFile(file, 'utf8')).trim().split(/\r?\n/));
      const plugin = checkPlugin(await loader.import(resolve(file), { default: true }));
      catalogue.add(plugin, { path: await realpath(file), digest });
    } catch (error) {
      throw new InputError(`plugin ${file}: ${messageOf(error).split('\nRequire stack')[0]}`);
    }
  }
  return catalogue;
}
