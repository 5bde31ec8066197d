// A seeded campaign of faults on real processes. PEERGRAD_FAULT_SEEDS is a count, or FIRST-LAST.
import { rmSync } from 'node:fs';
import seedrandom from 'seedrandom';
import { afterAll, afterEach, expect, test } from 'vitest';
import { simulate } from '../../dist/index.js';
import { NETWORKS, PUSHING } from '../schedules/helpers.js';
import { bitsOf, CONSENSUS, decibels, online, small } from '../support/experiments.js';
import { FragileCluster } from '../support/fragile.js';
import { cleanUp, scratch, sleep, written } from '../support/processes.js';
import { classesOf, csvOf, rowsOf } from '../support/tables.js';

const [last, first = 1] = (process.env.PEERGRAD_FAULT_SEEDS ?? '6')
  .split('-')
  .map(Number)
  .reverse();
const NODES = ['0', '1', '2', '3'];
const landed = {};
let cluster;

afterEach(() => cluster.stop().then(cleanUp));
afterAll(() => console.log('Faults that landed in a running experiment:', landed));

const networkOf = (pick, computeMs = 6) => ({
  delay: { kind: 'exponential', meanMs: 0.5 },
  loss: pick([0.05, { kind: 'burst', rate: 0.1, meanLength: 3 }]),
  computeMs,
});
const topologyOf = (pick) => ({
  kind: pick(['ring', 'path', 'star', 'complete']),
  agents: NODES.length,
});

/** Every third seed has a directed or changing network. */
function experimentOf(seed, pick) {
  if (seed % 3 === 0) {
    const algorithms = ['first', 'second'].map((label) => ({
      label,
      stepSize: 0.01,
      name: pick(PUSHING),
    }));
    return small({
      seed,
      iterations: 300,
      trials: 2,
      algorithms,
      ...pick(NETWORKS).network,
      network: networkOf(pick),
    });
  }
  const late = { linkDelay: { kind: 'uniform', max: 3 } };
  const choices = [
    ...[...CONSENSUS, 'centralized'].map((name) => ({ name })),
    { name: 'diffusion', ...late },
    { name: 'aug-dgm', compress: { kind: 'random-k', k: 1 }, localSteps: 2, momentum: 0.5 },
    { name: 'dgd', compress: { kind: 'sign' } },
    { name: 'saddle-point', ...late, feedbackDelay: { kind: 'uniform', max: 2 } },
  ];
  return online({
    ...{ seed, iterations: 300, trials: 2 },
    topology: topologyOf(pick),
    algorithms: ['first', 'second'].map((label) => ({ label, stepSize: 0.02, ...pick(choices) })),
    network: networkOf(pick),
  });
}

async function restart(names, whileDown) {
  await Promise.all(names.map((name) => cluster.nodes.get(name).stop()));
  await whileDown?.();
  for (const name of names) await cluster.revive(name);
}

async function pause({ child }, ms) {
  child.kill('SIGSTOP');
  await sleep(ms);
  child.kill('SIGCONT');
}

const FAULTS = {
  'kill a node': (node, ms) => restart([node], () => sleep(ms)),
  'kill two nodes': (node) => restart([node, NODES[(Number(node) + 1) % 4]]),
  'kill a node and its state': (node) =>
    restart([node], () => rmSync(cluster.stateOf(node), { recursive: true, force: true })),
  'kill the orchestrator': (_, ms) => cluster.restartOrchestrator('SIGKILL', () => sleep(ms)),
  'kill the orchestrator and a node': (node) =>
    cluster.restartOrchestrator('SIGKILL', () => restart([node])),
  'pause a node': (node, ms) => pause(cluster.nodes.get(node), 2 * ms),
  'pause the orchestrator': (_, ms) => pause(cluster.orchestrator, 2 * ms),
  'drop the links': () => cluster.proxies.forEach(({ link }) => link.drop()),
  'drop a control connection': (node) => cluster.proxies.get(node).control.drop(),
};

