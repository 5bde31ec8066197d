import { expect, test } from 'vitest';
import { softmax } from '../../core/objectives/classifiers.ts';
import { Random } from '../../core/random.ts';
import { dirichlet } from '../../formats/shares/dirichlet.ts';
import { times } from '../support/models.js';
import { lines, load, numbered, RAW } from './helpers.js';

test.each([1e-4, 0.1, 1, 30])(
  'shares at α = %d have the mean and variance of their law',
  (alpha) => {
    const random = new Random(['law']);
    const firsts = times(20_000, () => dirichlet(alpha, 4, random)[0]);
    const mean = (of) => firsts.reduce((sum, x) => sum + of(x), 0) / firsts.length;
    expect(mean((x) => x)).toBeCloseTo(1 / 4, 1.8);
    expect(mean((x) => (x - 1 / 4) ** 2) / (3 / 16 / (4 * alpha + 1))).toBeCloseTo(1, 1);
  },
);

const text = lines([['x', 'kind'], ...times(600, (r) => [r + 0.5, 'cab'[r % 3]])]);
const deal = (alpha, options, fields) =>
  load(
    text,
    { ...RAW, split: { dirichlet: alpha }, ...fields },
    { cost: softmax, agents: numbered(6), ...options },
  );

test("every row goes to one agent, in the file's order, by the seed alone", async () => {
  const { rows } = await deal(0.5);
  const byValue = (a, b) => a[0] - b[0];
  expect(rows.flat().sort(byValue)).toEqual(times(600, (r) => [r + 0.5, [2, 0, 1][r % 3]]));
  for (const share of rows) expect(share).toEqual(share.toSorted(byValue));
  expect((await deal(0.5, { apart: true }, { missing: 'drop' })).rows).toEqual(rows);
  expect((await deal(0.5, { seed: 2 })).rows).not.toEqual(rows);
});

test('a large α gives like shares, and a small one leaves no agent without a row', async () => {
  for (const { labelRows } of (await deal(1e6)).summaries)
    expect(labelRows.map((rows) => Math.abs(rows - 33.3) < 1.5)).toEqual([true, true, true]);
  for (const seed of [1, 2, 3]) {
    const { summaries, plan } = await deal(1e-4, { seed }, { holdout: 0.5 });
    expect(summaries.filter(({ rows }) => rows === 1).length).toBeGreaterThan(2);
    expect(summaries.every(({ rows }) => rows > 0)).toBe(true);
    expect(plan.notes.join()).toMatch(/left no row for agent/);
  }
});

test('it needs classes, and a row for each agent', async () => {
  await expect(deal(1, { cost: undefined })).rejects.toThrow(
    /data.split: dirichlet deals out classes/,
  );
  await expect(deal(1, { agents: numbered(601) })).rejects.toThrow(/would have no rows/);
});
