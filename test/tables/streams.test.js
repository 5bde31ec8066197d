import { appendFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough, Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { leastSquares } from '../../core/objectives/least-squares.ts';
import { logistic } from '../../core/objectives/logistic.ts';
import { mergeSchemas } from '../../formats/shares/merge-schemas.ts';
import { describeTable } from '../../runner/table-model.ts';
import { streamDataSchema } from '../../core/data/table-schema.ts';
import { openStream } from '../../formats/streams/index.ts';
import { folderWith, inRows, lines } from './helpers.js';

async function open(fields, options = {}) {
  const { folder = folderWith(), input, cost = leastSquares, agents = ['0'], index = 0 } = options;
  const data = streamDataSchema.parse({ kind: 'stream', path: '-', intercept: false, ...fields });
  const stream = await openStream({ data, cost, agents }, index, {
    locate: async (path) => join(folder, path),
    stdin: () => input,
    rowLog: join(folder, `${index}.rows`),
    recorded: options.recorded ?? false,
    signal: options.signal ?? new AbortController().signal,
  });
  onTestFinished(stream.close);
  const plan = mergeSchemas([stream.summary], { data, cost, agents: ['0'] });
  const rows = stream.rows(plan);
  async function read(first, count = 1) {
    if (!(await rows.wait(first, count))) return undefined;
    const out = new Float64Array(count * plan.width);
    expect(rows.take(first, count, out, 0)).toBe(true);
    return inRows(out, plan.width);
  }
  async function all() {
    const found = [];
    for (let row; (row = await read(found.length));) found.push(...row);
    return found.join(' ');
  }
  return { ...stream, ...rows, plan, read, all };
}
const piped = (text) => ({ input: new PassThrough().end(text) });
const FILE = { path: 'live.csv' };

test('rows are served as they arrive, and again from the start', async () => {
  const input = new PassThrough();
  input.write('Log of today\ntimestamp,x,y\n0,1,2\n0,3,');
  const stream = await open({}, { input });
  expect(describeTable(stream.plan, [stream.summary], ['0'])).toContain('Target: y');
  expect(stream.take(1, 1, new Float64Array(2), 0)).toBe(false);
  const second = stream.read(1);
  input.end('45\n');
  expect(await second).toEqual([[3, 45]]);
  expect(await stream.all()).toBe('1,2 3,45');
  expect(await stream.wait(1, 2)).toBe(false);
});

test('units are passed over, and a header of numbers is not learnt from for long', async () => {
  const rows = '1,2,8\n2,1,9\n4,4,1\n3,7,2\n5,1,1\n';
  const stream = await open({}, piped(`a,b,y\nm,kg,s\n${rows}`));
  expect(await stream.read(0)).toEqual([[1, 2, 8]]);
  await expect((await open({}, piped(`450,520,610\n${rows}`))).all()).rejects.toThrow(
    /data.header/,
  );
});

test('rows do not depend on how the input is cut', () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.tuple(fc.integer(), fc.integer()), { minLength: 1 }),
      fc.constantFrom(
        ['\ufeffx;é\r\n', ([x, y]) => `${x},0;${y}\r\n`],
        ['', ([x, y]) => `${x} ${y}\n`],
        ['', ([x, y]) => `{"x":${x},"y":${y}}\n`],
        ['', ([x, y]) => `${y} 1:${x}\n`],
      ),
      fc.integer({ min: 1, max: 30 }),
      async (rows, [header, line], size) => {
        const bytes = Buffer.from(header + rows.map(line).join(''));
        const pieces = Array.from({ length: Math.ceil(bytes.length / size) }, (_, i) =>
          bytes.subarray(i * size, (i + 1) * size),
        );
        const stream = await open({ features: [1] }, { input: Readable.from(pieces) });
        expect(await stream.all()).toBe(rows.join(' '));
      },
    ),
    { seed: 5, numRuns: 60 },
  ));

test('a fast writer is held back, and old rows come from the row log', async () => {
  let written = 0;
  function* endless() {
    for (;;) yield lines(Array.from({ length: 100 }, () => [written + 0.5, written++]));
  }
  const folder = folderWith();
  const stream = await open({}, { folder, input: Readable.from(endless()) });
  expect(await stream.read(20_000)).toEqual([[20_000.5, 20_000]]);
  await sleep(20);
  expect(written).toBeLessThan(25_000);
  for (const r of [0, 19_000, 4095, 4096, 20_001])
    expect(await stream.read(r)).toEqual([[r + 0.5, r]]);
  expect(statSync(join(folder, '0.rows')).size).toBeLessThan(20_002 * 16 + 1000);
});

test('one standard input serves one experiment after another', async () => {
  const { input } = piped('x,y\n1,2\n3,4\n5,6\nEOF\np;q\n7;8\n');
  const first = await open({}, { input });
  await first.read(0);
  await first.close();
  for (const [target, rows] of [
    ['y', '3,4 5,6'],
    ['q', '7,8'],
  ]) {
    const next = await open({ target }, { input });
    expect(await next.all()).toBe(rows);
    await next.close();
  }
  await expect(open({}, { input })).rejects.toThrow('standard input ended before its first row');
});

