import { rmSync, truncateSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { simulate } from '../../dist/index.js';
import { bitsOf, faultsOf, named, online, small } from '../support/experiments.js';
import { FragileCluster } from '../support/fragile.js';
import { cleanUp, eventually, sleep } from '../support/processes.js';

let cluster;
beforeAll(async () => (cluster = await FragileCluster.start(4)));
afterAll(() => cluster.stop().then(cleanUp));

const late = { linkDelay: { kind: 'uniform', max: 3 }, feedbackDelay: { kind: 'uniform', max: 2 } };
const paced = (algorithms, fields) =>
  online({ iterations: 500, trials: 2, algorithms, network: { computeMs: 30 }, ...fields });

/** The share of a run by which every agent has made its first checkpoint. */
const SAVED = 0.06;

/** Deals a fault to the first run, and gives its events. It is held by a cut, unless it is to be `moving`. */
async function undisturbedBy(experiment, fault, { moving = false } = {}) {
  const id = await cluster.submit(experiment);
  const progress = SAVED / experiment.algorithms.length;
  await (moving ? cluster.reached(id, progress) : cluster.holdAt(id, progress));
  await fault(id);
  return faultsOf({ events: await eventsOf(await cluster.finish(id), experiment) });
}

/** The first run's events, of a result that has the simulator's bits. */
async function eventsOf(result, experiment) {
  expect(bitsOf(result)).toEqual(bitsOf(await simulate(experiment)));
  const { elapsedSeconds, events } = result.runs[0];
  expect(elapsedSeconds).toEqual(elapsedSeconds.toSorted((a, b) => a - b));
  return events.filter(({ kind }) => kind !== 'node-lost');
}

async function restart(names, whileDown) {
  await Promise.all(names.map((name) => cluster.killOnceSaved(name)));
  whileDown?.();
  for (const name of names) await cluster.revive(name);
}

test('two nodes killed at once rejoin from their checkpoints, which are deleted afterwards', async () => {
  const events = await undisturbedBy(
    paced([{ name: 'saddle-point', stepSize: 0.02, ...late }]),
    () => restart(['1', '2']),
  );
  expect(events.map(({ kind }) => kind)).toEqual(['rollback']);
  expect(events[0].detail).toMatch(/returned to iteration [1-9]/);
  await eventually(() => cluster.checkpointsOf('0').length === 0);
  expect(await cluster.get('/api/nodes')).toHaveLength(4);
});

test.each([
  ['no state', () => rmSync(cluster.stateOf('3'), { recursive: true })],
  ['torn checkpoints', () => cluster.checkpointsOf('3').forEach((file) => truncateSync(file, 60))],
])(
  'a node that comes back with %s makes the run start over, and the result says so',
  async (_, damage) => {
    const events = await undisturbedBy(paced(named(['aug-dgm'], 0.05)), () =>
      restart(['3'], damage),
    );
    expect(events).toMatchObject([
      { kind: 'start-over', detail: expect.stringContaining('3 had no saved state') },
    ]);
  },
);

test('broken links and control connections resume with no rollback', async () => {
  let dropped = 0;
  const drop = async () => {
    for (let i = 0; i < 12; i++, await sleep(90)) {
      const { link, control } = cluster.proxies.get(String(i % 4));
      dropped += link.drop() + (i % 3 === 0 ? control.drop() : 0);
    }
  };
  const events = await undisturbedBy(paced(named(['next'], 0.05)), drop, { moving: true });
  expect(dropped).toBeGreaterThan(8);
  expect(events).toEqual([]);
});

test.each(['SIGKILL', 'SIGTERM'])(
  'the learning goes on through a %s of the orchestrator, and so does its queue',
  async (signal) => {
    let queued;
    const events = await undisturbedBy(
      paced(named(['extra', 'dgd'], 0.05)),
      async () => {
        queued = await cluster.submit(small());
        const { ended } = cluster.orchestrator;
        await cluster.restartOrchestrator(signal, () => sleep(500));
        expect((await ended).status).toBe(signal === 'SIGTERM' ? 0 : null);
      },
      { moving: true },
    );
    expect(events.map(({ kind }) => kind)).toEqual(['resumed']);
    expect((await cluster.until(queued)).status).toBe('completed');
  },
);

test('centralized outlives its hub and a node together', async () => {
  const events = await undisturbedBy(
    paced(named(['centralized'], 0.05)),
    async () => {
      await cluster.committed('0');
      await cluster.restartOrchestrator('SIGKILL', () => restart(['0']));
    },
    { moving: true },
  );
  expect(events.map(({ kind }) => kind)).toEqual(['resumed', 'rollback']);
});

test('a live cut that heals, a slow link and a straggler are logged, and change no bit', async () => {
  const experiment = paced(named(['diging'], 0.05));
  const id = await cluster.submit(experiment);
  await cluster.reached(id, SAVED);
  const change = (body) => cluster.change(id, body);
  const progress = async () => (await cluster.get(`/api/experiments/${id}`)).progress;
  expect(await change({ links: [{ between: [0, 1], cut: true }] })).toMatchObject({
    computeMs: 30,
  });
  await sleep(1500);
  const held = await progress();
  await sleep(600);
  expect(await progress()).toBe(held);
  await change({
    links: [{ from: 0, to: 1, delay: { kind: 'constant', ms: 1 }, loss: 0.3 }],
    computeMs: { agents: { 2: 1 } },
  });
  const events = await eventsOf(await cluster.result(id), experiment);
  expect(events.map(({ kind }) => kind)).toEqual(['cut', 'network', 'heal']);
  expect(events[0].iteration).toBeGreaterThanOrEqual(SAVED * 500);
});

test('a run whose staleness depends on timing goes back to a checkpoint, and replays', async () => {
  const id = await cluster.submit(paced([{ name: 'dgd', stepSize: 0.05, maxStaleness: 3 }]));
  await cluster.holdAt(id, SAVED);
  await restart(['2']);
  const [run] = (await cluster.finish(id)).runs;
  expect(run.status).toBe('completed');
  expect(faultsOf(run).at(-1)).toMatchObject({
    kind: 'rollback',
    detail: expect.stringMatching(/returned to iteration [1-9]/),
  });
  expect(await cluster.replay(id)).toContain('bit for bit');
});

test('a delay longer than the stall timeout is not taken for death', async () => {
  const network = { delay: { kind: 'constant', ms: 4500 }, stallTimeoutMs: 3000 };
  expect((await cluster.run(small({ iterations: 1, network }))).runs[0].status).toBe('completed');
});

test('a node that stays paused fails the run by name, keeps the curves, and serves again afterwards', async () => {
  const id = await cluster.submit(
    paced(named(['dgd', 'extra'], 0.05), { network: { computeMs: 30, stallTimeoutMs: 3000 } }),
  );
  await cluster.reached(id, SAVED / 2);
  const { child } = cluster.nodes.get('2');
  child.kill('SIGSTOP');
  await eventually(async () => (await cluster.get('/api/nodes'))[2].status === 'lost');
  const { runs } = await cluster.result(id);
  child.kill('SIGCONT');
  expect(runs.map(({ status }) => status)).toEqual(['failed', 'failed']);
  expect(runs[0].reason).toMatch(/^node 2 has been gone for longer than network.stallTimeoutMs/);
  expect(runs[0].iterations.at(-1)).toBeGreaterThanOrEqual(SAVED * 500);
  await cluster.registered(4);
  expect(bitsOf(await cluster.run(small()))).toEqual(bitsOf(await simulate(small())));
});
