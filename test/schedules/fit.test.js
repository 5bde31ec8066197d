import { expect, test } from 'vitest';
import { predict, simulate, validate } from '../../dist/index.js';
import { decibels, named, online, small } from '../support/experiments.js';
import { CHORDS, exact, PUSHING } from './helpers.js';

const ring = { kind: 'ring', agents: 4 };
const directed = { ...ring, directed: true };
const star = { kind: 'star', agents: 5 };
const bursts = { kind: 'drops', rate: 0.5, meanLength: 20 };
const sequence = (...edges) => ({ kind: 'sequence', edges });
const refusalOf = (experiment) =>
  validate(experiment).then(
    () => undefined,
    ({ message }) => message,
  );

const NEEDS = [
  PUSHING,
  ['dgd', 'diffusion'],
  ['diging', 'next', 'aug-dgm'],
  ['extra', 'exact-diffusion'],
];
// prettier-ignore
const [evens, odds] = [[[0, 1], [2, 3]], [[1, 2], [3, 0]]];

// The last column counts the groups of `NEEDS` that fit.
test.each([
  [ring, undefined, 4],
  [ring, sequence([...evens, ...odds]), 4],
  [ring, sequence(evens, odds), 3],
  [ring, { kind: 'gossip' }, 3],
  [ring, { kind: 'matching' }, 3],
  [ring, { kind: 'random-links', p: 0.5 }, 3],
  [ring, { kind: 'random-agents', p: 0.5 }, 3],
  [ring, { kind: 'drops', rate: 0.1 }, 2],
  [ring, bursts, 2],
  [directed, bursts, 2],
  [{ kind: 'torus', rows: 3, columns: 4 }, bursts, 2],
  [star, { kind: 'drops', rate: 0.5 }, 2],
  [star, bursts, 1],
  [directed, undefined, 3],
  [directed, sequence(evens, odds), 2],
  [directed, { kind: 'random-links', p: 0.5 }, 2],
  [{ kind: 'exponential', agents: 7 }, { kind: 'one-peer' }, 3],
  [CHORDS, undefined, 1],
  [CHORDS, { kind: 'drops', rate: 0.1 }, 1],
])('%j under %j', async (topology, schedule, groups) => {
  for (const [group, names] of NEEDS.entries()) {
    for (const name of names) {
      const experiment = small({ topology, schedule, algorithms: named([name], 0.01) });
      const refusal = await refusalOf(experiment);
      if (group < groups) expect(refusal, name).toBeUndefined();
      else
        expect(refusal).toMatch(
          new RegExp(`^algorithms.0.name: ${name} needs .*, but .*Use push-pull`),
        );
    }
  }
});

test('columns that sum to 1 on average are not enough for a sequence', async () => {
  // prettier-ignore
  const schedule = sequence([[0, 1], [1, 2]], [[2, 0]]);
  const experiment = (force) =>
    exact({
      ...{ topology: { ...directed, agents: 3 }, schedule, iterations: 30_000 },
      data: { kind: 'linear-model', models: [[0], [10], [0]] },
      algorithms: [{ name: 'diffusion', stepSize: 0.0005, force }],
    });
  expect(await refusalOf(experiment(false))).toMatch(/agent 1 counts 1.2 times/);
  // The agents count 0.3, 0.4 and 0.3, so they settle at 4 where w° is 10 / 3.
  const [{ finalIterates }] = (await simulate(experiment(true))).runs;
  expect(finalIterates[0][0]).toBeCloseTo(4, 1);
});

test('nor are they enough under bursts of drops', async () => {
  const shareOfHub = async (schedule) => {
    const experiment = exact({
      ...{ topology: star, schedule, iterations: 10_000, trials: 50 },
      data: { kind: 'linear-model', models: [[1], [0], [0], [0], [0]] },
      algorithms: [{ name: 'diffusion', stepSize: 0.0005, force: true }],
    });
    const [{ centroidError }] = (await simulate(experiment)).runs;
    return 0.2 - Math.sqrt(centroidError.at(-1));
  };
  expect(await shareOfHub({ kind: 'drops', rate: 0.5 })).toBeGreaterThan(0.19);
  expect(await shareOfHub(bursts)).toBeCloseTo(0.16, 1.7);
});

