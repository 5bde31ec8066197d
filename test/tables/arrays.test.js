import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { softmax } from '../../core/objectives/classifiers.ts';
import { simulate } from '../../dist/index.js';
import { small } from '../support/experiments.js';
import { idx, npy, pictures, times } from '../support/models.js';
import { csvOf, rowsOf } from '../support/tables.js';
import { folderWith, inRows, load, loadFrom, numbered } from './helpers.js';

const { images, labels } = pictures(30);
const scaled = (by) => images.map((image) => image.map((row) => row.map((x) => x * by)));
const read = (x, y, fields, options) =>
  loadFrom(
    folderWith({ x, ...(y && { y }) }),
    { path: 'x', labels: y && 'y', ...fields },
    { cost: softmax, ...options },
  );
const WANTED = [images.map((image, r) => [...image.flat().map((x) => x / 255), 1, labels[r]])];
const Y = idx(labels);

describe('images are scaled to [0, 1], and not standardized', () => {
  test.each([
    ['IDX', idx(images)],
    ['gzipped IDX', gzipSync(idx(images))],
    ['IDX of 16 bits', idx(images, 'i2')],
    ['IDX of floats', idx(images, 'f4')],
    ['.npy', npy(images, '|u1')],
    ['gzipped .npy', gzipSync(npy(images, '|u1'))],
    [
      'flattened bytes',
      npy(
        images.map((it) => it.flat()),
        '|u1',
      ),
    ],
    [
      'one channel',
      npy(
        images.map((it) => [it]),
        '|u1',
      ),
    ],
    ['Fortran order', npy(images, '|u1', { fortran: true })],
    ['64-bit integers', npy(images, '<i8')],
    ['big-endian doubles', npy(images, '>f8')],
    ['16-bit pixels', npy(scaled(257), '<u2')],
    ['floats in [0, 1]', npy(images.map((it) => it.map((row) => row.map((x) => x / 255))))],
  ])('from %s', async (_, x) => expect((await read(x, Y)).rows).toEqual(WANTED));

  test('unless they are normalized already, or standardize asks for it', async () => {
    const { rows, plan } = await read(npy(scaled(-1), '<f4'), Y);
    expect([rows[0][0][0], plan.notes.join()]).toEqual([
      -images[0][0][0] || 0,
      expect.stringMatching(/as they are/),
    ]);
    const column = (await read(idx(images), Y, { standardize: true })).rows[0].map(([x]) => x);
    expect(column.reduce((sum, x) => sum + x * x, 0)).toBeCloseTo(30, 10);
  });
});

const utf32 = (names, size) =>
  Buffer.from(
    Uint32Array.from(names.flatMap((it) => times(size, (i) => it.codePointAt(i) ?? 0))).buffer,
  );
const names = labels.map((c) => ['ash', 'birch', 'élm'][c]);

test.each([
  ['int64', npy(labels, '<i8')],
  [
    'a column of floats',
    npy(
      labels.map((it) => [it]),
      '<f4',
    ),
  ],
  ['one-hot rows', npy(labels.map((c) => times(3, (i) => Number(i === c))))],
  [
    'one-hot rows in Fortran order',
    npy(
      labels.map((c) => times(3, (i) => Number(i === c))),
      '|b1',
      { fortran: true },
    ),
  ],
  ['strings', npy(names, '<U5', { body: utf32(names, 5) })],
  ['pandas with its index', `,0\n${labels.map((it, r) => `${r},${names[r]}`).join('\n')}\n`],
  [
    'text under a title, with empty lines',
    `Trees, 2020\n\nkind;\n${names.map((it) => `${it};`).join('\n')}\n\n`,
  ],
  ['double-spaced text', labels.join('\n\n')],
  ['savetxt', labels.map((it) => it.toExponential(18)).join('\n')],
  ['text under a header', `\ufeffkind\r\n${names.map((it) => `"${it}"`).join('\r\n')}\r\n\r\n`],
])('labels may be %s', async (_, y) => expect((await read(idx(images), y)).rows).toEqual(WANTED));

test("pandas' header 0 is passed over when it is named, and a missing label is dropped with its own row", async () => {
  expect((await read(idx(images), [0, ...labels].join('\n'), { header: true })).rows).toEqual(
    WANTED,
  );
  const { rows } = await read(idx(images), ['label', ...labels.with(4, '')].join('\n'), {
    missing: 'drop',
  });
  expect(rows).toEqual([WANTED[0].toSpliced(4, 1)]);
});

