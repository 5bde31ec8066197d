/** Names a plugin's code by its contents alone, so that the name is the same wherever the folder lies. */
import { readFile, realpath } from 'node:fs/promises';
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Jiti } from 'jiti';
import { digestOf } from './digest.js';

/** What jiti makes of every static or dynamic import with a fixed name. */
const IMPORT = /\b(?:require|jitiImport)\(\s*(["'`])(.+?)\1\s*[,)]/g;
const SCRIPT = /\.[cm]?[jt]sx?$/;
const PACKAGE = /^.*[\\/]node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/;

/** Line endings differ between checkouts of the same code. */
export const digestOfSource = (source: string) => digestOf(source.trim().split(/\r?\n/));

/** Comments and imports of types are gone once a script is compiled. */
function importsOf(loader: Jiti, filename: string, source: string): string[] {
  if (!SCRIPT.test(filename)) return [];
  const ts = /\.[cm]?tsx?$/.test(filename);
  const code = loader.transform({ source, filename, ts, async: true, babel: { comments: false } });
  const given = loader.options.virtualModules ?? {};
  return [...code.matchAll(IMPORT)]
    .map(([, , name]) => name)
    .filter((name) => !isBuiltin(name) && !Object.hasOwn(given, name));
}

/** Of a plugin's file and of all that it imports, at any depth. An installed package counts by its version. */
export async function digestOfPlugin(loader: Jiti, path: string, source: string): Promise<string> {
  const parts: string[] = [];
  const seen = new Set([path]);
  const visit = async (parent: string, text: string) => {
    parts.push(digestOfSource(text));
    for (const name of importsOf(loader, parent, text)) {
      // Loading says so if one that is missing is needed.
      const url = loader.esmResolve(name, { parentURL: parent, try: true });
      const found = url && (await realpath(fileURLToPath(url)));
      if (!found || seen.has(found)) continue;
      seen.add(found);
      const installed = PACKAGE.exec(found)?.[0];
      if (installed && installed !== PACKAGE.exec(parent)?.[0]) {
        const { version } = JSON.parse(await readFile(join(installed, 'package.json'), 'utf8'));
        parts.push(`${name}@${version}`);
      } else await visit(found, await readFile(found, 'utf8'));
    }
  };
  await visit(path, source);
  return parts.length === 1 ? parts[0] : digestOf(parts);
}
