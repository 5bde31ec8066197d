import { rmSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { simulate } from '../../dist/index.js';
import { Cluster } from '../support/cluster.js';
import { bitsOf, named, small } from '../support/experiments.js';
import { cleanUp, eventually } from '../support/processes.js';

const NODES = 12;
let cluster;
beforeAll(async () => (cluster = await Cluster.start(NODES)));
afterAll(cleanUp);

const experiment = small({
  topology: { kind: 'ring', agents: NODES },
  iterations: 200,
  algorithms: named(['extra', 'dgd'], 0.05),
  network: { computeMs: 25 },
});

/** From its first checkpoint on, it is as slow as a long run: it cannot make up for a restart before the next. */
async function longRun() {
  const id = await cluster.submit(experiment);
  await cluster.reached(id, 0.07);
  await cluster.change(id, { computeMs: 60_000 });
  return id;
}

/** Returns once the node has its agent again, or the experiment has ended. */
async function restart(id, name, { wipe = false } = {}) {
  await cluster.nodes.get(name).stop('SIGTERM');
  if (wipe) rmSync(cluster.stateOf(name), { recursive: true });
  const node = cluster.startNode(name);
  await eventually(() => node.stderr.includes('"registered"'));
  await cluster.until(id, () => node.stderr.includes('"assigned"'));
  await eventually(async () => {
    const live = await cluster.live(id).catch(() => undefined);
    return !live || live.links.every(({ state }) => state === 'up');
  });
}

test.each([
  ['keep their state', false, 'rollback'],
  ['lose their state', true, 'start-over'],
])('a rolling restart of nodes that %s changes no bit', async (_, wipe, kind) => {
  const id = await longRun();
  for (const name of cluster.nodes.keys()) await restart(id, name, { wipe });
  expect(await cluster.get(`/api/experiments/${id}`)).toMatchObject({ status: 'running' });
  const result = await cluster.finish(id);
  expect(bitsOf(result)).toEqual(bitsOf(await simulate(experiment)));
  expect(result.runs[0].events.filter((it) => it.kind === kind).length).toBeGreaterThan(10);
});

test('one node that is restarted as often still ends the run', async () => {
  const id = await longRun();
  for (let i = 0; i < NODES; i++) await restart(id, '5');
  expect(await cluster.get(`/api/experiments/${id}`)).toMatchObject({
    status: 'failed',
    detail: expect.stringMatching(/node 5 came back 10 times with no progress/),
  });
});
