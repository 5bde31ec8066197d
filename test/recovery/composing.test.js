// Features in pairs on real nodes, through a kill and a replay.
import { appendFileSync, cpSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { simulate } from '../../dist/index.js';
import { Cluster } from '../support/cluster.js';
import { bitsOf, decibels, farthest, small } from '../support/experiments.js';
import { cleanUp, root, scratch, written } from '../support/processes.js';
import { csvOf, rowsOf } from '../support/tables.js';

const folder = scratch();
const plugins = [join(root, 'test/support/composing-plugin.js')];
const withPlugin = ['--plugin', plugins[0]];
let cluster;
beforeAll(async () => {
  const nodeArgs = [...withPlugin, '--data-dir', folder];
  cluster = await Cluster.start(3, { orchestratorArgs: withPlugin, nodeArgs });
});
afterAll(() => cluster.stop().then(cleanUp));

const trio = (algorithms, fields) =>
  small({
    topology: { kind: 'ring', agents: 3 },
    algorithms: algorithms.map((it, i) => ({ stepSize: 0.02, label: `run ${i}`, ...it })),
    ...fields,
  });
const simulated = async (experiment) =>
  JSON.parse(JSON.stringify(await simulate(experiment, { plugins, folder })));
const delayed = (ms) => ({ delay: { kind: 'constant', ms } });
const late = { kind: 'uniform', max: 3 };
const hooks = ['heavy', 'rounded', 'lazy'].map((name) => ({ name }));
const other = written(
  'other.js',
  "export default { transforms: [{ name: 'heavy', description: '', gradient() {} }] };",
);
const drops = { kind: 'drops', rate: 0.2 };

async function killed(algorithm, fields) {
  const network = { computeMs: 25 };
  const experiment = trio([algorithm], { iterations: 200, trials: 2, network, ...fields });
  const id = await cluster.submit(experiment);
  await cluster.holdAt(id, 0.14);
  await cluster.killOnceSaved('2');
  cluster.startNode('2');
  const result = await cluster.finish(id);
  expect(result.runs[0].status, result.runs[0].reason).toBe('completed');
  expect(result.runs[0].events.map(({ kind }) => kind)).toContain('rollback');
  return { id, experiment, result };
}

test.each([
  [{ name: 'push-pull', linkDelay: late, feedbackDelay: late, transforms: hooks }, drops],
  [{ name: 'push-pull', compress: { kind: 'random-k', k: 1 } }, { kind: 'gossip' }],
  [{ name: 'skip-by-trial' }, undefined],
])('a kill changes no bit of %j', async (algorithm, schedule) => {
  const { experiment, result } = await killed(algorithm, { schedule });
  expect(bitsOf(result)).toEqual(bitsOf(await simulated(experiment)));
});

test('push-pull on stale messages reaches w° through a kill, and replays only with its transform', async () => {
  const algorithm = { name: 'push-pull', stepSize: 0.05, maxStaleness: 2, transforms: [hooks[0]] };
  const { id, result } = await killed(algorithm, {
    schedule: drops,
    batch: 'full',
    iterations: 400,
  });
  expect(decibels(result.runs[0].msd.at(-1))).toBeLessThan(-100);
  expect(await cluster.replay(id, withPlugin)).toMatch(/The replay equals .* bit for bit/);
  await expect(cluster.replay(id, ['--plugin', other])).rejects.toThrow(/heavy/);
});

test('a timeout that never passes leaves the lock-step iterates on changing arcs', async () => {
  const topology = { kind: 'edges', directed: true, edges: [0, 1, 2].map((k) => [k, (k + 1) % 3]) };
  const plain = { name: 'push-pull', localSteps: 2 };
  const fields = { topology, schedule: { kind: 'random-links', p: 0.6 }, trials: 2 };
  const { runs } = await cluster.run(trio([plain, { ...plain, neighbourTimeoutMs: 5000 }], fields));
  expect(farthest(runs[0].finalIterates, runs[1].finalIterates)).toBeLessThan(1e-12);
  expect([runs[1].messages, runs[1].bytes]).toEqual([runs[0].messages, runs[0].bytes]);
});

test('a skipped exchange costs no time, and the hub costs two crossings', async () => {
  const algorithms = [{ name: 'skip-in-turn' }, { name: 'centralized' }];
  const experiment = trio(algorithms, { iterations: 10, network: delayed(50) });
  const result = await cluster.run(experiment);
  expect(bitsOf(result)).toEqual(bitsOf(await simulated(experiment)));
  const [skipping, hub] = result.runs;
  expect([skipping.messages, hub.messages]).toEqual([6 * 2, 6 * 10]);
  expect(skipping.seconds).toBeGreaterThanOrEqual(0.1);
  expect(skipping.seconds).toBeLessThan(0.5);
  expect(hub.seconds).toBeGreaterThanOrEqual(1);
});

test("a live change reaches the hub's links", async () => {
  const fields = { iterations: 400, network: delayed(50) };
  const id = await cluster.submit(trio([{ name: 'centralized' }], fields));
  await cluster.reached(id, 0.005);
  await cluster.change(id, delayed(0));
  const [run] = (await cluster.result(id)).runs;
  // One slow direction alone would take 20 s.
  expect([run.status, run.seconds < 20]).toEqual(['completed', true]);
});

/** A run under a timeout on streams that have so many rows each, and have not ended. */
function streaming(name, lengths) {
  const files = lengths.map((length, k) =>
    written(`${name}-${k}.csv`, csvOf(rowsOf(length, 1000 * k)), folder),
  );
  const algorithm = { name: 'diffusion', stepSize: 0.002, neighbourTimeoutMs: 1500 };
  const data = { kind: 'stream', path: `${name}-{agent}.csv` };
  return {
    experiment: trio([algorithm], { iterations: 200, data }),
    end: () => files.forEach((file) => appendFileSync(file, 'EOF\n')),
  };
}

function replayOfStreams(id) {
  const state = scratch();
  for (const name of cluster.nodes.keys())
    cpSync(join(cluster.stateOf(name), 'streams'), join(state, 'streams'), { recursive: true });
  return cluster.replay(id, ['--state-dir', state]);
}

test('streams of one length give the lock-step run under a timeout', async () => {
  const { experiment, end } = streaming('equal', [60, 60, 60]);
  end();
  experiment.algorithms.push({ name: 'diffusion', stepSize: 0.002 });
  const [timed, plain] = (await cluster.run(experiment)).runs;
  expect([timed.status, timed.iterations.at(-1)]).toEqual(['completed', 60]);
  expect([timed.finalIterates, timed.messages]).toEqual([plain.finalIterates, plain.messages]);
});

test('unequal streams run to the end of the longest, through a kill, and replay', async () => {
  const { experiment, end } = streaming('unequal', [60, 120, 120]);
  const id = await cluster.submit(experiment);
  await cluster.reached(id, 0.2);
  await cluster.nodes.get('1').stop();
  cluster.startNode('1');
  await cluster.registered(3);
  end();
  const [run] = (await cluster.result(id)).runs;
  expect([run.status, run.iterations.at(-1)], run.reason).toEqual(['completed', 120]);
  expect(await replayOfStreams(id)).toMatch(/The replay equals .* bit for bit/);
});

test('a run on streams that is cancelled under a timeout keeps its curves, and replays', async () => {
  const id = await cluster.submit(streaming('open', [60, 61, 70]).experiment);
  await cluster.reached(id, 0.2);
  await cluster.call('POST', `/api/experiments/${id}/cancel`);
  const [run] = (await cluster.result(id)).runs;
  expect([run.status, run.iterations.at(-1) >= 40]).toEqual(['cancelled', true]);
  expect(await replayOfStreams(id)).toMatch(/The replay equals .* bit for bit/);
});

test('a node with another version of a transform is named', async () => {
  await cluster.nodes.get('2').stop();
  cluster.nodeArgs = ['--plugin', other];
  cluster.startNode('2');
  await cluster.registered(3);
  const id = await cluster.submit(trio([{ name: 'diffusion', transforms: [hooks[0]] }]));
  const { status, detail } = await cluster.until(id);
  expect(status).toBe('failed');
  expect(detail).toMatch(/the transform heavy is another version on .*2/);
});
