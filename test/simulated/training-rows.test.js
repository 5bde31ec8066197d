import { afterAll, expect, test } from 'vitest';
import { Random } from '../../dist/core/random.js';
import { validate } from '../../dist/index.js';
import { small } from '../support/experiments.js';
import { idx, npy, times } from '../support/models.js';
import { cleanUp, scratch, written } from '../support/processes.js';
import { csvOf, rowsOf } from '../support/tables.js';

afterAll(cleanUp);

async function notesOn(files, data, cost = { kind: 'least-squares' }) {
  const folder = scratch();
  for (const [name, content] of Object.entries(files)) written(name, content, folder);
  const experiment = small({ cost, data: { kind: 'file', path: 'train', test: 'test', ...data } });
  const { notes } = await validate(experiment, { folder });
  return notes.filter((note) => note.includes('training rows'));
}

const training = rowsOf(40, 1);
// Each of the four agents has one of these, and the last two differ from a training row in one cell.
const testing = [
  ...[39, 6, 21, 0].map((r) => training[r]),
  ...rowsOf(4, 100),
  training[3].with(2, 7),
  training[4].with(1, 7),
];
const libsvm = (rows) => rows.map(([a, b, y]) => `${y} 1:${a} 5:${b}\n`).join('');
const reversed = (rows) =>
  csvOf(
    rows.map((row) => row.toReversed()),
    'y,b,a',
  );

test.each([
  ['text', { train: csvOf(training), test: csvOf(testing) }],
  ['other columns first', { train: csvOf(training), test: reversed(testing) }],
  [
    'JSON Lines',
    {
      train: csvOf(training),
      test: testing.map(([a, b, y]) => JSON.stringify({ b, y, a })).join('\n'),
    },
  ],
  ['LIBSVM', { train: libsvm(training), test: libsvm(testing) }],
  ['arrays of two precisions', { train: npy(training), test: npy(testing, '<f4') }],
  [
    'files that overlap',
    {
      ...Object.fromEntries(times(4, (k) => [k, csvOf(training.slice(10 * k, 10 * k + 20))])),
      test: csvOf(testing),
    },
    { path: '{agent}' },
  ],
])('test rows that are training rows are counted in %s', async (_, files, data) => {
  expect(await notesOn(files, data)).toEqual([
    '4 of the 10 rows of test are among the training rows, so the test scores may be too good.',
  ]);
});

test('new rows get no note', async () => {
  expect(await notesOn({ train: csvOf(training), test: csvOf(rowsOf(30, 100)) })).toEqual([]);
});

test('an image that differs in any one pixel is another', async () => {
  const random = new Random([1]);
  const images = times(20, () => times(100, () => Math.floor(200 * random.uniform())));
  const altered = [images[5], ...times(100, (i) => images[5].with(i, 255))];
  const files = {
    train: idx(images),
    y: idx(times(20, (r) => r % 2)),
    test: idx(altered),
    ty: idx(altered.map(() => 1)),
  };
  const data = { labels: 'y', test: { path: 'test', labels: 'ty' } };
  expect(await notesOn(files, data, { kind: 'softmax', l2: 0.1 })).toEqual([
    expect.stringMatching(/^1 of the 101 rows of test is among/),
  ]);
});

test.each([2, 4, 8])('independent rows of %i levels repeat by chance', async (levels) => {
  const random = new Random([levels]);
  const draw = (count) => times(count, () => times(3, () => Math.floor(levels * random.uniform())));
  expect(await notesOn({ train: csvOf(draw(400)), test: csvOf(draw(100)) })).toEqual([
    expect.stringContaining('chance can explain'),
  ]);
});

test('so do those of agents that have too few rows to repeat any', async () => {
  const grid = (places) =>
    csvOf(places.map((r) => [r % 3, Math.floor(r / 3) % 3, Math.floor(r / 9)]));
  const train = grid([4, 19, 11, 26, 0, 13, 22, 8, 15, 2, 24, 10, 21, 7, 5, 18]);
  expect(await notesOn({ train, test: grid([0, 12, 5, 20, 25]) })).toEqual([
    expect.stringMatching(/^2 of the 5 rows .* chance can explain/),
  ]);
});

test('copied rows stand out from chance repeats', async () => {
  const random = new Random([3]);
  const rows = times(400, () => times(3, () => Math.floor(8 * random.uniform())));
  expect(await notesOn({ train: csvOf(rows), test: csvOf(rows.slice(0, 100)) })).toEqual([
    expect.stringMatching(/^100 of the 100 rows .* say nothing of new rows/),
  ]);
});
