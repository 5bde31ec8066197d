// Asynchronous runs on an orchestrator.
import { cpSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { byClock, countsOf, timed } from '../asynchrony/helpers.js';
import { decibels, farthest } from '../support/experiments.js';
import { FragileCluster } from '../support/fragile.js';
import { cleanUp, eventually, scratch, sleep, written } from '../support/processes.js';

const folder = scratch();
let cluster;
beforeAll(
  async () => (cluster = await FragileCluster.start(4, { nodeArgs: ['--data-dir', folder] })),
);
afterAll(() => cluster.stop().then(cleanUp));

// A test cancels it once it has seen what it waits for.
const lasting = (algorithm) =>
  timed({ seconds: 100, network: { computeMs: 2 }, algorithms: [algorithm] });
const iterationsIn = async (id) =>
  (await cluster.live(id)).agents.map(({ iteration }) => iteration);
const errorIn = async (id) =>
  Math.max(...(await cluster.live(id)).agents.map(({ msd }) => msd ?? Infinity));

async function cancelled(id, more) {
  await cluster.call('POST', `/api/experiments/${id}/cancel`);
  const [run] = (await cluster.result(id)).runs;
  expect(await cluster.replay(id, await more?.())).toMatch(/The replay equals .* bit for bit/);
  return run;
}

test.each([
  ['its checkpoint', 500, () => {}, /from its checkpoint of [\d.]+ s/],
  ['no state', null, () => rmSync(cluster.stateOf('2'), { recursive: true }), /from the start/],
])(
  'a killed node returns alone with %s, and push-pull still reaches w°',
  async (_, neighbourTimeoutMs, damage, origin) => {
    const id = await cluster.submit(lasting(byClock('push-pull', { neighbourTimeoutMs })));
    await cluster.reached(id, 0.05);
    await cluster.killOnceSaved('2');
    damage();
    await eventually(async () => (await cluster.live(id)).agents[2].absent);
    const [before] = await iterationsIn(id);
    await eventually(async () => (await iterationsIn(id))[0] > before + 200);
    await cluster.revive('2');
    await eventually(async () => decibels(await errorIn(id)) < -150);
    const run = await cancelled(id);
    expect(run.events.find(({ kind }) => kind === 'new-life').detail).toMatch(origin);
    expect(run.events.map(({ kind }) => kind)).not.toContain('rollback');
    expect(run.absences.map(({ agent }) => agent)).toContain('2');
    expect(run.bytesSent).toEqual(run.bytesSent.toSorted((a, b) => a - b));
  },
);

test('nobody waits for a straggler or a cut link, and the straggler recovers at once', async () => {
  const id = await cluster.submit(lasting(byClock('ad-psgd', { neighbourTimeoutMs: 300 })));
  const disturb = (body) => cluster.call('POST', `/api/experiments/${id}/disturbances`, body);
  await cluster.reached(id, 0.002);
  await disturb({ action: 'straggle', agent: '0', ms: 600_000 });
  await disturb({ action: 'cut', link: [1, 2] });
  await disturb({ action: 'slow', link: [2, 3], ms: 5000 });
  await sleep(500);
  const before = await iterationsIn(id);
  await eventually(async () =>
    (await iterationsIn(id)).slice(1).every((it, k) => it > before[k + 1] + 500),
  );
  expect((await iterationsIn(id))[0]).toBeLessThanOrEqual(before[0] + 300);
  await disturb({ action: 'heal-all' });
  await eventually(async () => (await iterationsIn(id))[0] > before[0] + 500);
  await eventually(async () => (await cluster.live(id)).links.every(({ state }) => state === 'up'));
  const { events } = await cancelled(id);
  expect(events.map(({ detail }) => detail)).toEqual(
    expect.arrayContaining(['cut 1–2', 'link 1–2 is in use again']),
  );
});

test('on endless streams a silent agent passes on what it hears, then rests, and a cancel keeps the model', async () => {
  const rows = Array.from({ length: 1200 }, (_, i) => `${(i % 3) - 1},${2 * ((i % 3) - 1)}\n`);
  const lengths = [1200, 1, 1, 1200];
  lengths.forEach((count, k) =>
    written(`${k}.csv`, `x,y\n${rows.slice(0, count).join('')}`, folder),
  );
  const data = { kind: 'stream', path: '{agent}.csv', intercept: false, idleMs: 3_600_000 };
  const algorithms = [byClock('diffusion', { stepSize: 0.2 })];
  const id = await cluster.submit(
    timed({ seconds: null, batch: 1, data, algorithms, network: { computeMs: 3 } }),
  );
  await eventually(async () => String(await iterationsIn(id)) === String(lengths));
  const gathered = () => {
    const state = scratch();
    for (const name of cluster.nodes.keys())
      cpSync(join(cluster.stateOf(name), 'streams'), join(state, 'streams'), { recursive: true });
    return ['--state-dir', state, '--data-dir', folder];
  };
  // A node writes to its log before each message.
  const logged = () => {
    const events = join(cluster.stateOf('1'), 'events');
    return readdirSync(events, { recursive: true }).reduce(
      (sum, it) => sum + statSync(join(events, it)).size,
      0,
    );
  };
  await eventually(async () => {
    const before = logged();
    await sleep(2000);
    return logged() === before;
  }, 'the agents to rest');
  const run = await cancelled(id, gathered);
  expect([run.status, countsOf(run)]).toEqual(['cancelled', lengths]);
  expect(farthest(run.finalIterates, [2, 2, 2, 2])).toBeLessThan(1e-6);
});
