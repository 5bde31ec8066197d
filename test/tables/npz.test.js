import { zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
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

const column = (rows, at) => npy(rows.map((row) => row[at]));
const features = (rows) => npy(rows.map((row) => row.slice(0, 2)));
// prettier-ignore
const NEW = [[1, 1, 8], [2, 0, 9]];
const [TEST_X, TEST_Y] = [features(NEW), column(NEW, 2)];

/** Runs with the lines of each question pasted, and gives what was fitted and scored. */
async function answered(files, fields, lines = []) {
  const data = { kind: 'file', ...fields, ...parse(lines.join('\n')) };
  const experiment = small({ topology: { kind: 'path', agents: 2 }, data });
  const result = await simulate(experiment, { folder: folderWith(files) }).catch((error) => error);
  if (result instanceof Error) {
    const more = [...result.message.matchAll(/`(.*?)`/g)].map(([, line]) => line);
    if (more.length === 0) throw result;
    return answered(files, fields, [...lines, ...more]);
  }
  const model = [...result.model.coefficients.map(({ value }) => value), result.model.intercept];
  expect(model).toEqual([2, 1, 4].map((value) => expect.closeTo(value, 9)));
  return { lines: lines.length, holdout: result.runs[0].model.holdout };
}

test.each([
  [{ X, y: Y, X_test: TEST_X, y_test: TEST_Y }, 0],
  [{ arr_0: X, arr_1: Y, arr_2: TEST_X, arr_3: TEST_Y }, 4],
  [{ arr_0: X, arr_1: TEST_X, arr_2: Y, arr_3: TEST_Y }, 4],
])('archive %# is scored on its test arrays', async (arrays, lines) => {
  const found = await answered({ 'd.npz': npz(arrays) }, { path: 'd.npz', test: 'd.npz' });
  expect(found).toMatchObject({ lines, holdout: { rows: 2 } });
});

test.each([
  { A: X, y: Y, x: OTHER },
  { arr_0: Y, arr_1: X },
  { w: npy([2, 1]), A: X, b: npy(PLANE.map((row) => row.slice(2))) },
])('a vector of archive %# is not taken for its rows', async (arrays) =>
  expect((await answered({ 'd.npz': npz(arrays) }, { path: 'd.npz' })).lines).toBe(2),
);

test("an array's own target holds for its test file too", async () => {
  const first = (rows) => npy(rows.map(([a, b, y]) => [y, a, b]));
  const fields = { path: 'd', test: 't' };
  const moved = { d: first(PLANE), t: first(NEW) };
  expect(await answered(moved, { ...fields, files: { d: { target: 1 } } })).toEqual(
    await answered({ d: npy(PLANE), t: npy(NEW) }, fields),
  );
});

test('rows that the user names get their own targets', async () => {
  const arrays = { X, y: Y, val_x: TEST_X, val_y: TEST_Y, test_x: TEST_X, test_y: npy([0, 0]) };
  const fields = { path: 'd.npz', test: 'd.npz', testArray: 'val_x' };
  await expect(answered({ 'd.npz': npz(arrays) }, fields)).resolves.toMatchObject({
    holdout: (await answered({ d: npy(PLANE), t: npy(NEW) }, { path: 'd', test: 't' })).holdout,
  });
});
