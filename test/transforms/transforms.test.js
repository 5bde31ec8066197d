import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { simulate } from '../../dist/index.js';
import { reportFiles } from '../../dist/report/index.js';
import { summaryText } from '../../dist/report/summary.js';
import { bitsOf, byLabel, decibels, farthest, small } from '../support/experiments.js';
import { cleanUp, root, written } from '../support/processes.js';
import { csvOf, rowsOf } from '../support/tables.js';

afterAll(cleanUp);

const data = { kind: 'file', path: written('rows.csv', csvOf(rowsOf(60))) };
const wide = (dimension) => ({ kind: 'linear-model', dimension });
const using = (name, options, stepSize = 0.02) => ({
  algorithms: [{ name, stepSize, ...options }],
});
const runOf = async (fields, options) => (await simulate(small(fields), options)).runs[0];
const example = (name) => join(root, 'examples', name);

test('compressed.yaml holds to 1e-6', async () => {
  const file = join(root, 'test/reference/compressed');
  const { runs } = await simulate(`${file}.yaml`);
  const wanted = JSON.parse(readFileSync(`${file}.expected.json`, 'utf8')).runs;
  expect(runs.map(({ label }) => label)).toEqual(Object.keys(wanted));
  for (const { label, finalIterates } of runs)
    expect(farthest(finalIterates, wanted[label].finalIterates), label).toBeLessThan(1e-6);
});

test('options that are off change no bit, and keep the prediction', async () => {
  const off = { compress: null, localSteps: 1, momentum: 0, estimator: null };
  const [plain, run] = [await runOf(using('extra')), await runOf(using('extra', off))];
  expect(run).toEqual(plain);
  for (const on of [{ compress: { kind: 'float32' } }, { localSteps: 2 }, { momentum: 0.5 }])
    expect((await runOf(using('diffusion', on))).noPrediction).toMatch(/exact recursion needs/);
});

test("a message's bytes are its bits, rounded up, and its header", async () => {
  const options = { compress: { kind: 'top-k', k: 3 } };
  const run = await runOf({ ...using('diging', options), data: wide(100), trials: 5 });
  // Two fields of 3 × (32 + 7) bits.
  expect([run.bytes, run.wireBytes]).toEqual([800 * (41 + 30), 800 * (42 + 147)]);
  const network = { bandwidthMbps: 0.008 };
  expect(
    (await runOf({ ...using('diging', options), data: wide(100), network })).seconds,
  ).toBeCloseTo(7.1, 9);
});

describe('the default consensusStep', () => {
  // Its smallest eigenvalue is −0.74, and one coordinate stands far out.
  const hard = (dimension) => ({
    ...{
      topology: { kind: 'ring', agents: 8 },
      weights: 'best-constant',
      batch: 'full',
      iterations: 1500,
    },
    data: {
      kind: 'linear-model',
      models: [0, 1, 2, 3, 4, 5, 6, 7].map((k) =>
        Array.from({ length: dimension }, (_, i) => Math.sin(7 * k + 3 * i) / (i > 0 ? 100 : 1)),
      ),
    },
  });

  test.each([
    ...['top-k', 'random-k'].flatMap((kind) =>
      [0.1, 0.5, 0.9].map((fraction) => ({ kind, fraction })),
    ),
    ...['quantize', 'qsgd'].flatMap((kind) => [2, 3, 5].map((bits) => ({ kind, bits }))),
    { kind: 'sign' },
  ])('is stable for %j', async (compress) => {
    const { msd } = await runOf({ ...hard(40), ...using('diging', { compress }, 0.01) });
    expect(decibels(msd.at(-1) / Math.max(...msd))).toBeLessThan(-30);
  });

  test('is in the summary, and one that is given is kept', async () => {
    const algorithms = [undefined, 0.3].map((consensusStep, label) => ({
      ...{ name: 'dgd', label, stepSize: 0.01 },
      compress: { kind: 'random-k', k: 1, consensusStep },
    }));
    const result = await simulate(small({ algorithms, data: wide(10) }));
    expect(result.runs.map(({ consensusStep }) => consensusStep)).toEqual([0.05, 0.3]);
    expect(summaryText(result)).toMatch(
      /consensus[^]*completed +0.05 [^]*0: Its consensusStep is a cautious/,
    );
  });
});

