import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { lines, load, numbered, RAW } from './helpers.js';

/** A table with a column for each of `columns`, and then `a` and `y`. */
const table = (columns, count = 30) =>
  lines([
    [...Object.keys(columns), 'a', 'y'],
    ...Array.from({ length: count }, (_, r) => [
      ...Object.values(columns).map((cell) => cell(r)),
      Math.sin(r).toFixed(3),
      r % 7,
    ]),
  ]);
const columnsOf = async (text, fields, options) =>
  (await load(text, { ...RAW, ...fields }, options)).plan.coordinates;
const refusalOf = (...all) => load(...all).then(expect.unreachable, (error) => error.message);
const pasted = (message, ...keys) =>
  parse(
    [...message.matchAll(/`(.*?)`/g)]
      .map(([, line]) => line)
      .filter((line) => keys.includes(line.split(':')[0]))
      .join('\n'),
  );
const cycle =
  (...values) =>
  (r) =>
    values[r % values.length];

describe('a column is never left out for its name alone', () => {
  test.each([
    ['Pipe ID', cycle(25, 32, 40)],
    ['Pipe ID', (r) => 25 + 7 * r],
    ['sensor', cycle(3, 1, 4, 1, 5)],
    ['sensor', (r) => 1000 + 17 * r * r],
    ['station', cycle('north', 'south')],
    ['user_id', cycle(1001, 1002)],
    ['id', cycle(2, 9, 4)],
    ['date', cycle(3, 9, 1)],
    ['timestamp', cycle(0.5, 0.25)],
    ['serial', (r) => 17 * r * r],
    ['', (r) => r + 0.5],
  ])('"%s" is asked about', async (name, cell) => {
    const text = table({ [name]: cell });
    const message = await refusalOf(text);
    expect(message).toMatch(/^data.features: the column/);
    expect(await columnsOf(text, pasted(message, 'numeric', 'categories'))).toHaveLength(2);
    expect(await columnsOf(text, pasted(message, 'ignore'))).toEqual(['a']);
  });

  test.each([
    ['id', (r) => r + 1],
    ['id', (r) => 17 * r * r],
    ['user_id', (r) => 5000 + 13 * r],
    ['sensor', (r) => `s${r}`],
    ['timestamp', (r) => Math.floor(r / 3) / 4],
    ['date', (r) => 45_400 + ((7 * r) % 11)],
    ['date', (r) => `Mon Jan ${r + 1} 10:00:00 2024`],
    ['', (r) => 3 * r],
  ])('"%s" is left out where its values say so too', async (name, cell) => {
    expect(await columnsOf(table({ [name]: cell }))).toEqual(['a']);
  });

  test.each([
    [10, 12, 14, 16, 18],
    [1000, 1200, 1400, 1500, 1800],
  ])('a few diameters that all differ are asked about', async (...bores) => {
    expect(await refusalOf(table({ 'Pipe ID': cycle(...bores) }, 5))).toMatch('may be an ID');
  });

  test('a time of words is a category', async () => {
    expect(await columnsOf(table({ time: cycle('Lunch', 'Dinner') }))).toEqual(['a', 'time=Lunch']);
  });
});