/** Those that only a run with a timeout meets differently from the others. */
const OUTAGES = {
  'kill a node for long': (node, ms) => restart([node], () => sleep(500 + 3 * ms)),
  'kill all nodes': () => restart(NODES),
  'pause a node for long': (node, ms) => pause(cluster.nodes.get(node), 400 + 3 * ms),
  'cut two agents off': (node, ms, id) =>
    cluster.fetch(`/api/experiments/${id}/network`, 'PUT', {
      partitions: [
        {
          atMs: 0,
          forMs: 200 + 3 * ms,
          agents: [node, NODES[(Number(node) + 2 + Math.round(ms)) % 4]],
        },
      ],
    }),
};

/** Runs the experiment that a seed picks through four of the `faults`, and says which those were. */
async function disturbed(key, experimentOf, faults, { until = 1, nodeArgs } = {}) {
  const random = seedrandom.alea(key);
  const pick = (items) => items[Math.floor(random() * items.length)];
  const picked = experimentOf(pick);
  // Under every third seed, the early faults land in the warm-up.
  const experiment = { ...picked, warmUp: picked.seed % 3 === 1 ? 'auto' : 'never' };
  cluster = await FragileCluster.start(NODES.length, { nodeArgs });
  const id = await cluster.submit(experiment);
  const done = [];
  for (let step = 0; step < 4; step++) {
    const [fault, node, ms] = [pick(Object.keys(faults)), pick(NODES), 300 * random()];
    // Some faults wait for progress; the others land in the recovery from the one before.
    const progress = random() < 0.6 ? (until * (step + random())) / 5 : 0;
    await sleep(500 * random());
    if ((await cluster.until(id, (it) => it.progress >= progress)).status !== 'running') break;
    await faults[fault](node, ms, id);
    landed[fault] = (landed[fault] ?? 0) + 1;
    done.push(`${fault} (${node})`);
  }
  expect(done.length).toBeGreaterThan(0);
  const result = await cluster.result(id);
  const reasons = result.runs.map(({ reason }) => reason);
  expect(reasons, done.join(', ')).toEqual(experiment.algorithms.map(() => undefined));
  return { id, experiment, result, done: done.join(', ') };
}

const seeds = Array.from({ length: last - first + 1 }, (_, i) => first + i);

test.each(seeds)('seed %i changes no bit', async (seed) => {
  const { experiment, result, done } = await disturbed(
    `faults ${seed}`,
    (pick) => experimentOf(seed, pick),
    FAULTS,
  );
  expect(bitsOf(result), done).toEqual(bitsOf(await simulate(experiment)));
});

/** A cost, and the two runs on it. Six seeds in a row take them all. */
const ON_A_TABLE = [
  [{ kind: 'logistic', l1: 0.01 }, { name: 'nids' }, { name: 'pg-extra' }],
  [
    { kind: 'logistic', l2: 0.1 },
    { name: 'extra', estimator: 'saga' },
    { name: 'diging', estimator: 'saga' },
  ],
  [{ kind: 'softmax', l2: 0.1 }, { name: 'exact-diffusion' }, { name: 'diffusion', localSteps: 3 }],
  [{ kind: 'mlp', hidden: [5] }, { name: 'diffusion', momentum: 0.9 }, { name: 'gradient-push' }],
  [
    { kind: 'softmax', l1: 0.01 },
    { name: 'dgd', compress: { kind: 'top-k', k: 2 } },
    { name: 'diffusion' },
  ],
  [
    { kind: 'logistic', l2: 0.1 },
    { name: 'aug-dgm', compress: { kind: 'quantize', bits: 4 } },
    { name: 'next', compress: { kind: 'float32' } },
  ],
];

test.each(seeds)('seed %i on a table changes no bit', async (seed) => {
  const folder = scratch();
  written('rows.csv', `${csvOf(classesOf(rowsOf(200)))}1,,yes\n`, folder);
  const [cost, ...methods] = ON_A_TABLE[seed % ON_A_TABLE.length];
  const onTable = (pick) =>
    small({
      ...{ seed, iterations: 300, trials: 2, batch: pick([1, 4]), cost },
      ...{ topology: topologyOf(pick), network: networkOf(pick) },
      data: { kind: 'file', path: 'rows.csv', missing: 'drop', holdout: 0.2 },
      algorithms: methods.map((method) => ({ stepSize: 0.02, ...method })),
    });
  const { experiment, result, done } = await disturbed(`tables ${seed}`, onTable, FAULTS, {
    nodeArgs: ['--data-dir', folder],
  });
  expect(bitsOf(result), done).toEqual(bitsOf(await simulate(experiment, { folder })));
});

