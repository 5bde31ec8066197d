import { afterAll, beforeAll, expect, test } from 'vitest';
import { simulate } from '../../dist/index.js';
import { Cluster } from '../support/cluster.js';
import { BASELINES, bitsOf, CONSENSUS, named, online, small } from '../support/experiments.js';
import { cleanUp, sleep } from '../support/processes.js';

let cluster;
beforeAll(async () => {
  // Named so that name order, start order and agent order all differ.
  cluster = await Cluster.start(0);
  for (const name of ['c', '3', 'a', 'e', '0']) {
    cluster.startNode(name);
    await sleep(50);
  }
  await cluster.registered(5);
});
afterAll(cleanUp);

const topology = {
  kind: 'edges',
  edges: [
    [0, 1],
    [1, 2],
    [2, 0],
    [2, 3],
    [3, 4],
  ],
};

/** Two runs that failed alike, or never left their start, would have equal bits too. */
function expectLearning(runs, iterations) {
  expect(runs.length).toBeGreaterThan(0);
  for (const run of runs) {
    expect([run.status, run.iterations.at(-1)], run.reason).toEqual(['completed', iterations]);
    for (const iterate of run.finalIterates)
      expect([iterate.every(Number.isFinite), iterate.some((x) => x !== 0)]).toEqual([true, true]);
  }
}

const same = async (experiment, check = expectLearning) => {
  const result = await cluster.run(experiment);
  check(result.runs, experiment.iterations);
  expect(bitsOf(result)).toEqual(bitsOf(await simulate({ ...experiment, network: {} })));
  return result;
};

test('every algorithm gives the same bits under random delays and loss', async () => {
  const network = {
    delay: { kind: 'exponential', meanMs: 1 },
    loss: 0.1,
    computeMs: { agents: { 3: 0.5 } },
  };
  const algorithms = named([...CONSENSUS, ...BASELINES], 0.05);
  const { runs } = await same(small({ topology, network, algorithms, trials: 3, iterations: 40 }));
  expect(runs[0].agents.map(({ node }) => node)).toEqual(['0', 'a', 'c', '3', 'e']);
  expect(runs.map(({ messages }) => messages / 400)).toEqual([1, 1, 1, 1, 1, 2, 2, 0, 1]);
  expect(runs[0].links.some(({ lost }) => lost > 0)).toBe(true);
  expect(runs[0].notes.join()).toContain('In lock-step a delay changes only the time');
});

test('so do linkDelay and feedbackDelay, with messages that overtake each other', async () => {
  const linkDelay = { kind: 'uniform', max: 4 };
  const feedbackDelay = { kind: 'uniform', max: 3, agents: { 2: { kind: 'constant', rounds: 5 } } };
  const algorithms = [
    { name: 'saddle-point', linkDelay, feedbackDelay, stepSize: 0.02 },
    { name: 'online-gradient', feedbackDelay },
    { name: 'dgd', linkDelay: { kind: 'constant', rounds: 2 }, stepSize: 0.05 },
    { name: 'diffusion', linkDelay, stepSize: 0.05 },
  ];
  const network = { delay: { kind: 'pareto', minMs: 0.3, shape: 1.5 } };
  const { runs } = await same(online({ topology, network, algorithms, trials: 4, batch: 2 }));
  expect(runs.map(({ staleness }) => staleness.max)).toEqual([4, 0, 2, 4]);
  expect(runs[0].lag.max).toBe(5);
});

test('so do a divergence and its verdict', async () => {
  const experiment = small({
    topology,
    iterations: 3000,
    trials: 2,
    algorithms: named(['dgd', 'centralized'], 40),
  });
  const blewUp = { status: 'diverged', reason: expect.stringMatching(/blew up/) };
  const real = await same(experiment, (runs) => expect(runs).toMatchObject([blewUp, blewUp]));
  const simulated = await simulate(experiment);
  expect(real.runs.map(({ reason }) => reason)).toEqual(simulated.runs.map(({ reason }) => reason));
});

test('so do the logistic and bearing costs', async () => {
  await same(small({ topology, cost: { kind: 'logistic', l2: 0.1 }, batch: 3 }));
  const algorithms = [{ name: 'saddle-point', stepSize: 0.01 }];
  await same(
    online({
      topology,
      cost: { kind: 'bearing' },
      data: { kind: 'uav', dimension: 2 },
      algorithms,
    }),
  );
});

test('large messages from every neighbour at once are cut into frames, and do not deadlock', async () => {
  const data = { kind: 'linear-model', dimension: 100_000 };
  const all = { kind: 'complete', agents: 5 };
  const { runs } = await same(
    small({
      topology: all,
      data,
      trials: 2,
      iterations: 4,
      batch: 'full',
      algorithms: named(['diging'], 0.1),
    }),
  );
  expect(runs[0].wireBytes / runs[0].messages).toBeGreaterThan(3.2e6);
});

test('a lone agent runs, and a run is the same alone as after another', async () => {
  await same(
    online({
      topology: { kind: 'path', agents: 1 },
      algorithms: [{ name: 'saddle-point' }, { name: 'online-gradient' }, ...named(['next'], 0.1)],
    }),
  );
  const after = await same(small({ algorithms: named(['extra', 'next'], 0.05) }));
  const alone = await same(small({ algorithms: named(['next'], 0.05) }));
  expect(bitsOf(alone).runs[0]).toEqual(bitsOf(after).runs[1]);
});

test('the number of threads changes nothing', async () => {
  const algorithms = [
    { name: 'saddle-point', linkDelay: { kind: 'uniform', max: 2 }, stepSize: 0.02 },
    ...named(['aug-dgm', 'centralized'], 0.05),
    { name: 'dgd', stepSize: 40, ignoreDomain: true },
  ];
  const experiment = online({
    topology,
    algorithms,
    trials: 7,
    network: { delay: { kind: 'exponential', meanMs: 2 } },
  });
  const [one, ...more] = await Promise.all(
    [1, 2, 5].map((threads) => simulate(experiment, { threads })),
  );
  expectLearning(one.runs.slice(0, 3), experiment.iterations);
  expect(one.runs[3].status).toBe('diverged');
  for (const other of more) {
    expect(bitsOf(other)).toEqual(bitsOf(one));
    expect(other.runs.slice(0, 3)).toEqual(one.runs.slice(0, 3));
    expect(other.runs[3].reason).toBe(one.runs[3].reason);
  }
});

test('a delayed message is never early, and delays overlap', async () => {
  const network = {
    delay: { kind: 'constant', ms: 10 },
    links: [{ from: '0', to: '1', delay: { kind: 'constant', ms: 12 } }],
  };
  const [lockStep] = (await cluster.run(small({ network, iterations: 30 }))).runs;
  expect(lockStep.seconds).toBeGreaterThanOrEqual(0.33);
  expect(lockStep.links.map(({ askedMs }) => askedMs)).toEqual([12, 10, 10, 10, 10, 10, 10, 10]);
  for (const { askedMs, measuredMs } of lockStep.links)
    expect(measuredMs).toBeGreaterThanOrEqual(askedMs);
});
