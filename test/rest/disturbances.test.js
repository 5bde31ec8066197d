import { afterAll, beforeAll, expect, test } from 'vitest';
import { simulate } from '../../dist/index.js';
import { Cluster } from '../support/cluster.js';
import { bitsOf, small } from '../support/experiments.js';
import { cleanUp, eventually, sleep } from '../support/processes.js';

let cluster;
beforeAll(async () => (cluster = await Cluster.start(4)));
afterAll(cleanUp);

const HOUR = 3_600_000;
const paced = (fields, network) =>
  small({ iterations: 300, network: { computeMs: 20, ...network }, ...fields });

async function begin(experiment) {
  const id = await cluster.submit(experiment);
  await cluster.reached(id, 0.01);
  const path = `/api/experiments/${id}`;
  const disturb = (action, more) =>
    cluster.call('POST', `${path}/disturbances`, { action, ...more });
  const live = (check) => eventually(async () => check(await cluster.live(id)));
  return { id, path, disturb, live };
}

test('healing and recovering end waits of an hour, change no bit, and leave the next run undisturbed', async () => {
  const experiment = paced({ iterations: 200, sweep: { 'network.computeMs': [20, 0] } });
  const { id, disturb, live } = await begin(experiment);
  await disturb('slow', { link: [0, 1], ms: HOUR });
  await live(({ agents }) => String(agents[0].waitingFor) === '1');
  expect((await cluster.live(id)).links[0]).toMatchObject({ askedMs: HOUR, measuredMs: null });
  await disturb('straggle', { agent: 2, ms: HOUR });
  await sleep(500);
  await disturb('heal', { link: [0, 1] });
  await live(({ agents }) => [1, 3].every((k) => String(agents[k].waitingFor) === '2'));
  await disturb('recover', { agent: 2 });
  const result = await cluster.result(id);
  expect(bitsOf(result)).toEqual(bitsOf(await simulate(experiment)));
  expect(result.runs.map(({ events }) => events.map(({ detail }) => detail))).toEqual([
    [`0–1 delay ${HOUR} ms`, `agent 2 takes ${HOUR} ms`, 'healed 0–1', 'agent 2 recovered'],
    [],
  ]);
  // One direction may hold nothing, if its last message left just before the link was slowed.
  const bothWays = result.runs[0].links.filter(
    ({ from, to }) => [from, to].sort().join() === '0,1',
  );
  const askedMs = Math.max(...bothWays.map((link) => link.askedMs * link.messages));
  expect(askedMs).toBeGreaterThan(400);
  expect(askedMs).toBeLessThan(1000 * result.runs[0].seconds);
  expect(await cluster.replay(id)).toContain('bit for bit');
});

test('a cut outlasts the stall timeout and a restart of the orchestrator', async () => {
  const { id, disturb, live } = await begin(paced({}, { stallTimeoutMs: 6000 }));
  await disturb('cut', { link: [0, 1] });
  await sleep(6500);
  await cluster.orchestrator.stop();
  await cluster.startOrchestrator();
  await live(({ links }) => links[0].state === 'cut');
  expect((await disturb('heal-all')).stallTimeoutMs).toBe(6000);
  expect((await cluster.finish(id)).runs[0].status).toBe('completed');
});

test('an agent that is cut off by hand may be absent for longer than the stall timeout', async () => {
  const algorithms = [{ name: 'diffusion', stepSize: 0.05, neighbourTimeoutMs: 500 }];
  const { id, path, disturb, live } = await begin(
    paced({ algorithms, iterations: 4000 }, { stallTimeoutMs: 4000 }),
  );
  for (const other of [1, 3]) await disturb('cut', { link: [2, other] });
  await live(({ agents }) => agents[2].absent);
  await sleep(4500);
  await disturb('heal-all');
  await live(({ agents }) => !agents[2].absent);
  await cluster.call('POST', `${path}/cancel`);
  expect((await cluster.until(id)).status).toBe('cancelled');
});

test('a disturbance holds in later runs that have its link, and a wrong one names its field', async () => {
  const { id, path, disturb } = await begin(paced({ sweep: { 'topology.agents': [4, 3] } }));
  const wrong = await cluster.fetch(`${path}/disturbances`, 'POST', {
    action: 'cut',
    link: [0, 2],
  });
  expect(await wrong.json()).toMatchObject({ status: 400, field: 'link' });
  await disturb('slow', { link: [2, 3], ms: 1 });
  await disturb('slow', { link: [0, 1], ms: 2 });
  await cluster.change(id, { computeMs: 0 });
  const { runs } = await cluster.result(id);
  expect(runs[1].events).toMatchObject([
    { seconds: 0, detail: expect.stringContaining('0–1 delay 2 ms') },
  ]);
});
