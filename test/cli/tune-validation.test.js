// Tuning by a test score chooses on validation rows.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { simulate } from '../../dist/index.js';
import { bitsOf, small } from '../support/experiments.js';
import { cleanUp, peergrad, scratch, written } from '../support/processes.js';
import { times } from '../support/models.js';
import { csvOf } from '../support/tables.js';

afterAll(cleanUp);

// The test file contradicts the training rows, so only a choice that looks at it would refuse to learn.
const folder = scratch();
const line = (slope) => times(120, (r) => [Math.sin(r), slope * Math.sin(r)]);
written('rows.csv', csvOf(line(2), 'x,y'), folder);
written('test.csv', csvOf(line(-2), 'x,y'), folder);
const files = { kind: 'file', path: 'rows.csv', test: 'test.csv' };
const steps = { 'algorithms.0.stepSize': [0, 0.1] };
const fileOf = (fields) =>
  written('it.json', JSON.stringify(small({ data: files, sweep: steps, ...fields })), folder);
const resultIn = (out) => JSON.parse(readFileSync(join(out, 'result.json'), 'utf8'));

async function tuned(fields, ...args) {
  const out = scratch();
  const { stdout } = await peergrad(['tune', fileOf(fields), ...args, '--out', out]);
  return { stdout, out, yaml: parse(readFileSync(join(out, 'tuned.yaml'), 'utf8')) };
}

test.each([
  ['testRmse', {}],
  ['worstTestRmse', { sweep: { ...steps, data: [files] } }],
  ['iterations', { target: { curve: 'testRmse', below: 1 } }],
])('--by %s sets rows aside, and tuned.yaml learns from them again', async (by, fields) => {
  const { stdout, out, yaml } = await tuned(fields, '--by', by);
  const [idle, learning] = resultIn(out).runs.map(({ curves }) => curves.testRmse.mean.at(-1));
  expect(idle).toBeLessThan(learning);
  expect(yaml.algorithms[0].stepSize).toBe(0.1);
  expect(JSON.stringify(yaml)).not.toContain('validation');
  expect(yaml.target).toEqual(fields.target);
  expect(stdout).toMatch(/chosen on validation rows[^]*10% of the training rows/);
  expect(stdout).not.toContain('not reached');
});

test("the user's own share is chosen on by default, and stays in tuned.yaml", async () => {
  const { stdout, yaml } = await tuned({ data: { ...files, validation: 0.25 } });
  expect(stdout).toContain('lowest final validationRmse');
  expect(yaml.data.validation).toBe(0.25);
});

test.each([
  [{ ...files, validation: 0 }, /Raise data.validation above 0/],
  [{ ...files, kind: 'stream' }, /A stream has no validation rows/],
])('it is refused where it would take the test rows: %j', async (data, reason) => {
  const args = ['tune', fileOf({ data }), '--by', 'testRmse', '--out', scratch()];
  const { status, stderr } = await peergrad(args);
  expect([status, stderr]).toEqual([2, expect.stringMatching(reason)]);
});

test('real nodes give the validation curves of the simulator, and they replay', async () => {
  const data = { kind: 'file', path: 'rows.csv', holdout: 0.2, validation: 0.2 };
  const file = fileOf({ data, sweep: undefined, trials: 2 });
  const out = scratch();
  await peergrad(['run', file, '--out', out]);
  const [real, simulated] = [resultIn(out), await simulate(file)];
  expect(bitsOf(real)).toEqual(bitsOf(simulated));
  expect(real.runs[0].curves.validationRmse.mean).toEqual(
    simulated.runs[0].curves.validationRmse.mean,
  );
  expect((await peergrad(['replay', out, '--out', scratch()])).stdout).toMatch(/bit for bit\.\n$/);
});
