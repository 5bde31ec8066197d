// Output folders of a release whose defaults solved another problem. They are never edited.
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { afterAll, expect, test } from 'vitest';
import { small } from '../support/experiments.js';
import { cleanUp, peergrad, root, scratch, written } from '../support/processes.js';

afterAll(cleanUp);

function copied() {
  const folder = scratch();
  cpSync(join(root, 'test/fixtures/version-2/defaults'), folder, { recursive: true });
  return folder;
}
const replayIn = (cwd, name) => peergrad(['replay', name, '--plugin', 'mine.js'], { cwd });

test.each([
  ['overlap', /learnt from rows that others held out/],
  ['costs', /mlp/],
  ['penalties', /l2/],
  ['domain', /recorded w° lies outside the domain/],
  ['plugin', /mine is forced to run/],
])('the output folder "%s" replays bit for bit', async (name, said) => {
  const folder = copied();
  for (const file of ['result.json', 'replay.json'])
    written(file, gunzipSync(readFileSync(join(folder, name, `${file}.gz`))), join(folder, name));
  const { status, stdout, stderr } = await replayIn(folder, name);
  expect([status, stdout], stderr).toEqual([0, expect.stringContaining('bit for bit')]);
  expect(stdout.replace(/\s+/g, ' ')).toMatch(said);
});

test.each([
  {
    cost: { kind: 'softmax', l2: 0.1 },
    data: { kind: 'file', path: '{agent}.csv', holdout: 0.25 },
    domain: { kind: 'ball', radius: 0.5 },
  },
  { data: { kind: 'noisy' }, evaluate: { points: 3 } },
  { data: { kind: 'noisy' }, cost: { kind: 'least-squares', l2: 1 }, start: 1.5 },
])("a run on real nodes under today's defaults replays too: %j", async (fields) => {
  const cwd = copied();
  written('it.json', small({ topology: { kind: 'path', agents: 2 }, ...fields }), cwd);
  await peergrad(['run', 'it.json', '--plugin', 'mine.js', '--out', 'out'], { cwd });
  const { stdout, stderr } = await replayIn(cwd, 'out');
  expect(stdout, stderr).toContain('bit for bit.');
  if (fields.data.kind !== 'noisy') return;
  written('truth.js', 'export const truth = 4;', cwd);
  expect((await replayIn(cwd, 'out')).stderr).toMatch(/not the version that the run used/);
});
