// Results of format version 1 that showed numbers which they should not have.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { upgradeResult } from '../../dist/runner/upgrade.js';
import { root } from '../support/processes.js';

function stored(name) {
  const path = join(root, 'test/fixtures/version-2/outputs', name, 'result.json.gz');
  return JSON.parse(gunzipSync(readFileSync(path)));
}

test('a run that climbed is diverged, and no diverged run has a time to the target', () => {
  const verdicts = ({ runs }) => runs.map(({ status, reached }) => [status, reached?.iteration]);
  const result = stored('climb');
  expect(verdicts(result)).toEqual([
    ['completed', 3],
    ['completed', 2],
    ['diverged', 2],
  ]);
  expect(verdicts(upgradeResult(result))).toEqual([
    ['completed', 3],
    ['diverged', undefined],
    ['diverged', undefined],
  ]);
});

test('samples that were filled with the one before are left out', () => {
  const result = stored('lost');
  const [[before], [after]] = [result.runs, upgradeResult(result).runs];
  const measured = (list) => list.filter((_, i) => i < 20 || i > 22);
  expect(before.msd[22]).toBe(before.msd[19]);
  expect([after.iterations, after.msd, after.bands.msd.low]).toEqual(
    [before.iterations, before.msd, before.bands.msd.low].map(measured),
  );
});