test.each([
  { kind: 'sign' },
  ...['top-k', 'random-k'].map((kind) => ({ kind, k: 3 })),
  ...['quantize', 'qsgd'].flatMap((kind) => [2, 4].map((bits) => ({ kind, bits }))),
])('by default averaging is stable on a directed ring too, under %j', async (compress) => {
  for (const [agents, dimension] of [
    [16, 10],
    [8, 20],
  ]) {
    const { msd } = await runOf({
      ...{ topology: { kind: 'ring', agents, directed: true }, data: wide(dimension) },
      ...{ start: 'local', iterations: 4000, ...using('diffusion', { compress }, 0) },
    });
    expect(decibels(msd.at(-1) / msd[0])).toBeLessThan(-10);
  }
});

test.each([undefined, true])(
  'CHOCO-Gossip keeps the mean and reaches it, on a ring with directed: %s',
  async (directed) => {
    const { msd, centroidError } = await runOf({
      ...{
        topology: { kind: 'ring', agents: 5, directed },
        start: 'local',
        iterations: 2000,
        data: wide(8),
      },
      ...using('diffusion', { compress: { kind: 'qsgd', bits: 2 } }, 0),
    });
    expect(Math.max(...centroidError)).toBeLessThan(1e-25);
    expect(decibels(msd.at(-1))).toBeLessThan(-150);
  },
);

test('trials draw their own coordinates, on any thread', async () => {
  const options = {
    compress: { kind: 'random-k', k: 1 },
    localSteps: 2,
    momentum: 0.3,
    estimator: 'saga',
  };
  const experiment = small({ ...using('next', options), data, trials: 5, batch: 2 });
  const result = await simulate(experiment);
  expect(bitsOf(await simulate(experiment, { threads: 2 }))).toEqual(bitsOf(result));
  expect((await runOf({ ...experiment, trials: 1 })).finalIterates).toEqual(
    result.runs[0].finalIterates,
  );
  const { bands } = await runOf({
    ...using('dgd', { compress: options.compress }),
    batch: 'full',
    trials: 5,
  });
  expect(bands.msd.high[20]).toBeGreaterThan(1.0001 * bands.msd.low[20]);
});

describe('localSteps', () => {
  const [evens, odds] = [0, 1].map((k) => [k, k + 2].map((l) => [l, (l + 1) % 4]));

  test.each(['diffusion', 'next', 'push-diging'])(
    'moves a schedule on once for each iteration with links, under %s',
    async (name) => {
      const local = await runOf({
        ...using(name, { localSteps: 3 }),
        schedule: { kind: 'sequence', edges: [evens, odds] },
      });
      const spelt = await runOf({
        ...using(name),
        schedule: { kind: 'sequence', edges: [[], [], evens, [], [], odds] },
      });
      for (const key of ['finalIterates', 'bytesSent', 'links'])
        expect(local[key], key).toEqual(spelt[key]);
    },
  );

  test('waits only where there are links, and counts staleness in those iterations', async () => {
    const network = { delay: { kind: 'constant', ms: 10 } };
    expect((await runOf({ ...using('dgd', { localSteps: 4 }), network })).seconds).toBeCloseTo(
      0.25,
      9,
    );
    const late = { linkDelay: { kind: 'constant', rounds: 2 }, localSteps: 4 };
    expect((await runOf(using('dgd', late))).staleness).toMatchObject({
      max: 2,
      mean: (23 * 2 + 1) / 25,
    });
  });

  test('says that the agents never exchanged only if the run is too short for that', async () => {
    const notesOf = async (localSteps) => (await runOf(using('dgd', { localSteps }))).notes.join();
    expect(await notesOf(101)).toMatch(/never exchanged/);
    expect(await notesOf(100)).not.toMatch(/never exchanged/);
    const controller = new AbortController();
    const onProgress = ({ progress }) => progress > 0 && controller.abort();
    const stopped = await runOf(
      { ...using('dgd', { localSteps: 1e7 }), iterations: 2e7 },
      { onProgress, signal: controller.signal },
    );
    expect(stopped).toMatchObject({ status: 'cancelled', notes: [] });
  });

  test('loses no mass under drops', async () => {
    const fields = { schedule: { kind: 'drops', rate: 0.3 }, batch: 'full', iterations: 3000 };
    const { msd } = await runOf({ ...fields, ...using('push-pull', { localSteps: 3 }) });
    expect(decibels(msd.at(-1))).toBeLessThan(-150);
  });
});

