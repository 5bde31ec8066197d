import { expect, test } from 'vitest';
import { simulate } from '../../dist/index.js';
import { small } from '../support/experiments.js';
import { folderWith } from '../tables/helpers.js';

const POINTS = [
  [1.5, 2, 0],
  [3.25, 1, 1],
  [2, 5, 0],
  [0.5, 1, 3],
  [4, 4, 0],
];
/** y = 2a + b − c + 4, in a file whose first feature has the index `first`. */
const text = (first, points = POINTS) =>
  points
    .map(([a, b, c]) => {
      const pairs = [a, b, c].flatMap((x, i) => (x === 0 ? [] : `${first + i}:${x}`));
      return `${2 * a + b - c + 4} ${pairs.join(' ')}\n`;
    })
    .join('');
const without = (column) => POINTS.map((point) => point.with(column, 0));

function run(files, fields) {
  const data = { kind: 'file', path: '{agent}', ...fields };
  const experiment = small({ iterations: 2, topology: { kind: 'path', agents: 2 }, data });
  return simulate(experiment, { folder: folderWith(files) });
}
const coefficientsOf = ({ model }) =>
  Object.fromEntries(model.coefficients.map(({ column, value }) => [column, +value.toFixed(6)]));

test.each([
  ['a higher last index', text(1)],
  ['no last feature', text(1, without(2))],
])(
  'a file that counts from 1, with %s, is asked about beside one that counts from 0',
  async (_, other) => {
    const files = { 0: text(0), 1: other };
    await expect(run(files)).rejects.toThrow(
      /^data.firstIndex: the index 0 is in 0, and not in 1\./,
    );
    const result = await run(files, { files: { 0: { firstIndex: 0 } } });
    expect(coefficientsOf(result)).toEqual({ 1: 2, 2: 1, 3: -1 });
  },
);

test('files may all count from 0, though one never has that index', async () => {
  const result = await run({ 0: text(0), 1: text(0, without(0)) }, { firstIndex: 0 });
  expect(coefficientsOf(result)).toEqual({ 0: 2, 1: 1, 2: -1 });
});

test('a rare first feature raises no question', async () => {
  const rare = text(0, [...without(0), ...without(0), [1, 1, 1]]);
  expect(coefficientsOf(await run({ 0: rare, 1: text(0, without(0)) }))).toEqual({
    0: 2,
    1: 1,
    2: -1,
  });
});

test('a test file is held against the training file', async () => {
  const files = { train: text(1) + text(1), held: text(0) };
  const data = { path: 'train', test: 'held' };
  await expect(run(files, data)).rejects.toThrow('the index 0 is in held, and not in train');
  const { runs } = await run(files, { ...data, files: { held: { firstIndex: 0 } } });
  const { runs: plain } = await run({ ...files, held: text(1) }, data);
  expect(runs[0].model.holdout).toEqual(plain[0].model.holdout);
});