test('one refusal names every column that needs a setting, and its lines settle all', async () => {
  const text = table({
    label: cycle(0, 1),
    'Pipe "ID"': cycle(25, 32, 40),
    seats: cycle(2, 4, 'more'),
    owner: (r) => (r === 3 ? 'Ann' : 'Bo'),
  }).replace('Pipe "ID"', '"Pipe ""A"": ID"');
  const message = await refusalOf(text);
  expect(message).toMatch(/"label".*"Pipe.*"seats".*"owner"/);
  expect(await columnsOf(text, pasted(message, 'target', 'ignore'))).toEqual(['a', 'y']);
  expect(await columnsOf(text, pasted(message, 'target', 'numeric', 'categories'))).toEqual([
    ...['Pipe "A": ID', 'a', 'y'],
    ...['seats=4', 'seats=more', 'owner=Bo'],
  ]);
});

test.each(['refuse', 'drop'])(
  'the lines that learn from some columns leave out those that cannot be used: %s',
  async (missing) => {
    const columns = {
      passenger: (r) => `Mr. N${r}`,
      ticket: (r) => (r % 4 ? 5000 + 7 * r : `PC ${r}`),
      rate: (r) => `${r / 10}%`,
      seats: cycle(2, 4, 'more'),
    };
    const text = table(columns, 300);
    const [learning] = (await refusalOf(text, { missing })).split('To leave');
    const fields = pasted(learning, 'categories', 'ignore');
    expect(fields).toEqual({ categories: ['seats'], ignore: ['passenger', 'ticket', 'rate'] });
    expect(await columnsOf(text, fields)).toEqual(['a', 'seats=4', 'seats=more']);
  },
);

test("a file's own list is where the line must go", async () => {
  const text = table({ b: cycle(1, 5), sensor: cycle(3, 1, 4) });
  const message = await refusalOf(text, { files: { 't.csv': { ignore: ['b'] } } });
  expect(message).toMatch('add to its entry in data.files `ignore');
  expect(await columnsOf(text, { files: { 't.csv': pasted(message, 'ignore') } })).toEqual(['a']);
});

test('the line for a column with no name can be pasted', async () => {
  const text = '1,north,3\n2,North,1\n1,north,4\n2,south,1\n1,south,5\n';
  const fields = { header: false, categories: [1] };
  const more = pasted(await refusalOf(text, fields), 'categories');
  expect(await columnsOf(text, { ...fields, ...more })).toEqual([
    'column 1=2',
    'column 2=north',
    'column 2=south',
  ]);
});

test('a table that is set with spaces may have a tab before its last cell', async () => {
  const text = '18.0  8  307.0\t"ford pinto"\n15.0  4  98.0\t"saab 99"\n16.0  6  250.0\t"vw"\n';
  expect((await load(text, { ...RAW, target: 1, ignore: [4] })).rows[0]).toEqual([
    [8, 307, 18],
    [4, 98, 15],
    [6, 250, 16],
  ]);
});

describe.each([false, true])('beyond the first rows, with nodes apart: %s', (apart) => {
  const options = { agents: numbered(3), apart };
  const late = (value, rows) => (r) => (rows.includes(r) ? value : ['north', 'south'][r % 2]);

  test('a value that only one row has is asked about, and is not quoted', async () => {
    const text = table({ who: late('Ann Smith', [1500]) }, 1600);
    const message = await refusalOf(text, {}, options);
    expect(message).toMatch(/"who".*only one row/);
    expect(message).not.toMatch('Ann');
    expect(await columnsOf(text, pasted(message, 'categories'), options)).toHaveLength(3);
  });

  test.each([
    ['categories', (r) => (r < 1200 ? 'more' : 2), ['a', 'k=more']],
    ['numeric', (r) => (r < 1200 ? '' : r % 5), ['k', 'a']],
    ['ignore', (r) => `town${Math.floor(r / 5)}`, ['a']],
  ])('a later row that proves a guess wrong gives the line: %s', async (key, cell, columns) => {
    const text = table({ k: cell }, 1600);
    const fields = pasted(await refusalOf(text, {}, options), key);
    expect(await columnsOf(text, { ...fields, missing: 'drop' }, options)).toEqual(columns);
  });

  test('a slip in one row is asked about as a slip', async () => {
    const text = table({ who: late('North', [1500]) }, 1600);
    expect(await refusalOf(text, {}, options)).toMatch('holds both "North" and "north"');
  });

  test('a value that two nodes have once each is a category', async () => {
    const text = table({ who: late('west', [1500, 1501]) }, 1600);
    expect(await columnsOf(text, {}, options)).toEqual(['a', 'who=south', 'who=west']);
  });

  test.each(['refuse', 'drop'])(
    'a word among codes is no reason to drop rows: %s',
    async (missing) => {
      const text = table({ seats: (r) => (r < 1200 ? 2 + 2 * (r % 2) : 'more') }, 1600);
      const message = await refusalOf(text, { missing }, options);
      expect(message).toMatch(/^data.categories: .*"more"/);
      expect(message).not.toMatch('drop');
      const fields = { missing, ...pasted(message, 'categories') };
      expect(await columnsOf(text, fields, options)).toEqual(['a', 'seats=4', 'seats=more']);
    },
  );

  test('a slip among codes, or a word among measurements, is dropped if that is asked for', async () => {
    const slips = (cell) => (r) => (r % 400 === 399 && r > 1000 ? 'error' : cell(r));
    const text = table({ seats: slips(cycle(2, 4)), b: (r) => (r % 9 ? r % 50 : 'error') }, 1600);
    expect(await columnsOf(text, { missing: 'drop' }, options)).toEqual(['seats', 'b', 'a']);
  });
});

test.each([
  ['1. Low', '2. Middle', '3. High'],
  ['1 - poor', '2 - good'],
  ['1=Yes', '2=No'],
])('numbered names such as %j are a category', async (...values) => {
  expect(await columnsOf(table({ grade: cycle(...values) }))).toHaveLength(values.length);
});

describe('a line with one cell fewer than the rows', () => {
  const body = '1.5,2,9\n3.25,1,11.5\n2,5,13\n0.5,1,6\n';
  const counted = '1,2,9\n2,1,11.5\n3,5,13\n4,1,6\n';

  test.each([
    `Pump test, second day\n${body}`,
    `Pump,test\n\n${body}`,
    `Dose trial, day 2\n${counted}`,
  ])('is a title if it reads as one: %j', async (text) =>
    expect(await columnsOf(text)).toEqual(['column 1', 'column 2']),
  );

  test.each([
    `a,y\n${counted}`,
    '"a","y"\n"3",2,9\n"7",1,11.5\n"4",5,13\n',
    '"a","y, in kg"\n"3",2,9\n"7",1,11.5\n"4",5,13\n',
    'a,y\nFiat,2,9\nSaab,1,11.5\nOpel,5,13\n',
  ])("is R's header over the names of rows: %j", async (text) =>
    expect(await columnsOf(text)).toEqual(['a']),
  );

  test.each([`flow,head\n${body}`, `Dose trial,second day\n${counted}`])(
    'is otherwise asked about: %j',
    async (text) => {
      expect(await refusalOf(text)).toMatch(/^data.header: .*one cell fewer/);
      expect(await columnsOf(text, { header: false })).toEqual(['column 1', 'column 2']);
    },
  );

  test("is pandas' header over an index and columns of words alone", async () => {
    const text = ',cap,edible\n0,x,true\n1,b,false\n2,x,false\n3,b,true\n';
    expect(await columnsOf(text)).toEqual(['cap=x']);
  });

  test('loses no feature under `header: true` either', async () => {
    expect(await refusalOf(`flow,head\n${body}`, { header: true })).toMatch(/"column 1" may be/);
  });
});

test('with `sniff: false` only the settings count', async () => {
  const text = 'Trial\nid;a;y\nm;m;kg\n1;1,5;3\n2;2,5;4\n';
  const strict = { ...RAW, sniff: false, delimiter: ';', header: 2, columns: 3, decimal: ',' };
  expect(await refusalOf(text, strict)).toMatch(/line 3, column "id": "m" is not a number/);
  expect((await load(text, { ...strict, firstRow: 4 })).rows[0]).toEqual([
    [1, 1.5, 3],
    [2, 2.5, 4],
  ]);
});

test('`columns` names a table with no header, and `files` overrules for one file', async () => {
  const fields = {
    columns: ['a', 'b', 'y'],
    delimiter: ',',
    files: { 't.csv': { delimiter: ':' } },
  };
  expect(await columnsOf('1:2:3\n4:1:6\n', fields)).toEqual(['a', 'b']);
  expect(await columnsOf('[1,2,3]\n[4,1,6]\n', fields)).toEqual(['a', 'b']);
  expect(await refusalOf('1:2\n4:1\n', fields)).toMatch('has 3 names, and t.csv has 2 columns');
});

test('a row that starts like a comment is not skipped in silence, however late it comes', async () => {
  const text = `${table({ name: (r) => `n${r}` }, 1200)}#12,0.5,3\n`;
  expect(await refusalOf(text, { ignore: ['name'] })).toMatch(/^data.comments: t.csv, line 1202/);
  expect((await load(text, { ignore: ['name'], comments: false })).rows[0]).toHaveLength(1201);
});
