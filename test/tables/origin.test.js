import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { simulate } from '../../dist/index.js';
import { npy } from '../support/models.js';
import { folderWith, lines, load, numbered } from './helpers.js';

const XS = [10, 11, 12, 13, 14, 15];
const close = (values) => values.map((value) => expect.closeTo(value, 6));
const termsOf = ({ coefficients, intercept }) => [...coefficients.map((it) => it.value), intercept];

function fit(contents, data, more) {
  const path = join(folderWith({ rows: contents }), 'rows');
  return simulate({
    iterations: 400,
    batch: 'full',
    topology: { kind: 'complete', agents: 2 },
    cost: { kind: 'least-squares' },
    data: { kind: 'file', path, intercept: false, split: 'contiguous', ...data },
    algorithms: [{ name: 'exact-diffusion', stepSize: 0.2 }],
    ...more,
  });
}

const entries = (row) => row.slice(0, -1).flatMap((x, i) => (x ? `${i + 1}:${x}` : []));
const FORMATS = {
  text: lines,
  sparse: (rows) => lines(rows.map((row) => [row.at(-1), ...entries(row)].join(' '))),
  array: (rows) => npy(rows, '<f8'),
};

describe.each(Object.entries(FORMATS))('with no intercept, %s rows', (_, write) => {
  test('are fitted through the origin', async () => {
    const rows = [0, ...XS, 0].map((x) => [x, 2 * x + 5]);
    const slope = 2 + (5 * XS.reduce((a, b) => a + b)) / XS.reduce((sum, x) => sum + x * x, 0);
    const { model, runs } = await fit(write(rows), { features: [1] }, { truth: [slope] });
    expect(termsOf(model)).toEqual([expect.closeTo(slope, 9), 0]);
    expect(runs[0].distanceToTruth.at(-1)).toBeLessThan(1e-6);
  });

  test('give a constant column its own coefficient', async () => {
    const rows = XS.map((x) => [x, 2, 3 * x + 8]);
    const { model, runs } = await fit(write(rows), { features: [1, 2] }, { truth: [3, 4] });
    expect(termsOf(model)).toEqual([...close([3, 4]), 0]);
    expect(runs[0].distanceToTruth.at(-1)).toBeLessThan(1e-6);
    const centred = await fit(write(rows), { features: [1, 2], centre: true });
    expect(runs[0].finalIterates).toEqual(centred.runs[0].finalIterates);
  });
});

test.each(['logistic', 'softmax'])('%s has no intercept either', async (kind) => {
  const text = lines(['x,y', ...XS.map((x) => [x, x > 11 ? 'b' : 'a'])]);
  const { model } = await fit(text, {}, { cost: { kind, l2: 0.1 } });
  for (const { intercept } of model.classes ?? [model]) expect(intercept).toBe(0);
});

test('each feature gets a mean square of 1, and its zero stays zero', async () => {
  const text = lines(['x,k,y', ...[0, ...XS].map((x, r) => [x, 'aab'[r % 3], x])]);
  const fields = { intercept: false, features: ['x', 'k'] };
  const rows = (await load(text, fields, { agents: numbered(2) })).rows.flat();
  const meanSquare = (i) => rows.reduce((sum, row) => sum + row[i] ** 2, 0) / rows.length;
  expect([meanSquare(0), meanSquare(1)]).toEqual(close([1, 1]));
  expect(rows[0]).toEqual([0, 0, 0]);
});

test('centre: false fits the same line where there is an intercept', async () => {
  const text = lines(['x,y', ...XS.map((x) => [x, 2 * x + 5])]);
  const { model, optimum } = await fit(text, { intercept: true, centre: false });
  expect([...termsOf(model), optimum[1]]).toEqual(close([2, 5, 5]));
});
