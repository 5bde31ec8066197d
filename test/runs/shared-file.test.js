import { expect, test } from 'vitest';
import { run, simulate } from '../../dist/index.js';
import { bitsOf, small } from '../support/experiments.js';
import { folderWith, lines } from '../tables/helpers.js';

/** Each of three nodes has a hole in the part that it judges. */
const rows = Array.from({ length: 60 }, (_, r) => [
  r % 7 === 3 ? 'NA' : Math.sin(r).toFixed(4),
  ['oak', 'yew'][r % 2],
  Math.cos(5 * r).toFixed(4),
]);
const on = (engine, fields) =>
  engine(
    small({
      iterations: 20,
      topology: { kind: 'ring', agents: 3 },
      data: { kind: 'file', path: 't.csv', ...fields },
      sweep: { 'data.split': ['round-robin', 'sorted', 'shuffled'] },
    }),
    { folder: folderWith({ 't.csv': lines(['a,tree,y', ...rows]) }) },
  );

test('real nodes that each judge a part of a file drop what the simulator drops', async () => {
  const [real, simulated] = [
    await on(run, { missing: 'drop' }),
    await on(simulate, { missing: 'drop' }),
  ];
  expect(bitsOf(real)).toEqual(bitsOf(simulated));
  expect([real.notes, real.experiment]).toEqual([simulated.notes, simulated.experiment]);
  expect(real.notes.join()).toMatch('Dropped 9 of 60 rows. The first: t.csv, line 5,');
});

test('and they count all its unusable rows in a refusal', async () => {
  await expect(on(run)).rejects.toThrow(/line 5, column "a".*9 of 60 rows cannot be used/);
});
