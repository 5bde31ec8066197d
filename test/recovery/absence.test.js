// neighbourTimeoutMs on real nodes.
import { rmSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { run, simulate } from '../../dist/index.js';
import { decibels, small } from '../support/experiments.js';
import { FragileCluster } from '../support/fragile.js';
import { cleanUp, eventually, sleep, written } from '../support/processes.js';
import { csvOf, rowsOf } from '../support/tables.js';

let cluster;
beforeAll(async () => (cluster = await FragileCluster.start(4)));
afterAll(() => cluster.stop().then(cleanUp));

const tolerant = (name, fields, neighbourTimeoutMs = 500) =>
  small({
    ...{ iterations: 1500, batch: 'full', trials: 2, network: { computeMs: 4 } },
    algorithms: [{ name, stepSize: 0.05, neighbourTimeoutMs }],
    ...fields,
  });
const kindsOf = ({ events }) => events.map(({ kind }) => kind);

test.each([
  ['its checkpoint', () => {}, /from its checkpoint of iteration [1-9]/],
  ['no state', () => rmSync(cluster.stateOf('2'), { recursive: true }), /from the start/],
])(
  'the others learn on without a killed node, and with %s it joins in',
  async (_, damage, origin) => {
    const id = await cluster.submit(tolerant('push-pull', { iterations: 2000 }));
    await cluster.reached(id, 0.15);
    await cluster.killOnceSaved('2');
    damage();
    await cluster.reached(id, 0.35);
    expect((await cluster.get(`/api/experiments/${id}`)).detail).toBe('going on without agent 2');
    expect((await cluster.live(id)).agents.map(({ absent }) => absent)).toEqual([
      false,
      false,
      true,
      false,
    ]);
    await cluster.revive('2');
    const [run] = (await cluster.result(id)).runs;
    expect(run.absences.map(({ agent }) => agent)).toEqual(['2']);
    expect(new Set(run.curves.agentsPresent.mean)).toEqual(new Set([4, 3]));
    expect(run.events.find(({ kind }) => kind === 'new-life').detail).toMatch(origin);
    expect(kindsOf(run)).not.toContain('rollback');
    expect(decibels(run.msd.at(-1))).toBeLessThan(-150);
    expect(await cluster.replay(id)).toMatch(/The replay equals .* bit for bit/);
  },
);

test('a node that hangs is given up without a chain of timeouts, and keeps its life', async () => {
  const id = await cluster.submit(tolerant('diffusion', { batch: 1 }));
  await cluster.reached(id, 0.1);
  const { child } = cluster.nodes.get('0');
  child.kill('SIGSTOP');
  await cluster.reached(id, 0.3).finally(() => child.kill('SIGCONT'));
  const [run] = (await cluster.result(id)).runs;
  expect(run.absences.map(({ agent }) => agent)).toEqual(['0']);
  const links = run.links.filter(({ from, to }) => from !== '0' && to !== '0');
  expect(links.map(({ inUse }) => inUse)).toEqual([1, 1, 1, 1]);
  expect(kindsOf(run)).not.toContain('new-life');
  expect(await cluster.replay(id)).toMatch(/bit for bit/);
});

test('a node that stays away fails the run, which keeps its curves and replays', async () => {
  const network = { computeMs: 4, stallTimeoutMs: 2000 };
  const id = await cluster.submit(tolerant('dgd', { network, iterations: 3000 }));
  await cluster.reached(id, 0.05);
  await cluster.nodes.get('3').stop();
  const [run] = (await cluster.result(id)).runs;
  await cluster.revive('3');
  expect(run).toMatchObject({
    status: 'failed',
    reason: expect.stringMatching(/node 3 has been gone/),
  });
  expect(run.absences).toEqual([
    { agent: '3', from: expect.any(Number), to: run.iterations.at(-1) },
  ]);
  expect(run.absences[0].to - run.absences[0].from).toBeGreaterThan(50);
  expect(await cluster.replay(id)).toMatch(/The replay equals .* bit for bit/);
  await cluster.registered(4);
});

test('the record outlives the orchestrator, and a node that comes back after the end gives its iterate', async () => {
  const id = await cluster.submit(tolerant('push-pull', { iterations: 1000 }));
  await cluster.reached(id, 0.15);
  await cluster.nodes.get('1').stop();
  await cluster.reached(id, 0.3);
  await cluster.restartOrchestrator('SIGKILL', () => sleep(200));
  await eventually(async () => (await cluster.get(`/api/experiments/${id}`)).progress === 1);
  await cluster.revive('1');
  const [run] = (await cluster.result(id)).runs;
  expect(run).toMatchObject({ status: 'completed', absences: [{ agent: '1', to: 1000 }] });
  expect([run.finalIterates.length, run.agents[1].msd]).toEqual([4, null]);
  expect(await cluster.replay(id)).toMatch(/bit for bit/);
});

test('a gradient that takes several timeouts loses no link', async () => {
  const plugin = written(
    'slow.js',
    `export default { algorithms: [{ name: 'slow', description: '', exchanges: 1, accepts: { absence: true },
      init: () => ({}),
      *iterate(agent) {
        if (agent.name === '1' && agent.iteration === 3) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5000);
        agent.descend();
        (yield [agent.w]).mix(agent.w);
      } }] };`,
  );
  const data = { kind: 'file', path: written('rows.csv', csvOf(rowsOf(100))) };
  const fields = { data, iterations: 20, topology: { kind: 'path', agents: 3 } };
  const [real] = (await run(tolerant('slow', fields), { plugins: [plugin] })).runs;
  const [plain] = (await simulate(tolerant('diffusion', fields))).runs;
  expect([real.events, real.seconds > 5]).toEqual([[], true]);
  expect([real.finalIterates, real.curves]).toEqual([plain.finalIterates, plain.curves]);
});

test('an offer is answered by a node to which no heartbeat gets through', async () => {
  const id = await cluster.submit(tolerant('diffusion'));
  const { link } = cluster.proxies.get('1');
  await cluster.reached(id, 0.05);
  link.refusing = true;
  await cluster.nodes.get('2').stop();
  await cluster.revive('2');
  const [run] = (await cluster.result(id).finally(() => (link.refusing = false))).runs;
  expect(run.status).toBe('completed');
  expect(await cluster.replay(id)).toMatch(/bit for bit/);
});

test('links are taken up again after all their connections have gone silent', async () => {
  const network = { computeMs: 4, stallTimeoutMs: 15_000 };
  const id = await cluster.submit(tolerant('push-pull', { network, iterations: 1000 }));
  await cluster.reached(id, 0.1);
  for (const { link } of cluster.proxies.values()) {
    link.refusing = true;
    link.silence();
  }
  await sleep(1500);
  for (const { link } of cluster.proxies.values()) link.refusing = false;
  const [run] = (await cluster.result(id)).runs;
  expect([run.status, kindsOf(run)]).toEqual(['completed', expect.arrayContaining(['link-up'])]);
  expect(await cluster.replay(id)).toMatch(/bit for bit/);
});

test('a message that takes longer than the timeout to cross its link is no silence', async () => {
  const data = { kind: 'linear-model', dimension: 100_000 };
  const experiment = tolerant('diffusion', { data, iterations: 3, trials: 1 });
  const limit = (to) => cluster.proxies.forEach(({ link }) => (link.bytesPerMs = to));
  limit(800);
  const [run] = (await cluster.result(await cluster.submit(experiment)).finally(limit)).runs;
  expect(run.seconds).toBeGreaterThan(2);
  expect(new Set(run.links.map(({ inUse }) => inUse))).toEqual(new Set([1]));
});
