import { describe, expect, test } from 'vitest';
import { logistic } from '../../core/objectives/logistic.ts';
import { simulate } from '../../dist/index.js';
import { small } from '../support/experiments.js';
import { folderWith, lines, load, loadEach, numbered, RAW } from './helpers.js';

/** With each row twice, so that no value is one row's alone. */
const twice = (text, top = 1) => text + text.split('\n').slice(top).join('\n');
const columnsOf = async (...given) => (await load(...given)).plan.coordinates;

describe('a column of names', () => {
  test('gives the coefficients that made the rows, though no agent has every value', async () => {
    const effects = { oak: 0, pine: -4, Yew: 2.5 };
    const rows = Array.from({ length: 30 }, (_, r) => [Object.keys(effects)[r % 3], Math.sin(r)]);
    const folder = folderWith({
      't.csv': lines([
        'tree,a,y',
        ...rows.map(([tree, a]) => [tree, a, 3 * a + effects[tree] + 1]),
      ]),
    });
    const experiment = small({
      topology: { kind: 'ring', agents: 3 },
      data: { kind: 'file', path: 't.csv', holdout: 0.2 },
    });
    const result = await simulate(experiment, { folder });
    expect(result.model).toMatchObject({
      coefficients: Object.entries({ a: 3, 'tree=pine': -4, 'tree=Yew': 2.5 }).map(
        ([column, value]) => ({ column, value: expect.closeTo(value, 9) }),
      ),
      intercept: expect.closeTo(1, 9),
    });
  });

  test('takes its values from all files, and is standardized as its 0/1 columns would be', async () => {
    const named = await loadEach(['k,a,y\nM,1,3\nF,2,6\nM,5,1\n', 'a,k,y\n3,I,7\n4,M,9\n'], {
      categories: ['k'],
    });
    const coded = await loadEach([
      'a,i,m,y\n1,0,1,3\n2,0,0,6\n5,0,1,1\n',
      'a,i,m,y\n3,1,0,7\n4,0,1,9\n',
    ]);
    expect(named.plan.coordinates).toEqual(['a', 'k=I', 'k=M', 'intercept']);
    expect(named.rows.flat(2)).toEqual(coded.rows.flat(2).map((x) => expect.closeTo(x, 12)));
  });

  test.each([
    ['JSON Lines', twice('{"k":"b","y":1}\n{"k":"a","y":2}\n', 0), {}, ['k=b']],
    ['no header', twice('M,.5,3\nF,.7,1\nM,.1,2\n', 0), {}, ['column 2', 'column 1=M']],
    ['two Unicode forms', 'k,y\nMalm\u00f6,1\nLund,2\nLund,3\nMalmo\u0308,4\n', {}, ['k=Malmö']],
    [
      'ranges and ranks',
      twice('age,seat,y\n30-39,1st,1\n40-49,2nd,2\n'),
      {},
      ['age=40-49', 'seat=2nd'],
    ],
    ['listed numbers', 'k,y\n10,1\n2,2\n5more,4\n', { categories: ['k'] }, ['k=10', 'k=5more']],
    ['listed look-alikes', 'k,y\na,1\nA,2\n', { categories: [1] }, ['k=a']],
    ['a missing cell that is dropped', twice('k,y\na,1\n?,2\nb,4\n'), { missing: 'drop' }, ['k=b']],
  ])('is read with %s', async (_, text, fields, columns) => {
    expect(await columnsOf(text, { ...RAW, ...fields })).toEqual(columns);
  });

  test('in a table of words alone, a first row whose words come again is no header', async () => {
    const rows = 'x,s,p\nx,y,e\nb,s,e\nb,y,p\n';
    for (const text of [rows, `cap,skin,edible\n${rows}`])
      expect((await load(text, RAW, { cost: logistic })).rows[0]).toEqual([
        [1, 0, 1],
        [1, 1, -1],
        [0, 0, -1],
        [0, 1, 1],
      ]);
  });

  test.each([
    [
      lines(['town,y', ...numbered(600).map((r) => [`t${r % 300}`, r])]),
      /"town" holds more than 256 different names/,
    ],
    ['w,y\n12 kg,1\n15 kg,2\n12 kg,3\n', /data.categories: the column "w" .*"12 kg"/],
    ['w,y\n$5,1\n$7.50,2\n', /data.categories/],
    ['k,y\nhigh,1\nlow,2\n3,4\nlow,1\n', /data.categories/],
    ['k,y\nhigh,1\nlow,2\nHigh.,4\nlow,3\n', /both "high" and "High."/],
    [twice('k,y\nhigh,1\n,2\nlow,4\n'), /line 3, column "k": the cell is empty/],
  ])('is refused by name %#', async (text, message) => {
    await expect(load(text)).rejects.toThrow(message);
  });

  test('is refused where it is numbers for another agent, or has too many values over all', async () => {
    await expect(loadEach([twice('k,y\na,1\nb,2\n'), 'k,y\n1,1\n'])).rejects.toThrow(
      /agent 0: names; agent 1: numbers/,
    );
    const towns = (k) => lines(['town,y', ...numbered(400).map((r) => [`t${k}-${r % 200}`, r])]);
    await expect(loadEach([towns(0), towns(1)])).rejects.toThrow('more than 256');
  });
});

test('a label that is nearly the positive one is refused, until both are listed', async () => {
  const text = 'a,y\n1.5,low\n2.5,high\n1.1,low.\n2.9,high.\n';
  const signs = async (positive) =>
    (await load(text, { positive }, { cost: logistic })).rows[0].map((row) => row.at(-1));
  await expect(signs('high')).rejects.toThrow('data.positive: the label "high." is nearly "high"');
  expect(await signs(['high', 'high.'])).toEqual([-1, 1, -1, 1]);
});

test('a split value is one site in both of its Unicode forms', async () => {
  const text = 'site,a,y\nMalm\u00f6,1,4\nMalmo\u0308,2,1\nLund,0,3\n';
  const { rows } = await load(text, { split: { column: 'site' } }, { agents: numbered(2) });
  expect(rows.map((share) => share.length)).toEqual([1, 2]);
});