test.each([
  ['resized', (x) => (x * 1.02) / 255 - 0.001, 1],
  ['resized from bytes', (x) => x * 1.02 - 0.5, 255],
  ['counted up to 16', (x) => Math.round((x * 16) / 255), 16],
])('pixels that were %s find their white', async (_, change, white) => {
  const { plan } = await read(
    npy(
      images.map((it) => it.map((row) => row.map(change))),
      '<f4',
    ),
    Y,
  );
  expect(plan.features[0].scale).toBe(white);
});

test('agents whose images are on two scales are refused', async () => {
  const folder = folderWith({ x0: idx(images), x1: npy(scaled(1 / 255)), y: Y });
  const loading = loadFrom(
    folder,
    { path: 'x{agent}', labels: 'y' },
    { cost: softmax, agents: numbered(2) },
  );
  await expect(loading).rejects.toThrow(
    /pixels of x0 run from 0 to 255, and those of x1 from 0 to 1/,
  );
});

test('bytes can be declared a table, and 32-bit floats match the numbers that were written', async () => {
  const flat = images.map((it) => it.flat());
  expect((await read(npy(flat, '|u1'), Y, { images: false })).rows).toEqual(
    (await read(npy(flat, '<i8'), Y)).rows,
  );
  const [x, y] = [
    npy(flat.with(0, flat[0].with(1, -999.9)), '<f4'),
    npy(
      labels.map((it) => it / 10),
      '<f4',
    ),
  ];
  const { plan, rows } = await read(x, y, { missingValues: [-999.9], missing: 'drop' });
  expect([plan.classes, rows[0].length]).toEqual([['0', '0.1', '0.2'], 29]);
});

test('half floats are read exactly', async () => {
  const body = Buffer.from(Uint16Array.of(0x3c00, 0xc100, 0x0001, 0x7bff).buffer);
  const { rows } = await read(
    npy(
      [
        [0, 0],
        [0, 0],
      ],
      '<f2',
      { body },
    ),
    undefined,
    { standardize: false, intercept: false },
    { cost: undefined },
  );
  expect(rows).toEqual([
    [
      [1, -2.5],
      [2 ** -24, 65504],
    ],
  ]);
});

test("a node holds only its share, in the file's own type", async () => {
  const options = { agents: numbered(3), apart: true };
  const { parts, plan } = await read(idx(images), Y, { holdout: 0.2 }, options);
  for (const [k, { training, holdout }] of parts.entries()) {
    expect([training.cells.constructor, training.cells.buffer.byteLength]).toEqual([
      Uint8Array,
      10 * 12,
    ]);
    expect(holdout.cells).toBe(training.cells);
    const all = [training, holdout].flatMap((it) => inRows(it, plan.width));
    expect(all.sort()).toEqual(WANTED[0].filter((_, r) => r % 3 === k).sort());
  }
});

describe('an array of numbers is the table that a CSV file would be', () => {
  const table = rowsOf(23);
  const options = { cost: undefined, agents: numbered(3), apart: true };
  const [x, y] = [table.map((row) => row.slice(0, 2)), table.map((row) => row[2])];

  test.each([{}, { split: 'sorted', holdout: 0.2 }, { split: 'contiguous', features: [2] }])(
    'with %j',
    async (fields) => {
      const { rows } = await load(csvOf(table), fields, options);
      expect((await read(npy(table), undefined, fields, options)).rows).toEqual(rows);
      expect((await read(npy(x, '<f8', { fortran: true }), npy(y), fields, options)).rows).toEqual(
        rows,
      );
    },
  );

  test('with its missing cells refused or dropped', async () => {
    const gaps = table.with(4, [1, NaN, 2]).with(9, [1, 2, -999]);
    const fields = { missingValues: [-999] };
    await expect(read(npy(gaps), undefined, fields, options)).rejects.toThrow(
      /x, row 5, column "column 2": "NaN" is missing.* 2 of 23 rows/,
    );
    const { rows } = await read(npy(gaps), undefined, { ...fields, missing: 'drop' }, options);
    expect(rows).toEqual(
      (await load(csvOf(table.filter((_, r) => r !== 4 && r !== 9)), {}, options)).rows,
    );
  });
});

const X = idx(images);
const announcing = (shape, descr = '|u1') => npy([], descr, { shape, body: Buffer.alloc(0) });

