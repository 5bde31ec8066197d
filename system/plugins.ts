import { readdir, readFile, realpath } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { Jiti, TransformOptions } from 'jiti';
import { Catalogue, type PluginFile } from '../core/catalogue.js';
import { checkPlugin } from '../core/check-plugin.js';
import { InputError, messageOf } from '../core/errors.js';
import { Workspace } from '../core/kernels/workspace.js';
import * as api from '../core/plugin.js';
import { hasRoomForWebAssembly } from './address-space.js';
import { digestOfPlugin } from './plugin-digest.js';

// Every process and thread that computes gets its catalogue here.
Workspace.hasRoom = hasRoomForWebAssembly;

/** A file that another process has loaded comes with the digest that it had there. */
type Given = Omit<PluginFile, 'digest'> & { digest?: string };

/** A folder stands for the scripts in it. */
async function filesOf(path: string): Promise<string[]> {
  const names = await readdir(path).catch(() => undefined);
  const scripts = names?.filter((name) => /^[^._].*(?<!\.d)\.m?[jt]s$/.test(name)).sort();
  return scripts?.map((name) => join(path, name)) ?? [path];
}

/**
 * Node.js keeps a module for good, so a plugin that was edited would run its old code. jiti leaves
 * no file to it when it loads synchronously, which only a top-level await rules out.
 */
async function evaluated(loader: Jiti, { source, path: filename }: PluginFile): Promise<unknown> {
  const { cache } = createRequire(import.meta.url);
  const before = new Set(Object.keys(cache));
  try {
    return loader.evalModule(source, { filename, forceTranspile: true });
  } catch (error) {
    if ((error as Error)?.name !== 'SyntaxError') throw error;
    return await loader.evalModule(source, { filename, forceTranspile: true, async: true });
  } finally {
    for (const path in cache)
      if (!before.has(path) && !path.includes('node_modules')) delete cache[path];
  }
}

const refusal = (shown: string, error: unknown) =>
  new InputError(`plugin ${shown}: ${messageOf(error).split('\nRequire stack')[0]}`);

async function read(shown: string): Promise<Given> {
  try {
    const [source, path] = [await readFile(shown, 'utf8'), await realpath(shown)];
    return { shown, path, source };
  } catch (error) {
    throw refusal(shown, error);
  }
}

/** The built-in catalogue, with the parts of these JavaScript or TypeScript files as they are now. */
export async function loadCatalogue(paths: readonly string[] = []): Promise<Catalogue> {
  const names = new Set((await Promise.all(paths.map(filesOf))).flat());
  return catalogueOf(await Promise.all([...names].map(read)));
}

/** What jiti makes of a static import from peergrad. */
const API_IMPORT =
  /(?<=var _\w+ = |_interopRequireWildcard\()(?:require|await jitiImport)\("peergrad(?:\/plugin)?"\)/g;

async function createLoader(): Promise<Jiti> {
  const { createJiti } = await import('jiti');
  // A plugin finds the running peergrad wherever it is kept, with nothing installed beside it.
  const virtualModules = { 'peergrad/plugin': api, peergrad: api };
  const options = { virtualModules, fsCache: false, moduleCache: false, tryNative: false };
  const compiler = createJiti(import.meta.url, options);
  // jiti wraps a module in a proxy, through which a call of `exp` takes several times as long as on a copy.
  // `interopDefault: false` would remove it too, but then `import fs from 'node:fs'` gives undefined.
  const transform = (file: TransformOptions) => ({
    code: compiler.transform(file).replace(API_IMPORT, '{ ...$& }'),
  });
  return createJiti(import.meta.url, { ...options, transform });
}

export async function catalogueOf(files: Given[]): Promise<Catalogue> {
  const catalogue = new Catalogue();
  if (files.length === 0) return catalogue;
  const loader = await createLoader();
  for (const given of files) {
    try {
      const file = { ...given, digest: await digestOfPlugin(loader, given.path, given.source) };
      if (given.digest && given.digest !== file.digest)
        throw new Error('a file that it imports has changed since it was loaded. Start again.');
      const exported = (await evaluated(loader, file)) as { default?: unknown } | undefined;
      catalogue.add(checkPlugin(exported?.default ?? exported), file);
    } catch (error) {
      throw refusal(given.shown, error);
    }
  }
  return catalogue;
}
