import { afterAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { simulate, validate } from '../../dist/index.js';
import { small } from '../support/experiments.js';
import { cleanUp, scratch, written } from '../support/processes.js';
import { classesOf, csvOf, rowsOf } from '../support/tables.js';

afterAll(cleanUp);

const [training, testing] = [classesOf(rowsOf(40, 1)), classesOf(rowsOf(25, 100))];

function given(files, data, fields) {
  const folder = scratch();
  for (const [name, text] of Object.entries({ train: csvOf(training), ...files }))
    written(name, text, folder);
  const experiment = small({
    cost: { kind: 'logistic', l2: 0.01 },
    data: { kind: 'file', path: 'train', test: { path: 'test' }, ...data },
    ...fields,
  });
  return [experiment, { folder, stateDir: scratch() }];
}
const scoresOf = async (...all) => (await simulate(...given(...all))).runs[0].curves.testAccuracy;
const eachOf = (write) =>
  Object.fromEntries(
    [0, 1, 2, 3].map((k) => [
      k,
      write(
        training.filter((_, r) => r % 4 === k),
        k,
      ),
    ]),
  );
const libsvm = (rows, more = '') =>
  rows.map(([a, b, y]) => `${y === 'yes' ? '+1' : '-1'} 1:${a} 2:${b}${more}\n`).join('');

test.each([
  [
    'other columns, in another order',
    {
      test: csvOf(
        testing.map(([a, b, y], i) => [y, `n${i}`, b, a]),
        'Y,note,b,a',
      ),
    },
  ],
  ['no header', { test: csvOf(testing, '') }],
  ['no header in either file', { train: csvOf(training, ''), test: csvOf(testing, '') }],
  [
    'a spreadsheet dialect',
    {
      test: `\ufeff${csvOf(testing).replaceAll(',', ';').replaceAll('.', ',').replaceAll('\n', '\r\n')}`,
    },
  ],
  ['JSON Lines', { test: testing.map(([a, b, y]) => JSON.stringify({ y, a, b })).join('\n') }],
  ['labels that end in a full stop', { test: csvOf(testing).replace(/(yes|no)\n/g, '$1.\n') }],
  [
    'LIBSVM, with an index that no training row has',
    { train: libsvm(training), test: libsvm(testing, ' 7:3') },
  ],
  ['a row to drop', { test: `${csvOf(testing)}1,,yes\n` }, { missing: 'drop' }],
  ['its path alone', { test: csvOf(testing) }, { test: 'test' }],
  [
    'a file for each agent',
    Object.fromEntries(
      [0, 1, 2, 3].map((k) => [`test-${k}`, csvOf(testing.filter((_, r) => r % 4 === k))]),
    ),
    { test: { path: 'test-{agent}' } },
  ],
])('a test file scores the same with %s', async (_, files, data) => {
  const clean = await scoresOf({ test: csvOf(testing) });
  expect(clean.mean.at(-1)).toBeGreaterThan(0.75);
  expect(await scoresOf(files, data)).toEqual(clean);
});

test.each([
  ['the training file', { train: csvOf(training, ''), test: csvOf(testing) }, {}],
  [
    "one agent's file",
    { ...eachOf((rows, k) => csvOf(rows, k === 2 ? '' : undefined)), test: csvOf(testing) },
    { path: '{agent}' },
  ],
  [
    'a test file for files of two orders',
    {
      ...eachOf((rows, k) =>
        k === 2
          ? csvOf(
              rows.map(([a, b, y]) => [b, a, y]),
              'b,a,y',
            )
          : csvOf(rows),
      ),
      test: csvOf(testing, ''),
    },
    { path: '{agent}' },
  ],
])('no header in %s is refused, with the line that names its columns', async (_, files, data) => {
  const { message } = await simulate(...given(files, data)).catch((it) => it);
  const line = parse(/has a header, and there is none.*`(.*)`/.exec(message)[1]);
  expect(await scoresOf(files, { ...data, ...line })).toEqual(
    await scoresOf({ test: csvOf(testing) }),
  );
});

test('it changes nothing that is learnt, and may hold one class only', async () => {
  const files = { test: csvOf(testing.filter((row) => row[2] === 'yes')) };
  const [tested, plain] = await Promise.all(
    [{}, { test: undefined }].map((data) => simulate(...given(files, data))),
  );
  expect(tested.runs[0].finalIterates).toEqual(plain.runs[0].finalIterates);
  expect(tested.runs[0].curves.testAccuracy.mean[0]).toBe(0);
});

test('categories are matched by their values, and one that is new is named', async () => {
  const effects = { ash: 0, oak: 5, pine: -3, yew: 0 };
  const rows = (trees) =>
    csvOf(
      trees.map((tree, r) => [tree, Math.sin(r), effects[tree] + Math.sin(r)]),
      'tree,a,y',
    );
  const files = {
    train: rows(Array.from({ length: 24 }, (_, r) => ['oak', 'ash', 'pine'][r % 3])),
    test: rows(['pine', 'yew', 'pine', 'oak']).replace('pine', 'Pine.'),
  };
  const algorithms = [{ name: 'exact-diffusion', stepSize: 0.2 }];
  const fields = { cost: { kind: 'least-squares' }, algorithms, batch: 'full', iterations: 600 };
  const { runs, notes } = await simulate(...given(files, {}, fields));
  expect(runs[0].curves.worstTestRmse.mean.at(-1)).toBeLessThan(1e-9);
  expect(notes.join()).toContain('No training row has "yew"');
});

test.each([150, 3000])(
  'a stream that ends early, of %i iterations, is scored up to its end',
  async (iterations) => {
    const files = { train: `${csvOf(classesOf(rowsOf(400)))}EOF\n`, test: csvOf(testing) };
    const [{ curves, model }] = (
      await simulate(...given(files, { kind: 'stream' }, { iterations }))
    ).runs;
    expect(Object.keys(curves)).toEqual(['testAccuracy', 'worstTestAccuracy']);
    const { iterations: points, mean } = curves.testAccuracy;
    expect([points[0], points.at(-1), mean.at(-1)]).toEqual([0, 100, model.holdout.accuracy]);
    expect(points.length).toBeGreaterThan(10);
  },
);

test('validate counts its rows, and says if they are the training rows', async () => {
  const { data, notes } = await validate(...given({ test: csvOf(training) }));
  expect(data).toContain('Test: 40 rows of test');
  expect(notes.join()).toContain('40 of the 40 rows of test are among the training rows');
});

test.each([
  [{}, {}, /test/],
  [{ test: csvOf(testing, 'a,c,y') }, {}, /test has no column "b"/],
  [
    {
      test: csvOf(
        testing.map((row) => row.slice(1)),
        '',
      ),
    },
    {},
    /test has 2 columns, and train has 3/,
  ],
  [
    { test: csvOf([[1, 2, 'maybe']]) },
    {},
    /the label "maybe", and the training rows have only "no", "yes"/,
  ],
  [{ test: `${csvOf(testing)}1,oops,yes\n` }, {}, /test, line 27/],
  [
    { test: csvOf(testing.map(([, b, y], r) => [r % 2 ? 'red' : 'blue', b, y])) },
    {},
    /test, line 2, column "a": "blue" is not a number/,
  ],
  [{ test: libsvm(testing) }, {}, /only one is in the LIBSVM format/],
  [{ test: 'a,b,y\n' }, {}, /no rows/],
  [{ test: csvOf(testing) }, { holdout: 0.2 }, /not both/],
])('a test file that does not fit is refused, case %#', async (files, data, message) => {
  const error = await simulate(...given(files, data)).catch((it) => it);
  expect(error).toMatchObject({ field: 'data.test', message: expect.stringMatching(message) });
});