test('the baselines run on any network, and are predicted there', async () => {
  const algorithms = named(['non-cooperative', 'centralized'], 0.05);
  const schedule = { kind: 'drops', rate: 0.5 };
  const [there, here] = await Promise.all([
    simulate(small({ topology: CHORDS, schedule, algorithms })),
    simulate(small({ topology: { kind: 'ring', agents: 7 }, algorithms })),
  ]);
  there.runs.forEach(({ msd, predictedMsd }, i) => {
    expect(msd).toEqual(here.runs[i].msd);
    expect(decibels(predictedMsd.at(-1) / here.runs[i].predictedMsd.at(-1))).toBeCloseTo(0, 9);
  });
});

const timeout = (fields) => [{ name: 'dgd', stepSize: 0.1, neighbourTimeoutMs: 100, ...fields }];

test.each([
  [
    { topology: directed, schedule: { kind: 'gossip' } },
    /schedule.kind: .*needs an undirected graph/,
  ],
  [{ schedule: { kind: 'one-peer' } }, /needs topology.kind: exponential/],
  [
    { schedule: sequence(evens) },
    /schedule.edges: with all these lists together, the graph is disconnected/,
  ],
  [
    { topology: directed, schedule: sequence(evens, [[1, 2]]) },
    /no path leads from agent 1 to agent 0/,
  ],
  [{ schedule: sequence([[0, 2]]) }, /schedule.edges.0.0: no edge joins 0 and 2/],
  [{ topology: directed, schedule: sequence([[1, 0]]) }, /no arc leads from 1 to 0/],
  [{ weights: 'best-constant', schedule: sequence(evens, odds) }, /metropolis or max-degree/],
  [{ topology: directed, weights: 'max-degree' }, /weights: is for undirected graphs/],
  [{ topology: directed, network: { links: [{ from: 1, to: 0, cut: true }] } }, /no arc leads/],
  [{ schedule: { kind: 'drops', rate: 1 } }, /schedule.rate: must be under 1/],
  [{ schedule: { kind: 'drops', rate: 0.8, meanLength: 2 } }, /shorter bursts cannot lose/],
  [{ schedule: { kind: 'random-links', p: 0 } }, /schedule.p: must be above 0/],
  [
    online({ schedule: { kind: 'gossip' }, algorithms: [{ name: 'saddle-point' }] }),
    /saddle-point needs the same undirected graph/,
  ],
  [{ algorithms: timeout({ name: 'extra' }) }, /without a neighbour: dgd, diffusion, push-pull/],
  [{ algorithms: timeout({ maxStaleness: 2 }) }, /neighbourTimeoutMs: needs lock-step/],
  [
    { data: { kind: 'linear-model', dimension: 2, noiseVariance: [1, 2] } },
    /2 variances, for 4 agents/,
  ],
  [
    { cost: { kind: 'logistic' }, data: { kind: 'linear-model', dimension: 2, drift: 0.1 } },
    /data.drift: needs the least-squares cost/,
  ],
])('%j is refused', async (fields, reason) => {
  expect(await refusalOf(small(fields))).toMatch(reason);
});

test('predict warns of a forced run, as a run does', async () => {
  const algorithms = [{ name: 'diffusion', stepSize: 0.05, force: true }];
  const experiment = small({ topology: CHORDS, algorithms });
  const { warnings, runs } = await predict(experiment);
  expect(runs[0].steadyStateMsd).toBeGreaterThan(0);
  expect(warnings).toHaveLength(1);
  expect(warnings).toEqual((await validate(experiment)).warnings);
});

test('a sweep that is refused names the run that does not fit', async () => {
  const algorithms = named(['extra'], 0.05);
  const refusal = await refusalOf(
    small({ algorithms, sweep: { 'topology.directed': [false, true] } }),
  );
  expect(refusal).toMatch(/extra.*That is the run with topology.directed = true\.$/);
  expect(await refusalOf(small({ algorithms, topology: directed }))).not.toMatch(/the run with/);
});
