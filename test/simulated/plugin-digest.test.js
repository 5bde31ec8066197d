import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { digestOf } from '../../dist/system/digest.js';
import { catalogueOf, loadCatalogue } from '../../dist/system/plugins.js';
import { cleanUp, scratch, written } from '../support/processes.js';

afterAll(cleanUp);

const metric = (value) =>
  `export const metrics = [{ name: 'mine', description: 'A constant.', measure: () => ${value} }];`;
const FILES = {
  'main.ts': `import { dot } from 'peergrad/plugin';
    import { EOL } from 'node:os';
    import type { Unused } from './types.js';
    // import './draft.js';
    import { a } from './lib/a.js';
    import { tiny } from 'tiny';
    const later = () => import('./later.js');
    ${metric('a + tiny + EOL.length + dot.length')}`,
  'types.ts': 'export type Unused = 1;',
  'draft.js': '1;',
  'later.js': '1;',
  'lib/a.ts': "export { a } from './b.cjs';\nimport './a.js';",
  'lib/b.cjs': "exports.a = require('../table.json').a;",
  'table.json': '{ "a": 1 }',
  'node_modules/tiny/package.json': '{ "name": "tiny", "version": "1.0.0", "main": "index.js" }',
  'node_modules/tiny/index.js': 'exports.tiny = 1;',
};

async function loaded(files) {
  const folder = scratch();
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    written(name, text, folder);
  }
  return (await loadCatalogue([join(folder, 'main.ts')])).files[0];
}
const digestWith = async (changes) => (await loaded({ ...FILES, ...changes })).digest;

test.each(['lib/a.ts', 'lib/b.cjs', 'table.json', 'later.js', 'node_modules/tiny/package.json'])(
  "a plugin's digest changes with %s",
  async (name) => {
    const changed = FILES[name].includes('1') ? FILES[name].replace('1', '2') : `${FILES[name]}1;`;
    expect(await digestWith({ [name]: changed })).not.toBe(await digestWith());
  },
);

test('it is the same in another folder, with other line endings, and whatever is not run', async () => {
  const changes = {
    'lib/a.ts': FILES['lib/a.ts'].replace('\n', '\r\n'),
    'types.ts': '',
    'draft.js': '2;',
  };
  expect(await digestWith(changes)).toBe(await digestWith());
});

test('a plugin in one file has the digest of its lines', async () => {
  expect((await loaded({ 'main.ts': metric(1) })).digest).toBe(digestOf([metric(1)]));
});

test('a thread or a process does not run an import that has changed since', async () => {
  const file = await loaded(FILES);
  written('table.json', '{ "a": 2 }', dirname(file.path));
  await expect(catalogueOf([file])).rejects.toThrow(/a file that it imports has changed/);
});