test.each(seeds)('seed %i with a timeout ends, and replays', async (seed) => {
  const tolerant = (pick) =>
    small({
      ...{
        seed,
        iterations: 1800,
        trials: 2,
        topology: topologyOf(pick),
        network: networkOf(pick, 2),
      },
      ...pick([
        {
          batch: 'full',
          algorithms: [{ name: 'push-pull', stepSize: 0.1, neighbourTimeoutMs: 300 }],
        },
        {
          algorithms: [
            { name: pick(['dgd', 'diffusion']), stepSize: 0.02, neighbourTimeoutMs: 300 },
          ],
        },
      ]),
      evaluate: { points: 10 },
    });
  const { id, result, done } = await disturbed(
    `outages ${seed}`,
    tolerant,
    { ...FAULTS, ...OUTAGES },
    { until: 0.5 },
  );
  expect(await cluster.replay(id), done).toMatch(/The replay equals .* bit for bit/);
  const [{ algorithm, events, msd, absences }] = result.runs;
  landed['an absence in the result'] = (landed['an absence in the result'] ?? 0) + absences.length;
  const calm =
    1800 -
    Math.max(0, ...events.map(({ iteration }) => iteration), ...absences.map(({ to }) => to));
  // On each of these graphs, it gains more than 0.2 dB in an iteration.
  if (algorithm === 'push-pull')
    expect(decibels(msd.at(-1)), done).toBeLessThan(Math.max(-150, 30 - 0.2 * calm));
});

test.each(seeds)('seed %i by the clock ends, and replays', async (seed) => {
  const name = ['push-pull', 'ad-psgd', 'diffusion'][seed % 3];
  const byClock = (pick) =>
    small({
      ...{ seed, iterations: null, seconds: 12, trials: 2, batch: 'full' },
      topology: topologyOf(pick),
      network: networkOf(pick, { default: { kind: 'exponential', meanMs: 3 }, agents: { 1: 15 } }),
      algorithms: [
        { name, stepSize: 0.05, asynchronous: true, neighbourTimeoutMs: pick([null, 300]) },
      ],
      evaluate: { points: 10 },
    });
  const { id, result, done } = await disturbed(
    `clock ${seed}`,
    byClock,
    { ...FAULTS, ...OUTAGES },
    { until: 0.5 },
  );
  expect(await cluster.replay(id), done).toMatch(/The replay equals .* bit for bit/);
  const [{ seconds, events, iterations }] = result.runs;
  expect(seconds, done).toBe(12);
  expect(events.map(({ kind }) => kind)).not.toContain('rollback');
  expect(iterations.slice(1).every((it, i) => it > iterations[i])).toBe(true);
});

const half = seeds.slice(0, Math.ceil(seeds.length / 2));

test.each(half)('seed %i in rounds ends within its seconds, and replays', async (seed) => {
  const timing = [{}, { maxStaleness: 30 }, { neighbourTimeoutMs: 300 }][seed % 3];
  const budgeted = (pick) =>
    small({
      ...{ seed, iterations: null, seconds: 10, trials: 2, topology: topologyOf(pick) },
      network: networkOf(pick, { default: 2, agents: { 1: 6 } }),
      algorithms: [{ name: 'diffusion', stepSize: 0.02, ...timing }],
      evaluate: { points: 10 },
    });
  // A run that starts over after its budget has no round to show.
  const { 'kill a node and its state': _, ...faults } = FAULTS;
  const { id, result, done } = await disturbed(`budget ${seed}`, budgeted, faults, { until: 0.5 });
  expect(await cluster.replay(id), done).toMatch(/The replay equals .* bit for bit/);
  expect(result.runs[0].seconds, done).toBeLessThanOrEqual(10);
  expect(result.runs[0].curves.loss.iterations.at(-1)).toBe(result.runs[0].iterations.at(-1));
});