test("momentum follows the heavy ball's recursion, and rests while its agent sleeps", async () => {
  const fields = {
    data: { kind: 'linear-model', models: [[1]] },
    topology: { kind: 'path', agents: 1 },
    batch: 'full',
  };
  const ball = (more) =>
    runOf({ ...fields, ...using('non-cooperative', { momentum: 0.9 }, 0.1), ...more });
  const errors = [-1, -0.9];
  while (errors.length <= 100) errors.push(1.8 * errors.at(-1) - 0.9 * errors.at(-2));
  const squares = errors.map((e) => e * e);
  expect(farthest((await ball()).msd, squares)).toBeLessThan(1e-13);
  const drowsy = [...new Set((await ball({ schedule: { kind: 'random-agents', p: 0.5 } })).msd)];
  expect(farthest(drowsy, squares.slice(0, drowsy.length))).toBeLessThan(1e-13);
});

describe('saga', () => {
  test.each(['extra', 'diging'])(
    'takes %s to w° on single rows, where it otherwise levels off',
    async (name) => {
      const fields = { data, cost: { kind: 'least-squares', l2: 0.1 }, iterations: 2500 };
      const levelOf = async (options) =>
        decibels((await runOf({ ...fields, ...using(name, options) })).msd.at(-1));
      expect(await levelOf({})).toBeGreaterThan(-35);
      expect(await levelOf({ estimator: 'saga' })).toBeLessThan(-200);
    },
  );

  // A batch of 4 from 3 rows in order has one row twice.
  test.each([1, 4])('follows its definition with batches of %i', async (batch) => {
    const rows = [1, -2, 0.5].map((h, j) => [h, j + 1]);
    const path = written('three.csv', csvOf(rows, 'h,y'));
    const { finalIterates } = await runOf({
      ...{
        topology: { kind: 'path', agents: 1 },
        batch,
        iterations: 7,
        cost: { kind: 'least-squares', l2: 0.3 },
      },
      data: { kind: 'file', path, order: 'file', standardize: false, intercept: false },
      ...using('non-cooperative', { estimator: 'saga' }, 0.1),
    });
    let [w, table] = [0, [0, 0, 0]];
    for (let i = 0; i < 7; i++) {
      const drawn = Array.from({ length: batch }, (_, b) => (i * batch + b) % 3);
      const fresh = rows.map(([h, y]) => (h * w - y) * h);
      const change = drawn.reduce((sum, j) => sum + fresh[j] - table[j], 0) / batch;
      w -= 0.1 * (change + (table[0] + table[1] + table[2]) / 3 + 0.3 * w);
      table = table.map((old, j) => (drawn.includes(j) ? fresh[j] : old));
    }
    expect(finalIterates[0][0]).toBeCloseTo(w, 14);
  });

  test('serves a cost that is not linear, and agents that sleep', async () => {
    const lines = rowsOf(40).map(([a, b, c]) => [a, b, Math.cos(c), Math.sin(c)]);
    const path = written('bearings.csv', csvOf(lines, 'cx,cy,sx,sy'));
    const { msd } = await runOf({
      ...{ cost: { kind: 'bearing' }, data: { kind: 'file', path }, iterations: 2500, trials: 2 },
      schedule: { kind: 'random-agents', p: 0.8 },
      ...using('aug-dgm', { estimator: 'saga' }, 0.04),
    });
    expect(decibels(msd.at(-1))).toBeLessThan(-150);
  });
});

