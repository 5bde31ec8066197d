import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { logistic } from '../../core/objectives/logistic.ts';
import { parquetTable } from '../../formats/tables/parquet.ts';
import { damagedCopies, fixture, FORMATS, PLANE } from './formats.js';
import { load, loadFrom, numbered, RAW } from './helpers.js';

const read = (name, fields, options) =>
  loadFrom(FORMATS, { path: `${name}.parquet`, ...RAW, ...fields }, options);

test.each([
  ...['none', 'snappy', 'gzip', 'zstd', 'brotli', 'lz4', 'pages-2', 'sums', 'polars'],
  ...['index', 'named-index'],
])('%s.parquet gives the rows that were written', async (name) => {
  const { rows, plan } = await read(name);
  expect(rows).toEqual([PLANE]);
  expect([...plan.coordinates, plan.target]).toEqual(['a', 'b', 'y']);
});

test('nodes take their own rows from every row group', async () => {
  const { rows } = await read(
    'zstd',
    { split: 'contiguous' },
    { agents: numbered(2), apart: true },
  );
  expect(rows).toEqual([PLANE.slice(0, 3), PLANE.slice(3)]);
});

test("pandas' index can name the agents, and its categories stay categories", async () => {
  const { rows } = await read('named-index', { split: { column: 'site' } }, { agents: ['q', 'p'] });
  expect(rows).toEqual([1, 0].map((k) => PLANE.filter((_, r) => r % 2 === k)));
  expect((await read('categorical')).plan.coordinates).toEqual(['a', 'b=2', 'b=3']);
});

test('each type becomes its number, and times are left out', async () => {
  const { rows, plan } = await read('types');
  expect(plan.coordinates).toEqual(['single', 'long', 'flag', 'price', 'kind=oak']);
  expect(rows[0]).toEqual([
    [0.5, 2 ** 40, 1, 0.3, 1, 1],
    [Math.fround(-999.9), -3, 0, -12.34, 0, 2],
    [2.25, 7, 1, 5, 1, 4],
    [Math.fround(0.1), 0, 0, 0.07, 0, 3],
  ]);
  expect(plan.notes.join()).toMatch(/"day".*timestamp.*"seen".*timestamp/);
});

test('null, NaN and a listed 32-bit mark are missing', async () => {
  await expect(read('nulls')).rejects.toThrow(/row 2, column "a".*3 of 5/);
  expect((await read('nulls', { missing: 'drop' })).rows[0].join(' ')).toBe('1.5,1 4,5');
  const marked = { features: ['single'], missing: 'drop', missingValues: [-999.9] };
  expect((await read('types', marked)).rows[0].map(([, y]) => y)).toEqual([1, 4, 3]);
});

test('lists and records get dotted names', async () => {
  const { rows, plan } = await read('nested');
  expect(plan.coordinates).toEqual(['x.1', 'x.2', 'at.u', 'at.v']);
  expect(rows[0]).toEqual(PLANE.map(([a, b, y]) => [a, b, a, -a, y]));
  await expect(read('ragged')).rejects.toThrow(/row 1101, column "x.2".*2 of 1,?102/);
});

test('encoded images are refused, unless other features are listed', async () => {
  await expect(read('pictures')).rejects.toThrow('"image.bytes" of pictures.parquet holds binary');
  expect((await read('pictures', { features: ['a', 'b'] })).rows).toEqual([PLANE]);
});

test('a scan decodes only the columns that are used', async () => {
  const file = { path: `${FORMATS}/zstd.parquet`, shown: 'f', settings: {}, maybeYield() {} };
  const table = await parquetTable(file);
  const rows = [];
  await table.scan((row) => rows.push(table.cells(row)), undefined, [2, 0]);
  expect(rows).toEqual(PLANE.map(([a, , y]) => [a, '', y]));
});

test('a packed or cut file is refused', async () => {
  await expect(load(gzipSync(fixture('none.parquet')))).rejects.toThrow(
    'Parquet file, inside gzip',
  );
  await expect(load(fixture('none.parquet').subarray(0, -9))).rejects.toThrow('damaged, cut short');
});

test('a changed number is noticed by its sum', async () => {
  const file = fixture('sums.parquet');
  file.writeDoubleLE(3.5, file.indexOf(Buffer.from(Float64Array.of(3.25).buffer)));
  await expect(load(file)).rejects.toThrow('a page fails its checksum');
});

test('a page whose header lacks a size is refused, not decoded without end', async () => {
  const file = fixture('pages-2.parquet');
  file[255] = 0o163;
  file[716] = 0o201;
  await expect(load(file)).rejects.toThrow('impossible sizes');
});

test.each(['none', 'snappy', 'gzip', 'zstd', 'nested', 'types'])(
  'a damaged %s.parquet gives rows or an InputError',
  (name) => damagedCopies(fixture(`${name}.parquet`), 60),
);

test("pandas' months are left out, as dates are", async () =>
  expect((await read('period')).rows).toEqual([PLANE.map(([a, , y]) => [a, y])]));

test("the indices of Spark's sparse vectors are not taken for features", async () => {
  await expect(read('spark')).rejects.toThrow('vector_to_array');
  expect((await read('spark', { features: ['a', 'b'] })).rows).toEqual([PLANE]);
});

test.each(['round-robin', 'sorted'])(
  '32-bit labels are named as they were written: %s',
  async (split) => {
    const { plan } = await loadFrom(
      FORMATS,
      { path: 'doses.parquet', split },
      { cost: logistic, agents: numbered(2), apart: true },
    );
    expect(plan.labels).toEqual({ positive: '0.3', negative: '0.1' });
  },
);
