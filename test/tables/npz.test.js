import { zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { softmax } from '../../core/objectives/classifiers.ts';
import { simulate } from '../../dist/index.js';
import { small } from '../support/experiments.js';
import { npy } from '../support/models.js';
import { damagedCopies, fixture, FORMATS, PLANE } from './formats.js';
import { folderWith, load, loadFrom, RAW } from './helpers.js';

const read = (name, fields, options) =>
  loadFrom(FORMATS, { path: `${name}.npz`, ...RAW, ...fields }, options);
const npz = (arrays) =>
  zipSync(Object.fromEntries(Object.entries(arrays).map(([name, it]) => [`${name}.npy`, it])));
const X = npy(PLANE.map((row) => row.slice(0, 2)));
const Y = npy(PLANE.map((row) => row[2]));
const OTHER = npy(PLANE.map((row) => -row[2]));

test.each(['one', 'unnamed', 'xy', 'piped', 'zip64'])('%s.npz needs no setting', async (name) =>
  expect((await read(name)).rows).toEqual([PLANE]),
);

test.each([
  { data: X, target: Y, ids: OTHER },
  { train_images: X, train_labels: Y, val_labels: OTHER, test_labels: OTHER, test_images: X },
  { Xtr: X, Yte: OTHER, Ytr: Y },
  { features: X, classes: npy([1, 2]), labels: Y },
  { x_test: X, y_test: Y },
])('arrays are known by their names, %#', async (arrays) =>
  expect((await load(npz(arrays), RAW)).rows).toEqual([PLANE]),
);

test('where names do not tell, one question gives the lines, and they are stored', async () => {
  await expect(read('unclear')).rejects.toThrow(
    /"inner" \(6 × 2\), .*"cold" \(6\).*`array: "inner"` and `labelsArray: "heat"`/,
  );
  await expect(load(npz({ X, heat: Y }))).rejects.toThrow('`labelsArray: "heat"`');
  await expect(load(npz({ X, y: Y, labels: OTHER }))).rejects.toThrow('data.labelsArray');
  await expect(read('unclear', { array: 'iner' })).rejects.toThrow('Did you mean "inner"');
  expect((await read('unclear', { array: 'inner', labelsArray: 'heat' })).rows).toEqual([PLANE]);
  const { summaries } = await read('xy');
  expect(summaries[0].settings['xy.npz']).toMatchObject({ array: 'X', labelsArray: 'y' });
});

test('the targets may be in another file, or in a column', async () => {
  const folder = folderWith({ x: X, 'x.npz': npz({ X, y: OTHER }), y: Y, 'y.npz': npz({ t: Y }) });
  for (const [path, labels] of [
    ['x', 'y.npz'],
    ['x.npz', 'y'],
    ['x.npz', 'y.npz'],
  ])
    expect((await loadFrom(folder, { path, labels, ...RAW })).rows).toEqual([PLANE]);
  expect((await read('xy', { target: 1 })).rows).toEqual([PLANE.map(([a, b]) => [b, a])]);
});

test("Keras's archive holds images, and its own test rows", async () => {
  const { rows, plan } = await loadFrom(FORMATS, { path: 'keras.npz' }, { cost: softmax });
  expect(rows[0]).toHaveLength(6);
  expect(rows[0][1]).toEqual([32 / 255, 40 / 255, 48 / 255, 56 / 255, 1, 1]);
  expect(plan.notes.join()).toContain('add `test: "keras.npz"`');
  const data = { kind: 'file', path: 'keras.npz', test: 'keras.npz' };
  const algorithms = [{ name: 'diffusion', stepSize: 0.1 }];
  const experiment = small({ cost: { kind: 'softmax', l2: 0.1 }, data, algorithms });
  const result = await simulate(experiment, { folder: FORMATS });
  expect(result.runs[0].model.holdout.rows).toBe(2);
  expect(result.experiment.data).toMatchObject({
    array: 'x_train',
    labelsArray: 'y_train',
    testArray: 'x_test',
    testLabelsArray: 'y_test',
  });
  const again = await simulate(result.experiment, { folder: FORMATS });
  expect(again.runs[0].model).toEqual(result.runs[0].model);
});

test.each([
  [fixture('sparse.npz'), /sparse matrix of SciPy's.*load_npz/],
  [fixture('xy.npz').subarray(0, -30), /zip data is damaged or cut short/],
  [npz({ X: Buffer.from('a,y\n') }), /it is no .npy array/],
  [npz({ X, y: npy([1, 2]) }), /"y" of t.csv has 2 targets, and "X" of t.csv has 6 rows/],
  [
    npz({ X: npy([], '<f8', { shape: [1e6, 1e4], body: Buffer.alloc(1e6) }) }),
    /larger than the limit/,
  ],
  [npz({ X: Buffer.concat([X, Buffer.alloc(3e7)]) }), /more than its header announces/],
])('bad archive %# is refused', (file, reason) => expect(load(file)).rejects.toThrow(reason));

test.each(['unnamed', 'xy', 'zip64'])('a damaged %s.npz never gives other numbers', (name) =>
  damagedCopies(fixture(`${name}.npz`), 150, ({ rows }) => expect(rows).toEqual([PLANE])),
);
