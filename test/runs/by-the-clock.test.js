// The command, on both engines.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deflateSync, inflateSync } from 'node:zlib';
import { afterAll, describe, expect, test } from 'vitest';
import { simulate } from '../../dist/index.js';
import { byClock, countsOf, recorded, replayed, timed } from '../asynchrony/helpers.js';
import { byLabel, decibels, farthest } from '../support/experiments.js';
import { cleanUp, eventually, peergrad, scratch, start, written } from '../support/processes.js';

afterAll(cleanUp);

const jsonIn = (folder, name) => JSON.parse(readFileSync(join(folder, `${name}.json`), 'utf8'));
const expectToReplay = async (folder) => {
  const { stdout, stderr } = await replayed(folder);
  expect(stdout, stderr).toMatch(/The replay equals .* bit for bit/);
};
const ENGINES = [
  ['the simulator', ['--simulate']],
  ['real nodes', []],
];

test.each(ENGINES)(
  'on %s, every kind of run ends within its seconds and replays',
  async (_, args) => {
    const inRounds = (label, more) => ({ name: 'diffusion', label, stepSize: 0.05, ...more });
    const algorithms = [
      inRounds('lock-step'),
      inRounds('stale', { maxStaleness: 50 }),
      inRounds('timeout', { neighbourTimeoutMs: 2000 }),
      { name: 'centralized', stepSize: 0.05 },
      byClock('push-pull'),
      byClock('ad-psgd'),
    ];
    const experiment = timed({
      seconds: 1.5,
      batch: 2,
      trials: 2,
      evaluate: { points: 6 },
      algorithms,
    });
    const folder = await recorded(experiment, args);
    const result = jsonIn(folder, 'result');
    for (const { seconds, asynchronous, curves, iterations, label } of result.runs) {
      expect(seconds, label)[asynchronous ? 'toBe' : 'toBeLessThanOrEqual'](1.5);
      expect(curves.loss.iterations.at(-1), label).toBe(iterations.at(-1));
    }
    await expectToReplay(folder);
    const own = byLabel(result)['lock-step'];
    const counted = {
      seconds: null,
      iterations: own.iterations.at(-1),
      algorithms: [algorithms[0]],
    };
    const [again] = (await simulate({ ...experiment, ...counted })).runs;
    expect([own.finalIterates, own.msd.at(-1)]).toEqual([again.finalIterates, again.msd.at(-1)]);
    expect(own.predictedMsd.at(-1)).toBeCloseTo(again.predictedMsd.at(-1), 10);
  },
);

test('on real nodes with a straggler, push-pull reaches w°', async () => {
  const network = { computeMs: { default: 2, agents: { 0: 10 } } };
  const algorithms = [byClock('push-pull', { stepSize: 0.1 })];
  const folder = await recorded(timed({ seconds: 8, network, algorithms }), []);
  const [run] = jsonIn(folder, 'result').runs;
  expect(decibels(run.msd.at(-1))).toBeLessThan(-120);
  expect(countsOf(run)[2]).toBeGreaterThan(countsOf(run)[0]);
  await expectToReplay(folder);
});

test('a stale run on real nodes has its agents as they stood, and replays with them', async () => {
  const algorithms = [{ name: 'diffusion', stepSize: 0.05, maxStaleness: 30 }];
  const folder = await recorded(
    timed({ seconds: null, iterations: 60, algorithms, evaluate: { points: 6 } }),
    [],
  );
  const [{ msd, curves, standing }] = jsonIn(folder, 'result').runs;
  expect(standing.msd).not.toEqual(msd);
  expect(standing.curves.loss.mean).not.toEqual(curves.loss.mean);
  expect([standing.msd.at(-1), standing.curves.loss.iterations]).toEqual([
    msd.at(-1),
    curves.loss.iterations,
  ]);
  await expectToReplay(folder);
});

