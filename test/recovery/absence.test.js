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

// No cut holds these runs. They would last half a minute, until `finish` lifts their pace.
const PACE = { computeMs: 20 };
const tolerant = (name, fields, neighbourTimeoutMs = 500) =>
  small({
    ...{ iterations: 1500, batch: 'full', trials: 2, network: PACE },
    algorithms: [{ name, stepSize: 0.05, neighbourTimeoutMs }],
    ...fields,
  });
const kindsOf = ({ events }) => events.map(({ kind }) => kind);
const summaryOf = (id) => cluster.get(`/api/experiments/${id}`);
const absentIn = async (id) => (await cluster.live(id)).agents.map(({ absent }) => absent);

/** Returns once an agent is absent, and the others have gone on without it. */
async function wentOn(id) {
  await eventually(async () => (await absentIn(id)).includes(true));
  await cluster.reached(id, (await summaryOf(id)).progress + 0.02);
}

/** Gives the run, which hurries to its end once all agents and links are back. */
async function finishWhole(id) {
  await eventually(async () => {
    const { agents, links } = await cluster.live(id);
    return agents.every(({ absent }) => !absent) && links.every(({ state }) => state === 'up');
  });
  return (await cluster.finish(id)).runs[0];
}

test.each([
  ['its checkpoint', () => {}, /from its checkpoint of iteration [1-9]/],
  ['no state', () => rmSync(cluster.stateOf('2'), { recursive: true }), /from the start/],
])(
  'the others learn on without a killed node, and with %s it joins in',
  async (_, damage, origin) => {
    const id = await cluster.submit(tolerant('push-pull'));
    await cluster.reached(id, 0.055);
    await cluster.killOnceSaved('2');
    damage();
    await wentOn(id);
    expect((await summaryOf(id)).detail).toBe('going on without agent 2');
    expect(await absentIn(id)).toEqual([false, false, true, false]);
    await cluster.revive('2');
    const run = await finishWhole(id);
    expect(run.absences.map(({ agent }) => agent)).toEqual(['2']);
    expect(new Set(run.curves.agentsPresent.mean)).toEqual(new Set([4, 3]));
    expect(run.events.find(({ kind }) => kind === 'new-life').detail).toMatch(origin);
    expect(kindsOf(run)).not.toContain('rollback');
    // The new process has another clock.
    for (const { measuredMs } of run.links) expect(measuredMs).toBeGreaterThan(0);
    expect(decibels(run.msd.at(-1))).toBeLessThan(-150);
    expect(await cluster.replay(id)).toMatch(/The replay equals .* bit for bit/);
  },
);

test('a node that hangs is given up without a chain of timeouts, and keeps its life', async () => {
  const id = await cluster.submit(tolerant('diffusion', { batch: 1 }));
  await cluster.reached(id, 0.01);
  const { child } = cluster.nodes.get('0');
  child.kill('SIGSTOP');
  await wentOn(id).finally(() => child.kill('SIGCONT'));
  const run = await finishWhole(id);
  expect(run.absences.map(({ agent }) => agent)).toEqual(['0']);
  const links = run.links.filter(({ from, to }) => from !== '0' && to !== '0');
  expect(links.map(({ inUse }) => inUse)).toEqual([1, 1, 1, 1]);
  expect(kindsOf(run)).not.toContain('new-life');
  expect(await cluster.replay(id)).toMatch(/bit for bit/);
});

test('a node that stays away fails the run, which keeps its curves and replays', async () => {
  const network = { computeMs: 10, stallTimeoutMs: 2000 };
  const id = await cluster.submit(tolerant('dgd', { network, iterations: 3000 }));
  await cluster.reached(id, 0.01);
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
  await cluster.reached(id, 0.06);
  await cluster.nodes.get('1').stop();
  await wentOn(id);
  await cluster.restartOrchestrator('SIGKILL', () => sleep(200));
  await cluster.change(id, { computeMs: 0 });
  await eventually(async () => (await summaryOf(id)).progress === 1);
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
  const fields = {
    data,
    iterations: 20,
    network: { computeMs: 4 },
    topology: { kind: 'path', agents: 3 },
  };
  const [real] = (await run(tolerant('slow', fields), { plugins: [plugin] })).runs;
  const [plain] = (await simulate(tolerant('diffusion', fields))).runs;
  expect([real.events, real.seconds > 5]).toEqual([[], true]);
  expect([real.finalIterates, real.curves]).toEqual([plain.finalIterates, plain.curves]);
});

test('an offer is answered by a node to which no heartbeat gets through', async () => {
  const id = await cluster.submit(tolerant('diffusion'));
  const { link } = cluster.proxies.get('1');
  await cluster.reached(id, 0.055);
  link.refusing = true;
  await cluster.nodes.get('2').stop();
  await cluster.revive('2');
  await eventually(() => cluster.nodes.get('2').stderr.includes('"assigned"'));
  const run = await finishWhole(id).finally(() => (link.refusing = false));
  expect(run.status).toBe('completed');
  expect(await cluster.replay(id)).toMatch(/bit for bit/);
});

test('links are taken up again after all their connections have gone silent', async () => {
  const network = { ...PACE, stallTimeoutMs: 15_000 };
  const id = await cluster.submit(tolerant('push-pull', { network }));
  await cluster.reached(id, 0.01);
  for (const { link } of cluster.proxies.values()) {
    link.refusing = true;
    link.silence();
  }
  await sleep(1500);
  for (const { link } of cluster.proxies.values()) link.refusing = false;
  const run = await finishWhole(id);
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
