import { expect, test } from 'vitest';
import { run, simulate } from '../../dist/index.js';
import { byLabel, decibels, named } from '../support/experiments.js';

const folder = process.env.PEERGRAD_REAL_DATA;
const ring = (agents) => ({ kind: 'ring', agents });
const table = (topology, cost, data, fields) => ({
  warmUp: 'never',
  topology,
  cost,
  data: { kind: 'file', ...data },
  ...fields,
});

test('wine quality over 8 real nodes gives the known figures', async () => {
  const fields = {
    batch: 'full',
    iterations: 6000,
    algorithms: named(['diffusion', 'exact-diffusion'], 0.05),
  };
  const { optimum, runs, model } = await run(
    table(ring(8), { kind: 'least-squares' }, { path: 'tables/winequality-red.csv' }, fields),
    { folder },
  );
  expect([0, 1, 11].map((i) => optimum[i].toFixed(6))).toEqual([
    '0.043666',
    '-0.193936',
    '5.636003',
  ]);
  expect(decibels(runs[0].msd.at(-1))).toBeCloseTo(-36.5, 1);
  expect(decibels(runs[1].msd.at(-1))).toBeCloseTo(-179, 0);
  expect(model.coefficients.at(-1).column).toBe('alcohol');
});

test('five robots, each reading only its own file, all end within 6 cm of the landmark', async () => {
  const late = { feedbackDelay: { kind: 'uniform', max: 10 } };
  const fields = {
    ...{
      iterations: 5000,
      truth: [3.142338, 4.000307],
      proximity: { gamma: 0.01 },
      domain: { kind: 'ball', radius: 20 },
    },
    algorithms: [
      { name: 'saddle-point', ...late },
      { name: 'online-gradient', ...late },
    ],
  };
  const experiment = table(
    ring([1, 2, 3, 4, 5]),
    { kind: 'bearing' },
    { path: 'robots/robot{agent}.csv', order: 'file' },
    fields,
  );
  const { 'saddle-point': together, 'online-gradient': alone } = byLabel(
    await run(experiment, { folder }),
  );
  expect(Math.max(...together.agents.map(({ distanceToTruth }) => distanceToTruth))).toBeLessThan(
    0.06,
  );
  expect(Math.abs(together.totalLoss / 2010 - 1)).toBeLessThan(0.05);
  expect(Math.abs(alone.totalLoss / 2550 - 1)).toBeLessThan(0.05);
});

test.each([
  [{ path: 'tables/wdbc.data', target: 2, split: 'sorted' }, 0.93],
  [{ path: 'tables/heart_scale' }, 0.7],
  [{ path: 'tables/a1a' }, 0.75],
])('%j is classified on real nodes, and scored on held-out rows', async (data, least) => {
  const fields = { batch: 8, iterations: 1500, algorithms: named(['exact-diffusion'], 0.02) };
  const experiment = table(
    ring(4),
    { kind: 'logistic', l2: 0.05 },
    { ...data, holdout: 0.25 },
    fields,
  );
  const [real] = (await run(experiment, { folder })).runs;
  expect(real.model.holdout.accuracy).toBeGreaterThan(least);
  expect((await simulate(experiment, { folder })).runs[0].finalIterates).toEqual(
    real.finalIterates,
  );
});

test('on raw a1a, Aug-DGM reaches −60 dB in the known iterations, and under sign in a tenth of the bytes', async () => {
  const algorithms = [
    null,
    { kind: 'quantize', bits: 4, consensusStep: 1 },
    { kind: 'top-k', k: 12, consensusStep: 0.2 },
    { kind: 'sign', consensusStep: 0.2 },
    { kind: 'sign' },
  ].map((compress, label) => ({ name: 'aug-dgm', label, stepSize: 0.5, compress }));
  const fields = {
    batch: 'full',
    iterations: 2000,
    algorithms,
    target: { curve: 'msd', below: 1e-6 },
  };
  const data = { path: 'tables/a1a', standardize: false, intercept: false };
  const { runs } = await simulate(table(ring(9), { kind: 'logistic', l2: 0.01 }, data, fields), {
    folder,
  });
  const reached = runs.map((it) => it.reached);
  [1107, 1107, 1337, 1431].forEach((known, i) =>
    expect(reached[i].iteration / known).toBeCloseTo(1, 1),
  );
  expect(reached[0].bytes / reached[3].bytes).toBeGreaterThan(10);
  // The default consensus step is stable, and slower.
  expect(runs[4].msd.at(-1)).toBeLessThan(1e-4);
});

test.each([
  [{ kind: 'least-squares' }, { path: 'tables/winequality-red.csv' }, 0.005],
  [
    { kind: 'logistic', l2: 0.05, l2Intercept: true },
    { path: 'tables/wdbc.data', target: 2 },
    0.02,
  ],
])(
  'the approximate steady state of %j on %j is within 0.5 dB of the measured level',
  async (cost, data, step) => {
    const fields = {
      iterations: 60_000,
      trials: 16,
      algorithms: named(['diffusion', 'exact-diffusion'], step),
    };
    for (const run of (await simulate(table(ring(8), cost, data, fields), { folder })).runs) {
      const late = run.msd.filter((_, i) => run.iterations[i] > 20_000);
      const measured = late.reduce((a, b) => a + b) / late.length;
      expect(Math.abs(decibels(run.approximateSteadyStateMsd / measured)), run.label).toBeLessThan(
        0.5,
      );
    }
  },
);
