// Output folders of a release that guessed where this one asks. They are never edited.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { cleanUp, peergrad, root, scratch } from '../support/processes.js';

afterAll(cleanUp);

function copied() {
  const folder = scratch();
  cpSync(join(root, 'test/fixtures/version-2/guessed'), folder, { recursive: true });
  return folder;
}

test.each([
  ['columns left out by name, a value of one row, and words that were dropped', 'table'],
  ['words among the codes of two columns, whose rows were dropped', 'words'],
  ["a title that was taken for R's header", 'titled'],
])('a run with %s replays bit for bit', async (_, name) => {
  const { status, stdout, stderr } = await peergrad(['replay', name], { cwd: copied() });
  expect([status, stdout], stderr).toEqual([0, expect.stringContaining('bit for bit')]);
});

test('a guess that no setting states is named as the change', async () => {
  const cwd = copied();
  const { status, stderr } = await peergrad(['replay', 'by-place'], { cwd });
  expect(status).not.toBe(0);
  expect(stderr).toMatch(/has a header.*release.*recorded this run/s);
});
