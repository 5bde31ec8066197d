import { afterAll, expect, test } from 'vitest';
import { simulate } from '../../dist/index.js';
import { small } from '../support/experiments.js';
import { cleanUp, scratch, written } from '../support/processes.js';
import { csvOf, rowsOf } from '../support/tables.js';

afterAll(cleanUp);

/** Each of the four agents has one of the `labels`, in a file of its own. */
function classify(labels) {
  const folder = scratch();
  labels.forEach((y, k) =>
    written(`${k}.csv`, csvOf(rowsOf(9, 9 * k).map(([a, b]) => [a, b, y])), folder),
  );
  const data = { kind: 'file', path: '{agent}.csv' };
  return simulate(small({ iterations: 2, cost: { kind: 'softmax', l2: 0.1 }, data }), { folder });
}

test('1.1 and 1.10 are not taken for one class', async () => {
  await expect(classify(['1.10', '1.2', 'other', '1.1'])).rejects.toThrow(
    'data.target: the target "y" holds both "1.1" and "1.10", which are one number.',
  );
});

test('1 and 1.0 are one class, and closing zeros alone are no fault', async () => {
  const result = await classify(['1', '1.0', '1.10', '+1.10']);
  expect(result.runs[0].model.classes.map(({ label }) => label)).toEqual(['1', '1.1']);
});
