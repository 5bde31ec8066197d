import { Matrix, solve } from 'ml-matrix';
import { expect, test } from 'vitest';
import { bearing } from '../../core/objectives/bearing.ts';
import { logistic } from '../../core/objectives/logistic.ts';
import { loadFrom, numbered } from '../tables/helpers.js';

const load = (fields, options) =>
  loadFrom(process.env.PEERGRAD_REAL_DATA, fields, {
    agents: numbered(8),
    apart: true,
    ...options,
  });
const classify = (fields) => load(fields, { cost: logistic });
const positives = ({ rows }) => rows.flat().filter((row) => row.at(-1) === 1).length;

test('wine quality gives the known optimum', async () => {
  const { plan, rows } = await load({ path: 'tables/winequality-red.csv' });
  expect([plan.target, plan.dimension, rows.flat().length]).toEqual(['quality', 12, 1599]);
  // Every agent's cost counts the same, however many rows it has.
  const weighted = rows.flatMap((share) =>
    share.map((row) => row.map((x) => x / Math.sqrt(share.length))),
  );
  const h = new Matrix(weighted.map((row) => row.slice(0, -1)));
  const w = solve(h, Matrix.columnVector(weighted.map((row) => row.at(-1)))).to1DArray();
  expect([w[0], w[1], w[11]].map((x) => x.toFixed(6))).toEqual([
    '0.043666',
    '-0.193936',
    '5.636003',
  ]);
});

test('wdbc has no header, an ID that is left out, and M for +1', async () => {
  const table = await classify({ path: 'tables/wdbc.data', target: 2, split: 'sorted' });
  expect(table.plan).toMatchObject({ dimension: 31, labels: { positive: 'M', negative: 'B' } });
  expect(table.plan.notes.join()).toMatch(/"column 1".*an ID/);
  expect([table.rows.flat().length, positives(table)]).toEqual([569, 212]);
});

test('iris has three labels', async () => {
  await expect(classify({ path: 'tables/iris.csv' })).rejects.toThrow('3 labels');
  expect(positives(await classify({ path: 'tables/iris.csv', positive: 'Iris-setosa' }))).toBe(50);
});

test.each([
  ['heart_scale', 270, 14, 120],
  ['a1a', 1605, 120, 395],
])('%s is LIBSVM', async (name, ...expected) => {
  const table = await classify({ path: `tables/${name}` });
  expect([table.rows.flat().length, table.plan.dimension, positives(table)]).toEqual(expected);
});

test('weather readings split by station, the same from CSV and JSON Lines', async () => {
  const by = (path) =>
    load(
      { path, split: { column: 'station' }, standardize: false },
      { agents: numbered(37), apart: false },
    );
  const csv = await by('weather/readings.csv');
  expect([csv.plan.coordinates, csv.rows.flat().length]).toEqual([
    ['t', 'td', 'intercept'],
    27_352,
  ]);
  expect(new Set(csv.rows.map((share) => share.length)).size).toBeGreaterThan(1);
  const json = await by('weather/readings.jsonl');
  expect(json.rows.flat()).toHaveLength(2000);
  expect(json.rows).toEqual(csv.rows.map((share, k) => share.slice(0, json.rows[k].length)));
});

test('a RADOMEH file loads as published, and mq is never zero', async () => {
  const file = { path: 'weather/RADOMEH_HACKATON_22016001.txt', target: 't' };
  expect((await load({ ...file, features: ['tx', 'tn'] })).rows.flat()).toHaveLength(744);
  await expect(load(file)).rejects.toThrow(/line 2, column "td": "mq" marks a missing value/);
});

test('five robots read their own bearings', async () => {
  const options = { cost: bearing, agents: ['1', '2', '3', '4', '5'] };
  const { plan, rows } = await load({ path: 'robots/robot{agent}.csv' }, options);
  const counts = rows.map((share) => share.length);
  expect([plan.dimension, Math.min(...counts), Math.max(...counts)]).toEqual([2, 204, 465]);
  expect(rows[0][0]).toEqual([1.452212, -1.188178, 0.329674551, 0.94409464]);
});