test('agents in one process share standard input by round-robin', async () => {
  const options = { ...piped('1,2\nx,0\n3,4\n5,6\n'), agents: ['a', 'b'] };
  const fields = { split: 'round-robin', missing: 'drop' };
  const [a, b] = [await open(fields, options), await open(fields, { ...options, index: 1 })];
  expect([await a.all(), await b.all(), a.dropped()]).toEqual(['1,2 5,6', '3,4', 1]);
});

test('a growing file ends with EOF, or with silence if that is asked for', async () => {
  const folder = folderWith({ 'live.csv': 'x,y\n1,2\n3,' });
  const rows = (await open(FILE, { folder })).all();
  await sleep(50);
  appendFileSync(join(folder, 'live.csv'), '4\nEOF');
  expect(await rows).toBe('1,2 3,4');
  const idle = await open(
    { ...FILE, idleMs: 30 },
    { folder: folderWith({ 'live.csv': '1,2\n3,4' }) },
  );
  expect(await idle.all()).toBe('1,2 3,4');
});

test('after a crash a torn record is mended and no row is repeated; replay needs no input', async () => {
  const folder = folderWith({ 'live.csv': 'x,y\n1,2\n3,4\n5,6\n7,8\nEOF\n' });
  const rowLog = join(folder, '0.rows');
  const before = await open(FILE, { folder });
  await before.read(2);
  await before.close();
  truncateSync(rowLog, statSync(rowLog).size - 5);
  expect(await (await open(FILE, { folder, recorded: true })).all()).toBe('1,2 3,4');
  expect(await (await open(FILE, { folder })).all()).toBe('1,2 3,4 5,6 7,8');

  writeFileSync(join(folder, 'live.csv'), 'x,y\n9,9\nEOF\n');
  await expect((await open(FILE, { folder })).all()).rejects.toThrow('no longer starts with');
  writeFileSync(rowLog, '{"format":"peergrad-rows","version":2,"width":2}\n');
  await expect(open(FILE, { folder })).rejects.toThrow('this version');
});

test.each(['x,y\n3,4\n', '3,4\n'])('a restarted writer may send %j', async (text) => {
  const folder = folderWith();
  await (await open({}, { folder, ...piped('x,y\n1,2\n') })).all();
  expect(await (await open({}, { folder, ...piped(text) })).all()).toBe('1,2 3,4');
});

test('a wait ends when it is aborted or closed, or the file is cut short', async () => {
  const waiting = async (options) => {
    const folder = folderWith({ 'live.csv': '1,2\n' });
    const stream = await open(FILE, { folder, ...options });
    return { folder, stream, wait: stream.wait(1, 1) };
  };
  const control = new AbortController();
  const aborted = await waiting({ signal: control.signal });
  control.abort(new Error('cancelled'));
  await expect(aborted.wait).rejects.toThrow('cancelled');
  const closed = await waiting();
  await closed.stream.close();
  expect(await closed.wait).toBe(false);
  const cut = await waiting();
  truncateSync(join(cut.folder, 'live.csv'));
  await expect(cut.wait).rejects.toThrow('may only grow');
});

test('an unreadable row stops the stream there, and a counter is not learned from', async () => {
  const stream = await open({}, piped('x,y\n1,2\n,4\n5,6\n'));
  await expect(stream.all()).rejects.toThrow('standard input, line 3, column "x"');
  expect(await stream.read(0)).toEqual([[1, 2]]);
  const counting = lines(Array.from({ length: 30 }, (_, r) => [r, Math.sin(r), 1]));
  await expect((await open({}, piped(counting))).all()).rejects.toThrow('a row counter');
});

test('a stream keeps rows that start with #, and asks about a header of numbers', async () => {
  expect(await (await open({}, piped('id,x,y\n#1,5,6\n# a remark\n#2,7,8\n'))).all()).toBe(
    '5,6 7,8',
  );
  await expect(open({}, piped('0,1,2\n5,6,8\n'))).rejects.toThrow('data.header');
  expect(await (await open({ header: true }, piped('0,1,2\n5,6,8\n'))).all()).toBe('5,6,8');
});

test('labels other than the plain ones need `positive`', async () => {
  const labels = async (text, fields) =>
    (await open(fields, { ...piped(text), cost: logistic })).all();
  expect(await labels('5,0\n6,1\n')).toBe('5,-1 6,1');
  await expect(labels('x,y\n5,M\n6,M.\n', { positive: 'M' })).rejects.toThrow('"M." is nearly "M"');
  await expect(labels('5,1\n6,2\n')).rejects.toThrow('data.positive');
  expect(await labels('x,y\n5,B\n6,M\n', { positive: 'M' })).toBe('5,-1 6,1');
});