describe('a plugin', () => {
  const plugin = (part) => ({ plugins: [written('mine.js', `export default ${part};`)] });
  const algorithm = (body, more = '') =>
    plugin(`{ algorithms: [{ name: 'mine', description: '', exchanges: 1, network: 'balanced', ${more}
      init: () => ({}), *iterate(agent, _, values) { ${body} } }] }`);

  test("'s algorithm takes all transforms unchanged", async () => {
    const options = { compress: { kind: 'sign' }, localSteps: 2, momentum: 0.5, estimator: 'saga' };
    const mine = algorithm(`const g = agent.gradient();
      const received = yield [agent.w];
      agent.w.fill(NaN);
      received.mix(agent.w);
      agent.w.forEach((x, i) => (agent.w[i] = x + -agent.stepSize * g[i]));`);
    const own = await runOf({ data, ...using('mine', options) }, mine);
    const builtIn = await runOf({ data, ...using('dgd', options) });
    expect([own.finalIterates, own.bytes]).toEqual([builtIn.finalIterates, builtIn.bytes]);
  });

  test("'s algorithm may take a gradient for each of several batches", async () => {
    const twice = algorithm(
      'agent.descend(); agent.nextBatch(); agent.descend(); yield [agent.w];',
    );
    const own = await runOf({ iterations: 10, ...using('mine', { momentum: 0.5 }) }, twice);
    const alone = await runOf({ iterations: 20, ...using('non-cooperative', { momentum: 0.5 }) });
    expect(own.finalIterates).toEqual(alone.finalIterates);
  });

  test("'s own parameter called momentum is refused, with what to do", async () => {
    const parameters = "parameters: { momentum: { type: 'number', description: '' } },";
    const mine = algorithm('agent.descend(); (yield [agent.w]).mix(agent.w);', parameters);
    await expect(runOf(using('mine', { momentum: 3 }), mine)).rejects.toThrow(
      /parameter momentum of mine has the name of an option .* Rename it/,
    );
  });

  test.each([
    [
      '(yield [agent.w]).from(0);',
      { compress: { kind: 'sign' } },
      /only mixes.*received.from \(mine.js/,
    ],
    [
      'yield [agent.neighbours.map(() => agent.w)];',
      { compress: { kind: 'sign' } },
      /one vector for all/,
    ],
    ['agent.gradient(); agent.descend();', { momentum: 0.9 }, /one gradient for each batch/],
    ['(yield [agent.w]).from(0);', { localSteps: 2 }, /Ask received.has/],
    ['for (;;) yield [agent.w];', { localSteps: 2 }, /declares exchanges: 1, but yielded 2/],
  ])(' that does %s under %j fails in its first iteration', async (body, options, reason) => {
    const run = await runOf(using('mine', options), algorithm(body));
    expect([run.reason, run.reason]).toEqual([
      expect.stringMatching(reason),
      expect.stringMatching(/iteration 0/),
    ]);
  });

  test("'s compressor saves bytes, and is named in the result", async () => {
    const result = await simulate(example('plugins/exponent.yaml'), {
      plugins: [example('plugins/exponent.js')],
    });
    const { doubles, exponent } = byLabel(result);
    expect(doubles.reached.bytes / exponent.reached.bytes).toBeGreaterThan(9);
    expect(Object.keys(result.plugins)).toEqual(['compressor exponent']);
  });

  test("'s compressor that writes more than it declares fails with its line", async () => {
    const greedy =
      plugin(`{ compressors: [{ name: 'greedy', description: '', bits: () => 8, contraction: () => 1,
      encode: (v, out) => out.writeFloat32(v[0]), decode() {} }] }`);
    const { reason } = await runOf(using('dgd', { compress: { kind: 'greedy' } }), greedy);
    expect(reason).toMatch(/more bits than it declares \(mine.js, line 2\)/);
  });
});

test("the example's first figure is the error against bytes, with a table of bytes to the target", async () => {
  const result = await simulate(example('compression.yaml'));
  const [doubles, ...others] = result.runs.map(({ reached }) => reached.bytes);
  expect(others.every((bytes) => bytes < doubles / 1.9)).toBe(true);
  expect(doubles / Math.min(...others)).toBeGreaterThan(20);
  const page = reportFiles(result)['report.html'];
  expect(/<small>([\w-]+)\.svg/.exec(page)[1]).toBe('msd-bytes');
  expect(page).toContain('To the first sample with msd');
});
