import { expect, test, vi } from 'vitest';
import { simulate } from '../../dist/index.js';
import { sniffColumns } from '../../dist/formats/sniff/columns.js';
import { sniffDelimited } from '../../dist/formats/sniff/delimited.js';
import { bitsOf, small } from '../support/experiments.js';
import { folderWith } from '../tables/helpers.js';

vi.mock('../../dist/formats/sniff/columns.js', { spy: true });
vi.mock('../../dist/formats/sniff/delimited.js', { spy: true });

const rows = Array.from({ length: 24 }, (_, r) => [
  r + 1,
  ['oak', 'yew'][r % 5 < 2 ? 0 : 1],
  Math.sin(r).toFixed(3),
  Math.cos(3 * r).toFixed(3),
]);
const text = (some, gap = ',') => some.map((row) => `${row.join(gap)}\n`).join('');
const HEADER = ['id', 'tree', 'a', 'y'];
const FILES = {
  'german.csv': `Trial 3\n${text([HEADER, ['', '', 'm', 'kg'], ...rows], ';').replaceAll('.', ',')}`,
  '0.csv': text([HEADER, ...rows.slice(0, 12)]),
  '1.csv': `# ${text([HEADER, ...rows.slice(12)], '\t')}`,
  'test.jsonl': '{"y": 1, "a": 0.5, "tree": "oak"}\n{"y": 2, "a": 0.25, "tree": "yew"}\n',
};

/** Runs it, and then runs the result's experiment, which must need no guess. */
async function stored(data, fields) {
  const folder = folderWith(FILES);
  const topology = { kind: 'path', agents: 2 };
  const experiment = small({ iterations: 5, topology, data: { kind: 'file', ...data }, ...fields });
  const result = await simulate(experiment, { folder });
  expect(sniffColumns).toHaveBeenCalled();
  vi.clearAllMocks();
  const again = await simulate(result.experiment, { folder });
  expect(bitsOf(again)).toEqual(bitsOf(result));
  expect(again.experiment).toEqual(result.experiment);
  const guesses = sniffColumns.mock.calls.length + sniffDelimited.mock.calls.length;
  return { data: result.experiment.data, guesses };
}

test("one file's settings stand in `data`", async () => {
  const { data, guesses } = await stored({ path: 'german.csv' }, { sweep: { seed: [1, 2] } });
  expect(data).toMatchObject({ format: 'delimited', delimiter: ';', decimal: ',', sniff: false });
  expect(data).toMatchObject({ header: 2, firstRow: 4, columns: 4 });
  expect(data).toMatchObject({ target: 'y', ignore: ['id'], categories: ['tree'] });
  expect([data.files, guesses]).toEqual([undefined, 0]);
});

test("what differs between agents' files and the test file stands under `files`", async () => {
  const { data, guesses } = await stored({ path: '{agent}.csv', test: 'test.jsonl' });
  expect(data).toMatchObject({ target: 'y', ignore: ['id'], categories: ['tree'], sniff: false });
  expect(data.files).toMatchObject({
    '0.csv': { delimiter: ',', header: 1 },
    '1.csv': { delimiter: '\t', header: false, columns: HEADER },
    'test.jsonl': { format: 'json-lines' },
  });
  expect(guesses).toBe(0);
});

test.each([
  { 'data.path': ['german.csv', '0.csv'] },
  { data: ['german.csv', '0.csv'].map((path) => ({ kind: 'file', path })) },
  { 'data.split': ['round-robin', 'sorted'] },
])('a sweep keeps the settings of each file: %j', async (sweep) => {
  expect((await stored({ path: 'german.csv' }, { sweep })).guesses).toBe(0);
});

test('a sweep over the target stores what its runs have in common', async () => {
  const { data } = await stored({ path: 'german.csv' }, { sweep: { 'data.target': ['a', 'y'] } });
  expect(data).toMatchObject({ delimiter: ';', ignore: ['id'] });
  expect([data.target, data.sniff]).toEqual([undefined, undefined]);
});

test.each(['./0.csv', 'german.txt'])(
  'settings for no file of the experiment are refused: %s',
  async (path) => {
    const data = {
      path: '{agent}.tsv',
      test: '0.csv',
      files: { '1.tsv': {}, [path]: { target: 'a' } },
    };
    await expect(stored(data)).rejects.toThrow(
      `data.files: "${path}" is no file of this experiment`,
    );
  },
);
