// Directed and changing networks on real nodes.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { simulate } from '../../dist/index.js';
import { NETWORKS, sum } from '../schedules/helpers.js';
import { bitsOf, named, small } from '../support/experiments.js';
import { FragileCluster } from '../support/fragile.js';
import { cleanUp, eventually, sleep } from '../support/processes.js';

let cluster;
beforeAll(async () => (cluster = await FragileCluster.start(4)));
afterAll(() => cluster.stop().then(cleanUp));

const usesOf = ({ runs }) =>
  runs.map(({ links }) =>
    links.map(({ from, to, messages, bytes, inUse }) => [from, to, messages, bytes, inUse]),
  );

test.each(NETWORKS)('under $kind, broken links and a kill change no bit', async ({ network }) => {
  const experiment = small({
    ...{ ...network, iterations: 200, trials: 3, algorithms: named(['push-diging'], 0.01) },
    data: { kind: 'linear-model', dimension: 2, drift: 0.001 },
    network: { computeMs: 25, delay: { kind: 'exponential', meanMs: 1 } },
  });
  const id = await cluster.submit(experiment);
  await cluster.reached(id, 0.03);
  for (const { link } of cluster.proxies.values()) link.drop();
  await cluster.holdAt(id, 0.14);
  await cluster.killOnceSaved('1');
  await cluster.revive('1');
  const [result, wanted] = [await cluster.finish(id), await simulate(experiment)];
  expect(result.runs[0].events.map(({ kind }) => kind)).toContain('rollback');
  expect(bitsOf(result)).toEqual(bitsOf(wanted));
  expect(usesOf(result)).toEqual(usesOf(wanted));
});

test("a cancelled run's links count all the messages that its curves do", async () => {
  const schedule = { kind: 'gossip' };
  const id = await cluster.submit(
    small({ schedule, iterations: 20_000, network: { computeMs: 2 } }),
  );
  await cluster.reached(id, 0.001);
  await cluster.call('POST', `/api/experiments/${id}/cancel`);
  const [{ status, messages, links }] = (await cluster.result(id)).runs;
  expect([status, messages > 0]).toEqual(['cancelled', true]);
  expect(sum(links.map((link) => link.messages))).toBeGreaterThanOrEqual(messages);
});

test('a sender that waits for nobody stays within its credit of a slow receiver', async () => {
  // Agent 0 hears from agent 3 only once in 400 iterations.
  const onward = [0, 1, 2].map((k) => [k, k + 1]);
  const edges = Array.from({ length: 400 }, (_, i) => (i < 399 ? onward : [[3, 0]]));
  const experiment = small({
    ...{
      topology: { kind: 'ring', agents: 4, directed: true },
      schedule: { kind: 'sequence', edges },
    },
    ...{ iterations: 400, algorithms: named(['push-pull'], 0.001) },
    network: { computeMs: { agents: { 1: 20 } } },
  });
  const id = await cluster.submit(experiment);
  await cluster.reached(id, 0.1);
  const pace = (ms) => cluster.change(id, { computeMs: { agents: { 1: ms } } });
  const iterations = async () => (await cluster.live(id)).agents.map(({ iteration }) => iteration);
  // Reports differ in age, so the lead is read once all agents stand still.
  await pace(2000);
  const [sender, receiver] = await eventually(async () => {
    const before = await iterations();
    await sleep(1000);
    return String(await iterations()) === String(before) && before;
  }, 'the agents to stand still');
  expect(sender - receiver).toBeLessThanOrEqual(66);
  expect(sender).toBeGreaterThan(receiver);
  await pace(0);
  expect(bitsOf(await cluster.result(id))).toEqual(bitsOf(await simulate(experiment)));
});

test('an arc carries data one way only, and an absent link carries none', async () => {
  const dimension = 5000;
  const onward = [0, 1, 2, 3].map((k) => [k, (k + 1) % 4]);
  const experiment = small({
    topology: { kind: 'ring', agents: 4, directed: true },
    schedule: { kind: 'sequence', edges: [onward, [], [], []] },
    data: { kind: 'linear-model', dimension },
    ...{ iterations: 40, algorithms: named(['diffusion'], 0.0001) },
  });
  // Agent 0 opens the link to agent 1, through that one's proxy.
  const { carried } = cluster.proxies.get('1').link;
  await sleep(100);
  const before = { ...carried };
  const { runs } = await cluster.run(experiment);
  const { bytes } = runs[0].links.find(({ from }) => from === '0');
  expect(bytes).toBe(10 * (8 * dimension + 43));
  expect((carried.inward - before.inward) / bytes).toBeCloseTo(1, 1);
  expect(carried.outward - before.outward).toBeLessThan(8 * dimension);
});
