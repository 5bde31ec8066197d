import { expect, test } from 'vitest';
import { simulate, validate } from '../../dist/index.js';
import { reportFiles } from '../../dist/report/index.js';
import { bitsOf, small } from '../support/experiments.js';
import { times } from '../support/models.js';
import { csvOf } from '../support/tables.js';
import { folderWith, RAW } from './helpers.js';

// Each row has a feature of its own, so a model fits the rows that it learnt from and predicts 0 for the others.
const ROWS = times(40, (r) => [...times(40, (c) => Number(c === r)), r + 1]);
const withFiles = () => ({
  folder: folderWith({ 'rows.csv': csvOf(ROWS, ''), 'test.csv': csvOf(ROWS.slice(0, 5), '') }),
});
const experimentOf = (data, fields) =>
  small({
    topology: { kind: 'complete', agents: 2 },
    data: { kind: 'file', path: 'rows.csv', header: false, ...RAW, ...data },
    algorithms: [{ name: 'diffusion', stepSize: 1 }],
    batch: 'full',
    optimum: 'never',
    ...fields,
  });

test('the validation RMSE is that of the rows that were not learnt from, beside a test file', async () => {
  const result = await simulate(experimentOf({ validation: 0.25, test: 'test.csv' }), withFiles());
  const [{ curves, model }] = result.runs;
  const learnt = model.coefficients.filter(({ value }) => value !== 0).map(({ column }) => column);
  const unseen = ROWS.filter((_, r) => !learnt.includes(`column ${r + 1}`)).map((row) =>
    row.at(-1),
  );
  expect([unseen.length, model.holdout.rows]).toEqual([10, 5]);
  const rmse = Math.sqrt(unseen.reduce((sum, y) => sum + y * y, 0) / 10);
  expect(curves.validationRmse.mean.at(-1)).toBeCloseTo(rmse, 10);
  expect(curves.worstValidationRmse.mean.at(-1)).toBeCloseTo(rmse, 10);
  expect(reportFiles(result)['validation-rmse.svg']).toContain('Validation RMSE');
});

test('it is a share of the rows that the holdout leaves', async () => {
  const { data } = await validate(experimentOf({ holdout: 0.5, validation: 0.2 }), withFiles());
  expect(data.slice(-3)).toEqual([
    'Rows: 16 (by agent, 0: 8, 1: 8)',
    'Held out: 20 more rows',
    'Validation: 4 more rows',
  ]);
});

test('a share of no row changes no bit, and says so', async () => {
  const [none, tiny] = await Promise.all(
    [{}, { validation: 0.01 }].map((data) => simulate(experimentOf(data), withFiles())),
  );
  expect(bitsOf(tiny)).toEqual(bitsOf(none));
  expect(tiny.notes.join()).toMatch(/validation: 0.01 is less than one row/);
});

test.each([
  [{}, /validationAccuracy needs validation rows/],
  [{ validation: 0.2 }, /needs a cost on classes. This one has validationRmse/],
])('a target on the validation accuracy is refused with %j', async (data, reason) => {
  const target = { curve: 'validationAccuracy', above: 0.5 };
  await expect(validate(experimentOf(data, { target }), withFiles())).rejects.toThrow(reason);
});