test.each([
  [X, undefined, {}, /data.labels: is missing. x has the shape \(30, 3, 4\)/],
  [
    npy(
      images.map((it) => it.flat()),
      '|u1',
    ),
    undefined,
    {},
    /data.labels: is missing.* or set data.target/,
  ],
  [Y, X, {}, /data.labels: y has the shape \(30, 3, 4\)/],
  [X, idx(labels.slice(1)), {}, /y has 29 targets, and x has 30 rows/],
  [X, npy(labels.map(() => [0.5, 0.5])), {}, /a single 1 among zeros/],
  [X, labels.map((it) => `${it},${it}`).join('\n'), {}, /one target on each line/],
  [
    X,
    labels.map((c) => times(3, (i) => Number(i === c)).join(' ')).join('\n'),
    {},
    /one target on each line/,
  ],
  [X, ['label', ...labels.with(4, '')].join('\n'), {}, /row 5, column "label": "" in y is missing/],
  [X, ['kind', ...labels.with(4, '""')].join('\n'), {}, /row 5, column "label"/],
  [X, ['label', ...names.slice(1)].join('\n'), {}, /y has 29 targets/],
  [X, [0, ...labels].join('\n'), {}, /header that pandas writes, set data.header: true/],
  [X, labels.with(3, '#DIV/0!').join('\n'), {}, /an error and no class/],
  [npy(labels.map((_, r) => [r, Math.sin(r)])), Y, {}, /"column 1" may be a row counter/],
  [X, npy(labels.with(2, NaN)), {}, /row 3, column "label"/],
  [X.subarray(0, -1), Y, {}, /x is cut short/],
  [X.subarray(0, 6), Y, {}, /x is cut short/],
  [gzipSync(X).subarray(0, -20), Y, {}, /gzip data is damaged/],
  [Buffer.concat([X, X]), Y, {}, /more than its header announces/],
  [npy(images).subarray(0, 30), Y, {}, /header is damaged/],
  [announcing([30], '|O'), Y, {}, /Python objects/],
  [announcing([30], '<c16'), Y, {}, /the type "<c16"/],
  [announcing([0, 4]), Y, {}, /has no rows/],
  [announcing([1e6, 100, 100]), Y, {}, /larger than the limit/],
  [announcing([30, 1000, 1000]), Y, {}, /wider than the limit/],
  [announcing([1e9, 1]), Y, {}, /longer than the limit/],
  ['a,b\n1,2\n', Y, {}, /data.labels: is for an IDX or .npy array/],
  [X, Y, { delimiter: ',' }, /data.delimiter: is for a text file/],
  [X, Y, { target: 1 }, /give labels or target/],
  [X, Y, { features: [13] }, /has 12 columns and no names/],
  [X, Y, { test: 'x' }, /data.test.labels: is missing/],
])('bad input %# is refused', (x, y, fields, reason) =>
  expect(read(x, y, fields)).rejects.toThrow(reason),
);

describe('a test file', () => {
  const other = pictures(20, 2);
  const score = async (tx, ty = idx(other.labels)) => {
    const data = { kind: 'file', path: 'x', labels: 'y', test: { path: 'tx', labels: 'ty' } };
    const experiment = small({
      cost: { kind: 'softmax' },
      data,
      algorithms: [{ name: 'diffusion', stepSize: 0.5 }],
    });
    return (await simulate(experiment, { folder: folderWith({ x: X, y: Y, tx, ty }) })).runs[0]
      .model.holdout;
  };

  test('is scored in either format', async () => {
    expect(await score(idx(other.images))).toEqual({ rows: 20, accuracy: 1 });
    expect(await score(npy(other.images, '<f4'), npy(other.labels, '<i8'))).toEqual({
      rows: 20,
      accuracy: 1,
    });
  });

  test.each([
    [
      idx(other.images.map((it) => it.slice(1))),
      undefined,
      /tx has images of 2 × 4, and x has images of 3 × 4/,
    ],
    [
      npy(other.images.map((it) => it.map((row) => row.map((x) => x / 255)))),
      undefined,
      /Save both on one scale/,
    ],
    [idx(other.images.map((it) => it.map((row) => row.map(Math.sign)))), undefined, /on one scale/],
    [idx(other.images), idx(other.labels.with(0, 7)), /has the label "7"/],
  ])('that differs is refused, %#', (tx, ty, reason) =>
    expect(score(tx, ty)).rejects.toThrow(reason),
  );
});