describe.each(ENGINES)('streams on %s', (_, args) => {
  test('end an asynchronous run, and an agent with few rows holds nobody back', async () => {
    const folder = scratch();
    const rows = (count) =>
      Array.from({ length: count }, (_, i) => `${(i % 3) - 1},${2 * ((i % 3) - 1)}\n`);
    const lengths = [3, 900, 900, 900];
    lengths.forEach((count, k) => written(`${k}.csv`, `x,y\n${rows(count).join('')}`, folder));
    const data = { kind: 'stream', path: '{agent}.csv', intercept: false, idleMs: 500 };
    const algorithms = ['diffusion', 'push-pull', 'ad-psgd'].map((it) =>
      byClock(it, { stepSize: 0.2 }),
    );
    const experiment = timed({
      seconds: null,
      batch: 1,
      data,
      algorithms,
      network: { computeMs: 3 },
    });
    const out = await recorded(experiment, args, folder);
    for (const run of jsonIn(out, 'result').runs) {
      expect([run.status, countsOf(run)], run.label).toEqual(['completed', lengths]);
      expect(run.events.map(({ kind }) => kind)).toEqual(['input-ended']);
      expect(farthest(run.finalIterates, [2, 2, 2, 2]), run.label).toBeLessThan(1e-3);
    }
    await expectToReplay(out);
  });
});

test.each([
  ['is cut short', (bytes) => deflateSync(inflateSync(bytes).subarray(0, 300))],
  ['has other events', (bytes) => deflateSync(inflateSync(bytes).reverse())],
  ['is not deflated', (bytes) => bytes.subarray(5)],
])('a log that %s is refused', async (_, damage) => {
  const folder = await recorded(timed({ seconds: 0.2, algorithms: [byClock('diffusion')] }));
  const record = jsonIn(folder, 'replay');
  const [own] = record.runs[0].events[1];
  record.runs[0].events[1] = [damage(Buffer.from(own, 'base64')).toString('base64')];
  writeFileSync(join(folder, 'replay.json'), JSON.stringify(record));
  const { status, stdout, stderr } = await replayed(folder);
  expect(status).not.toBe(0);
  expect(stdout + stderr).toMatch(/the record of agent \d's events is damaged/);
});

test.each([{}, { maxStaleness: 3 }])(
  'a run %j that its seconds end while its stream is silent replays',
  async (options) => {
    const folder = scratch();
    written('rows.csv', `x,y\n${'1,2\n'.repeat(8)}`, folder);
    const algorithms = [{ name: 'diffusion', stepSize: 0.1, ...options }];
    const out = await recorded(
      timed({ seconds: 3, batch: 1, data: { kind: 'stream', path: 'rows.csv' }, algorithms }),
      [],
      folder,
    );
    expect(jsonIn(out, 'result').runs[0].iterations).toEqual([0, 1, 2]);
    await expectToReplay(out);
  },
);

test.each([1, 2])(
  'a simulation on %i threads that is interrupted replays as far as it got',
  async (threads) => {
    const experiment = timed({ seconds: 3000, trials: 2, algorithms: [byClock('diffusion')] });
    const out = scratch();
    const running = start([
      'run',
      written('e.json', experiment),
      '--simulate',
      '--threads',
      threads,
      '--out',
      out,
    ]);
    await eventually(() => / [1-9]\d*% running/.test(running.stderr));
    await running.stop('SIGINT');
    expect(jsonIn(out, 'result').runs[0].status).toBe('cancelled');
    await expectToReplay(out);
  },
);

test.each(ENGINES)('on %s, a run in which a plugin fails replays up to there', async (_, args) => {
  const plugin = written(
    'own.js',
    `export default { algorithms: [{ name: 'own', description: '', exchanges: 1, init: () => ({}),
      *iterate(a) { if (a.iteration === 600) throw new Error('mine'); a.descend(); (yield [a.w]).mix(a.w); } }] };`,
  );
  const [file, out] = [
    written('e.json', timed({ seconds: 20, algorithms: [byClock('own')] })),
    scratch(),
  ];
  await peergrad(['run', file, '--plugin', plugin, '--out', out, ...args]);
  expect(jsonIn(out, 'result').runs[0].reason).toMatch(/iteration 600: mine/);
  const { stdout, stderr } = await replayed(out, ['--plugin', plugin]);
  expect(stdout, stderr).toMatch(/The replay equals .* bit for bit/);
});
