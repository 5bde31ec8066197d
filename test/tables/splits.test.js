import { describe, expect, test } from 'vitest';
import { logistic } from '../../core/objectives/logistic.ts';
import { Random } from '../../core/random.ts';
import { deal } from '../../formats/shares/split.ts';
import { npy } from '../support/models.js';
import { validate } from '../../dist/index.js';
import { small } from '../support/experiments.js';
import { lines, load, numbered, RAW } from './helpers.js';

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const spreadOf = (counts) => Math.max(...counts) - Math.min(...counts);

/** Each agent's keys, for a file with `sizes[c]` rows of the class or value c. */
function dealt(split, sizes, agents, seed = 1) {
  const keys = sizes.flatMap((size, c) => times(size, () => c));
  const names = sizes.map((_, c) => `u${c}`);
  const labels = split.column ? [] : names;
  const { owner, notes } = deal(split, { keys, values: names }, labels, {
    agents: numbered(agents),
    seed,
  });
  const hands = times(agents, () => []);
  keys.forEach((key, row) => hands[owner(row)].push(key));
  return { hands, notes, loads: hands.map((hand) => hand.length) };
}

describe('shuffled', () => {
  const text = lines(['x,y', ...times(23, (r) => [Math.sin(r), r])]);
  const targets = async (file, fields, options) => {
    const all = { ...RAW, split: 'shuffled', ...fields };
    const { rows } = await load(file, all, { agents: numbered(4), ...options });
    return rows.map((share) => share.map((row) => row[1]));
  };

  test('deals every row once, in equal shares that the seed alone draws', async () => {
    const shares = await targets(text);
    expect(shares.map((share) => share.length)).toEqual([6, 6, 6, 5]);
    expect(shares.flat().sort((a, b) => a - b)).toEqual(times(23, (r) => r));
    expect(await targets(text, {}, { apart: true })).toEqual(shares);
    expect(await targets(text, {}, { seed: 2 })).not.toEqual(shares);
    expect(await targets(text.replace('\n', '\nNA,7\n'), { missing: 'drop' })).toEqual(shares);
  });

  test('gives a row to each agent equally often', () => {
    const counts = [0, 0, 0];
    for (let seed = 0; seed < 3000; seed++)
      counts[dealt('shuffled', [1, 5], 3, seed).hands.findIndex((hand) => hand.includes(0))]++;
    for (const count of counts) expect(Math.abs(count - 1000)).toBeLessThan(100);
  });
});

describe('{ classes }', () => {
  const MNIST = [5923, 6742, 5958, 6131, 5842, 5421, 5918, 6265, 5851, 5949];

  test('gives exactly n classes and uses every row, or else no such split exists', () => {
    const random = new Random([1]);
    let possible = 0;
    for (let seed = 0; seed < 150; seed++) {
      const sizes = times(1 + random.integer(6), () => 1 + random.integer(seed % 2 ? 6 : 60));
      const agents = 1 + random.integer(7);
      const classes = 1 + random.integer(4);
      const room = sizes.reduce((sum, size) => sum + Math.min(size, agents), 0);
      const split = () => dealt({ classes }, sizes, agents, seed);
      if (classes * agents < sizes.length || classes * agents > room) {
        expect(split).toThrow(/^data\.split\.classes/);
        continue;
      }
      expect(split().hands.map((hand) => new Set(hand).size)).toEqual(times(agents, () => classes));
      possible++;
    }
    expect(possible).toBeGreaterThan(50);
  });

  test.each([
    ['MNIST among 100', MNIST, 100, 2, 0],
    ['MNIST among 10', MNIST, 10, 2, 0],
    ['MNIST among 7', MNIST, 7, 3, 1],
    ['a large class', [300, 100, 100], 5, 1, 0],
    ['classes that pair off', [10, 20, 30, 70, 80, 90], 3, 2, 0],
    ['whole classes that cannot be equal', [10, 20, 40], 3, 1, 30],
  ])('shares are as equal as they can be: %s', (_, sizes, agents, classes, spread) => {
    for (const seed of [1, 2, 3])
      expect(spreadOf(dealt({ classes }, sizes, agents, seed).loads)).toBe(spread);
  });

  test('the seed draws which classes go together', () => {
    const pairs = (seed) =>
      dealt({ classes: 2 }, MNIST, 100, seed).hands.map((hand) => String([...new Set(hand)]));
    expect(new Set(pairs(1)).size).toBeGreaterThan(30);
    expect(pairs(2)).not.toEqual(pairs(1));
  });

  test.each([
    [[9, 9], 4, 3, 'is 3, but the rows have only 2 classes'],
    [[9, 9, 9, 9, 9], 2, 2, '2 agents with 2 classes each cannot hold all 5 classes. Set it to 3'],
    [[9, 2], 3, 2, 'too few rows for 3 agents with 2 classes each: the smallest has 2 rows'],
  ])('%j among %d with %d each is refused', (sizes, agents, classes, message) => {
    expect(() => dealt({ classes }, sizes, agents)).toThrow(message);
  });

  test('needs a cost on classes', async () => {
    await expect(load('x,y\n1,2\n', { split: { classes: 1 } })).rejects.toThrow(
      'data.split: classes deals out classes, and the least-squares cost has none',
    );
  });
});

