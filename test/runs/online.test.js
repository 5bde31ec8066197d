import { join } from 'node:path';
import { expect, test } from 'vitest';
import { run, simulate } from '../../dist/index.js';
import { byLabel, farthest, online, small } from '../support/experiments.js';
import { root } from '../support/processes.js';

const saddle = (fields) => [{ name: 'saddle-point', stepSize: 0.02, ...fields }];

test('on a ring of 8 real nodes, regret and discrepancy grow with exponents between 0.2 and 0.6', async () => {
  const result = await run(join(root, 'examples/talk/growth.yaml'), { set: ['warmUp=never'] });
  const [{ regretExponent, discrepancyExponent, iterations }] = result.growth;
  expect(iterations).toEqual([1000, 4000, 16000]);
  expect(farthest([regretExponent, discrepancyExponent], [0.4, 0.4])).toBeLessThan(0.2);
  for (const { staleness, lag } of result.runs) expect([staleness.max, lag.max]).toEqual([5, 5]);
  expect(result.runs[0].notes.join()).toContain('shared one delay history');
});

test('with 5 to 15 ms links, staleness up to 10 is over 6 times sooner in virtual time, within its bound', async () => {
  const algorithms = [
    ...saddle({ label: 'lock-step' }),
    ...saddle({ label: 'stale', maxStaleness: 10 }),
  ];
  const network = { delay: { kind: 'uniform', minMs: 5, maxMs: 15 } };
  const runs = byLabel(
    await simulate(
      online({ topology: { kind: 'ring', agents: 8 }, iterations: 500, algorithms, network }),
    ),
  );
  expect(runs['lock-step'].seconds / runs.stale.seconds).toBeGreaterThan(6);
  expect(runs.stale.staleness.max).toBe(10);
});

test('staleness sits at its bound until computeMs gives the agents a pace', async () => {
  const network = { delay: { kind: 'constant', ms: 2.5 } };
  const experiment = online({
    iterations: 600,
    algorithms: saddle({ maxStaleness: 8 }),
    network,
    sweep: { 'network.computeMs': [0.001, 1] },
  });
  const [racing, paced] = (await simulate(experiment)).runs;
  expect(racing.notes.join()).toMatch(/sat at its bound of 8.*computeMs/);
  // A message 2.5 ms on its way is three rounds of 1 ms old, from the third round on.
  expect(paced.staleness).toEqual({ mean: (1 + 2 + 598 * 3) / 600, max: 3, atBound: 0 });
  expect(paced.notes).toEqual([]);
});

test('feedback up to 10 rounds late never goes back, so its mean lag is about 2.9', async () => {
  const algorithms = [{ name: 'online-gradient', feedbackDelay: { kind: 'uniform', max: 10 } }];
  const [{ lag, regret }] = (await simulate(small({ iterations: 20_000, algorithms }))).runs;
  // P(lag ≥ n) = Π_{i=1..n} (11 − i) / 11
  let [mean, chance] = [0, 1];
  for (let n = 1; n <= 10; n++) mean += chance *= (11 - n) / 11;
  expect(Math.abs(lag.mean - mean)).toBeLessThan(0.04);
  expect(lag.repeated).toBeGreaterThan(0.5);
  expect(regret).toBeUndefined();
});

test('two agents with exact losses follow the example worked in the docs', async () => {
  const experiment = online({
    iterations: 3,
    topology: { kind: 'path', agents: 2 },
    data: { kind: 'linear-model', models: [[2], [-2]], noiseVariance: 0 },
    batch: 'full',
    proximity: { gamma: 1 },
    algorithms: [{ name: 'saddle-point', stepSize: 0.5, delta: 0 }],
  });
  const [result] = (await simulate(experiment)).runs;
  expect(result.finalIterates).toEqual([[-2.75], [2.75]]);
  expect(farthest(result.comparator, [[0.5], [-0.5]])).toBeLessThan(1e-7);
  expect(farthest(result.regret, [0, 1.75, 0.5, -1.5])).toBeLessThan(1e-6);
  expect(result.discrepancy).toEqual([0, 0, 2, 10]);
});

test('local regrets add up, and γ by edge and a box bind the comparator, for a logistic cost too', async () => {
  const proximity = { gamma: 0.3, edges: [{ between: [1, 0], gamma: 0.0001 }] };
  const domain = { kind: 'box', min: [-1, -1], max: [0.4, 3] };
  const experiment = online({
    cost: { kind: 'logistic' },
    iterations: 300,
    trials: 2,
    proximity,
    domain,
    algorithms: saddle(),
  });
  const [{ agents, regret, comparator, finalIterates }] = (await simulate(experiment)).runs;
  expect(agents.reduce((sum, agent) => sum + agent.regret, 0)).toBeCloseTo(regret.at(-1), 8);
  expect(Math.hypot(...comparator[0].map((x, i) => x - comparator[1][i]))).toBeCloseTo(0.01, 6);
  expect(Math.max(...[...comparator, ...finalIterates].map(([x]) => x))).toBeLessThanOrEqual(0.4);
});

test('on the UAV scene, cameras that cooperate find the target and lone ones do not', async () => {
  const runs = byLabel(await simulate(join(root, 'examples/talk/uav.yaml')));
  expect(runs.asynchronous.distanceToTruth.at(-1)).toBeLessThan(0.15);
  expect(runs.synchronous.distanceToTruth.at(-1)).toBeLessThan(0.15);
  expect(runs.alone.distanceToTruth.at(-1)).toBeGreaterThan(2);
  const { target, agents } = runs.asynchronous.localization;
  expect(farthest(agents[3].estimates.at(-1), target)).toBeLessThan(0.2);
  expect(agents[0].path[0]).toEqual([11, 0]);
});
