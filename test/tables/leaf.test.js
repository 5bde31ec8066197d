import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { simulate } from '../../dist/index.js';
import { EntryCutter } from '../../formats/tables/json-entries.ts';
import { small } from '../support/experiments.js';
import { damagedCopies, PLANE } from './formats.js';
import { folderWith, load, RAW } from './helpers.js';

const userOf = (rows) => ({
  x: rows.map((row) => row.slice(0, -1)),
  y: rows.map((row) => row.at(-1)),
});
const leafOf = (users) => ({
  users: Object.keys(users),
  num_samples: Object.values(users).map(({ y }) => y?.length),
  user_data: users,
});
const USERS = { f_1: userOf(PLANE.slice(0, 4)), f_0: userOf(PLANE.slice(4)) };
const textOf = (users) => JSON.stringify(leafOf(users));
const CLEAN = textOf(USERS);

test.each(
  Object.entries({
    'on one line': CLEAN,
    packed: gzipSync(CLEAN),
    'pretty-printed': `\ufeff${JSON.stringify(leafOf(USERS), null, 2).replaceAll('\n', '\r\n')}\n`,
    'with other keys first': JSON.stringify({ hierarchies: ['user_data', {}], user_data: USERS }),
    'with a user who has no samples': textOf({ none: userOf([]), ...USERS }),
    'longer than a line may be': CLEAN.replace('"f_0":', `${' '.repeat(9e6)}"f_0":`),
  }),
)("LEAF's JSON %s", async (_, text) => {
  const { rows, plan } = await load(text, RAW);
  expect(rows).toEqual([PLANE]);
  expect(plan.coordinates).toEqual(['x.1', 'x.2']);
});

test('its users become the agents, or a category if they are listed', async () => {
  const options = { agents: ['0', '1'], apart: true };
  const { rows } = await load(CLEAN, { ...RAW, split: { column: 'user' } }, options);
  expect(rows).toEqual([PLANE.slice(4), PLANE.slice(0, 4)]);
  const { plan } = await load(CLEAN, { ...RAW, features: ['user', 'x.1'] });
  expect(plan.coordinates).toEqual(['x.1', 'user=f_1']);
});

test('a sample may be one number or nested lists', async () => {
  const read = async (x) => load(textOf({ u: { x, y: [[1], [2]] } }), RAW);
  expect((await read([3, 5])).rows[0].join(' ')).toBe('3,1 5,2');
  const { rows, plan } = await read(JSON.parse('[[[1, 2], [3, 4]], [[5, 6], [7, 9]]]'));
  expect(plan.coordinates).toEqual(['x.1.1', 'x.1.2', 'x.2.1', 'x.2.2']);
  expect(rows[0].join(' ')).toBe('1,2,3,4,1 5,6,7,9,2');
});

test('a test file is scored, whoever its users are', async () => {
  const folder = folderWith({
    train: CLEAN,
    test: textOf({
      other: userOf([
        [1, 1, 7],
        [2, 0, 8],
      ]),
    }),
  });
  const data = { kind: 'file', path: 'train', test: 'test' };
  const algorithms = [{ name: 'diffusion', stepSize: 0.2 }];
  const experiment = small({ cost: { kind: 'least-squares' }, data, algorithms, iterations: 2000 });
  const { holdout } = (await simulate(experiment, { folder })).runs[0].model;
  expect(holdout.rows).toBe(2);
  expect(holdout.rmse).toBeLessThan(1e-6);
});

test('JSON Lines with a key "users" stays JSON Lines', async () => {
  const { rows } = await load('{"users":[1,2],"y":3}\n{"users":[4,7],"y":6}\n', RAW);
  expect(rows[0].join(' ')).toBe('1,2,3 4,7,6');
});

test.each([
  [textOf({ u: { x: ['To be, or not'], y: ['t'] } }), /samples of t.csv are text/],
  [textOf({ u: { x: [['1467', 'Mon Apr 06', 'so sad']], y: [0] } }), /are text/],
  [textOf({ u: { x: [[1], [2]], y: [1] } }), /"u" of t.csv has 2 samples and 1 target/],
  [textOf({ u: { x: [[1]] } }), /needs the lists "x" and "y"/],
  [textOf({ u: { x: [[1]], y: [[0, 1]] } }), /"y" is not one target/],
  [CLEAN.replace('[2,5]', '[2]'), /row 2, column "x.2"/],
  [CLEAN.replace('[2,5]', '[NaN,5]'), /row 2, column "x.1"/],
  [CLEAN.replace('[2,5]', '[2 5]'), /not valid JSON/],
  [CLEAN.slice(0, -20), /not one whole JSON object/],
  [CLEAN + CLEAN, /not one whole JSON object/],
])('bad LEAF %# is refused', (text, reason) => expect(load(text)).rejects.toThrow(reason));

test('entries are cut as JSON.parse sees them, wherever the pieces end', () => {
  const cuts = (before, entries, size) => {
    const whole = { before, user_data: entries, after: { user_data: { a: 1 } } };
    const bytes = Buffer.from(JSON.stringify(whole));
    const cutter = new EntryCutter('user_data');
    const found = [];
    for (let at = 0; at < bytes.length; at += size)
      found.push(...cutter.push(bytes.subarray(at, at + size)));
    expect([`{${found.join()}}`, cutter.state]).toEqual([JSON.stringify(entries), 'closed']);
  };
  const entries = fc.dictionary(fc.string(), fc.jsonValue());
  const size = fc.integer({ min: 1, max: 30 });
  fc.assert(fc.property(fc.jsonValue(), entries, size, cuts), { seed: 1, numRuns: 300 });
});

test('damaged LEAF gives rows or an InputError', () => damagedCopies(CLEAN, 300));