describe('{ column } with more values than agents', () => {
  test('keeps thousands of users whole, and evens out the rows under any seed', () => {
    const sizes = times(3000, (user) => 1 + ((user * user) % 37));
    const { hands, loads, notes } = dealt({ column: 'user' }, sizes, 7);
    expect(hands.reduce((sum, hand) => sum + new Set(hand).size, 0)).toBe(3000);
    expect(spreadOf(loads)).toBeLessThanOrEqual(1);
    expect(notes).toEqual([
      expect.stringMatching(/^.{0,30}3,000 values are dealt out whole.{0,80}$/),
    ]);
    expect(dealt({ column: 'user' }, sizes, 7, 2).hands).toEqual(hands);
  });

  test.each([[numbered(2)], [['left', 'right']]])(
    'among %j, in any order of rows',
    async (agents) => {
      const rows = [...'0001123'].map((site, r) => [site, Math.sin(r), r]);
      for (const some of [rows, rows.toReversed()]) {
        const text = lines(['site,x,y', ...some]);
        const shares = await load(text, { split: { column: 'site' } }, { agents, apart: true });
        expect(shares.rows.map((share) => share.map((row) => row.at(-1)).sort())).toEqual([
          [0, 1, 2, 6],
          [3, 4, 5],
        ]);
      }
    },
  );
});

test.each(['shuffled', { classes: 2 }, { column: 1 }])(
  '%j deals text and an array alike, on one node or many, and as if dropped rows were not there',
  async (split) => {
    const rows = times(60, (r) => [(r * r) % 11, Math.sin(r), r % 4]);
    const shares = async (contents, more, apart) => {
      const fields = { split, features: [2], positive: 1, holdout: 0.2, ...more };
      return (await load(contents, fields, { cost: logistic, agents: numbered(3), apart })).rows;
    };
    const expected = await shares(lines(rows));
    const holed = rows.toSpliced(5, 0, [99, NaN, 7]);
    expect(await shares(npy(rows, '<f8'), {}, true)).toEqual(expected);
    expect(await shares(npy(holed, '<f8'), { missing: 'drop' })).toEqual(expected);
    expect(await shares(lines(holed), { missing: 'drop' }, true)).toEqual(expected);
  },
);

describe('the note on cycles', () => {
  const classes = { cost: logistic };
  async function noteOn(rows, agents, fields, options) {
    const text = lines(['x,site,y', ...rows.map((row, r) => [Math.sin(r), ...row])]);
    const all = { features: ['x', 'site'], categories: ['site'], ...fields };
    const { plan } = await load(text, all, { agents: numbered(agents), ...options });
    return plan.notes.find((note) => note.includes('split: shuffled'));
  }
  const cycle = (period, count) => times(count, (r) => ['a', r % period]);

  test.each([
    [4, 4, 16],
    [2, 4, 40],
    [4, 2, 40],
    [6, 4, 60],
    [10, 4, 100],
    [3, 12, 120],
    [100, 8, 2000],
  ])('labels of period %d among %d agents, in %d rows', async (period, agents, count) => {
    const rows = cycle(period, count);
    expect(await noteOn(rows, agents, { positive: 0 }, classes)).toMatch('very different labels');
    expect(
      await noteOn(rows, agents + 3, { positive: 0, split: 'sorted' }, classes),
    ).toBeUndefined();
  });

  test('a numeric target, a category, and a cycle with exceptions', async () => {
    expect(await noteOn(cycle(4, 40), 4)).toMatch('very different targets');
    const sites = times(90, (r) => ['abc'[r % 3], Math.cos(r * r)]);
    expect(await noteOn(sites, 6)).toMatch('very different values of "site".');
    const noisy = times(200, (r) => ['a', r % 7 ? r % 2 : 1]);
    expect(await noteOn(noisy, 4, { holdout: 0.2 }, classes)).toMatch('labels');
  });

  test('is not given where the period and the agents share no factor', async () => {
    expect(await noteOn(cycle(4, 200), 5, { positive: 0 }, classes)).toBeUndefined();
  });

  test('is not given for sorted rows, random rows, rare values or outliers', async () => {
    const random = new Random([1]);
    for (let file = 0; file < 60; file++) {
      const agents = 2 + random.integer(30);
      const count = agents * (2 + random.integer(12));
      const skewed = (most) => Math.floor(most * random.uniform() ** 3);
      const labelled = times(count, (r) => [`s${skewed(20)}`, r < 2 ? r : skewed(2 + file)]);
      if (file % 3 === 0) labelled.sort((a, b) => a[1] - b[1]);
      expect(await noteOn(labelled, agents, { positive: 0 }, classes)).toBeUndefined();
      const wild = times(count, () => ['a', Math.exp(3 * random.normal())]);
      expect(await noteOn(wild, agents)).toBeUndefined();
    }
  });
});

test.each([
  [{ class: 2 }, 'Did you mean "classes"'],
  [{ classes: 'two' }, 'data.split.classes: must be a number'],
  [{ dirichlet: '0,1' }, 'data.split.dirichlet: must be a number'],
])('the slip %j is explained by the split that was meant', (split, message) =>
  expect(validate(small({ data: { kind: 'file', path: 't.csv', split } }))).rejects.toThrow(
    message,
  ),
);
