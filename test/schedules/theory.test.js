import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { predict, simulate } from '../../dist/index.js';
import { BASELINES, CONSENSUS, decibels, farthest, named, small } from '../support/experiments.js';
import { root } from '../support/processes.js';
import { CHORDS, exact } from './helpers.js';

const file = join(root, 'test/reference/random-networks');
const apart = ({ msd, predictedMsd }) =>
  Math.max(...msd.map((value, i) => Math.abs(decibels(value / predictedMsd[i]))));
const drifting = (fields) => ({ kind: 'linear-model', dimension: 2, drift: 0.002, ...fields });

test('random-networks.yaml is predicted to 1e-9, and so is its limit', async () => {
  const wanted = JSON.parse(readFileSync(`${file}.expected.json`, 'utf8'));
  const { runs } = await predict(`${file}.yaml`);
  expect(runs).toHaveLength(3);
  for (const { parameters, iterations, curves, steadyStateMsd } of runs) {
    const expected = wanted.predictedMsd[parameters.schedule.kind];
    const ratios = wanted.iterations.map(
      (at, i) => curves.msd[iterations.indexOf(at)] / expected[i],
    );
    expect(farthest([ratios, steadyStateMsd / expected.at(-1)], new Array(6).fill(1))).toBeLessThan(
      1e-9,
    );
  }
});

test('a mean of 1,000 trials stays within 0.6 dB of it', async () => {
  const { runs } = await simulate(`${file}.yaml`, { set: ['trials=1000', 'iterations=250'] });
  for (const run of runs) expect(apart(run), run.parameters.schedule.kind).toBeLessThan(0.6);
});

test.each([undefined, { kind: 'random-links', p: 0.6 }, { kind: 'drops', rate: 0.3 }])(
  'it also holds on a directed graph, under %j, with a noise for each agent',
  async (schedule) => {
    const data = drifting({ noiseVariance: [0, 9, 1, 4, 0.1, 2, 0] });
    const algorithms = [{ name: 'diffusion', stepSize: 0.1, force: true }];
    const experiment = small({
      topology: CHORDS,
      schedule,
      data,
      algorithms,
      trials: 1000,
      iterations: 60,
    });
    const [run] = (await simulate(experiment)).runs;
    expect(apart(run)).toBeLessThan(0.6);
    expect(
      apart({ msd: run.centroidError, predictedMsd: run.predictedCentroidError }),
    ).toBeLessThan(0.6);
  },
);

test('randomized gossip on a complete graph shrinks the error by 1 − 1 / (K − 1) in each iteration', async () => {
  const experiment = small({
    ...{ topology: { kind: 'complete', agents: 6 }, schedule: { kind: 'gossip' }, start: 'local' },
    ...{ iterations: 400, algorithms: [{ name: 'diffusion', stepSize: 0 }] },
  });
  const [{ curves, steadyStateMsd }] = (await predict(experiment)).runs;
  expect(curves.msd[50] / curves.msd[0] / 0.8 ** 50).toBeCloseTo(1, 8);
  // It ends before rounding would take over.
  expect(curves.msd.at(-1) / curves.msd[0] / 0.8 ** (curves.msd.length - 1)).toBeCloseTo(1, 2);
  expect(steadyStateMsd).toBe(0);
});

test('the largest stable step on a random network is where the predicted MSD turns to grow', async () => {
  const at = async (stepSize) => {
    const fields = { schedule: { kind: 'drops', rate: 0.7 }, iterations: 3000 };
    return (await predict(small({ ...fields, algorithms: named(['diffusion'], stepSize) })))
      .runs[0];
  };
  const limit = (await at(0.1)).largestStableStep;
  const [under, over] = [await at(0.99 * limit), await at(1.01 * limit)];
  expect(under.curves.msd.at(-1) / under.steadyStateMsd).toBeCloseTo(1, 6);
  expect([over.steadyStateMsd, over.curves.msd.at(-1) > 1e9]).toEqual([null, true]);
});

test('drift is predicted for every unified form, with a noise for each agent', async () => {
  const data = drifting({ noiseVariance: [0, 3, 0.5, 1] });
  const algorithms = named([...CONSENSUS, ...BASELINES], 0.05);
  const { runs } = await simulate(small({ data, algorithms, trials: 1000, iterations: 120 }));
  for (const run of runs) expect(apart(run), run.label).toBeLessThan(0.6);
});

test('with exact gradients the error is the lag alone, M σ_q² / (1 − (1 − μ)²)', async () => {
  const experiment = exact({ data: drifting({ modelVariance: 0 }), start: 1, trials: 2000 });
  const [{ steadyStateMsd }] = (await predict(experiment)).runs;
  expect(steadyStateMsd).toBeCloseTo(0.004 / (1 - 0.95 ** 2), 12);
  const [run] = (await simulate(experiment)).runs;
  expect(Math.abs(decibels(run.msd.at(-1) / steadyStateMsd))).toBeLessThan(0.3);
  expect(farthest(run.centroidError, run.msd)).toBeLessThan(1e-12);
});

test('with an l2 term, w° makes only a part of the move', async () => {
  // One step of 1 / (σ_h² + ρ) lands on w°, which then moves by half of σ_q in each coordinate.
  const experiment = exact({
    ...{
      data: drifting({ modelVariance: 0 }),
      cost: { kind: 'least-squares', l2: 1 },
      trials: 2000,
    },
    algorithms: named(['diffusion'], 0.5),
  });
  const [{ msd }] = (await simulate(experiment)).runs;
  expect(Math.abs(decibels(msd.at(-1) / 0.001))).toBeLessThan(0.3);
});

test('the best step for a drift beats those beside it, and a target just above its level is found', async () => {
  const experiment = (stepSize) =>
    small({ data: drifting(), algorithms: named(['diffusion'], stepSize) });
  const [{ tracking }] = (await predict(experiment(0.3))).runs;
  for (const factor of [0.97, 1.03]) {
    const [{ steadyStateMsd }] = (await predict(experiment(factor * tracking.stepSize))).runs;
    expect(steadyStateMsd).toBeGreaterThan(tracking.steadyStateMsd);
  }
  const targetAt = async (db) =>
    (await predict(experiment(0.3), { targetDb: decibels(tracking.steadyStateMsd) + db })).runs[0]
      .target;
  expect((await targetAt(0.05)).stepSize / tracking.stepSize).toBeCloseTo(1, 0);
  expect(await targetAt(-0.05)).toBeNull();
});

test.each([
  ['dgd', { kind: 'gossip' }, /any algorithm but diffusion/],
  ['diffusion', { kind: 'matching' }, /not matching/],
  ['diffusion', { kind: 'drops', rate: 0.1, meanLength: 4 }, /no bursts/],
  ['non-cooperative', { kind: 'random-agents', p: 0.5 }, /never sleep/],
])('%s under %j has no prediction', async (name, schedule, reason) => {
  const [run] = (await predict(small({ schedule, algorithms: named([name], 0.1) }))).runs;
  expect(run.noPrediction).toMatch(reason);
});
