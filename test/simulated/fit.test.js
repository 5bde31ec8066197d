import { afterAll, expect, test } from 'vitest';
import { simulate } from '../../dist/index.js';
import { tuningOf } from '../../dist/report/tuning.js';
import { decibels, farthest, named, small } from '../support/experiments.js';
import { times } from '../support/models.js';
import { cleanUp, written } from '../support/processes.js';

afterAll(cleanUp);

/** y = hᵀ1 + noise, whatever it declares. */
const plugin = written(
  'ones.js',
  `export const sources = [{
     name: 'ones',
     description: 'A linear model of ones.',
     parameters: {
       size: { type: 'integer', default: 4, description: 'M' },
       noise: { type: 'number', default: 5, description: 'Its deviation' },
       declares: { type: 'number', default: 1, description: 'Of each coordinate, or 0 for no truth' },
     },
     shape: ({ size }) => ({ dimension: size, width: size + 1 }),
     open: ({ size, noise, declares }) => ({
       truth: declares ? new Array(size).fill(declares) : undefined,
       sample(rows, at, _, random) {
         random.normals(rows, at, size, 1);
         rows[at + size] = noise * random.normal();
         for (let i = 0; i < size; i++) rows[at + size] += rows[at + i];
       },
     }),
   }];`,
);
const on = (data, fields) =>
  simulate(small({ data: { kind: 'ones', ...data }, ...fields }), { plugins: [plugin] });
const AT_THE_TRUTH = { start: 1, algorithms: named(['diffusion'], 0), evaluate: { points: 2 } };

test.each([
  ['its source', {}, {}],
  ['a source with no noise', { noise: 0 }, {}],
  ['a source of 70 unknowns', { size: 70 }, { topology: { kind: 'path', agents: 2 } }],
  ['the experiment', { declares: 0 }, { truth: [1, 1, 1, 1] }],
])('agents at the truth that %s declares have no error', async (_, data, fields) => {
  const { optimum, runs } = await on(data, { ...AT_THE_TRUTH, ...fields });
  const [{ msd, curves }] = runs;
  expect(optimum).toEqual(times(data.size ?? 4, () => 1));
  expect(msd.at(-1)).toBeLessThan(1e-28);
  expect(curves.gradientNorm.mean.at(-1)).toBeLessThan(1e-12);
});

test('near a declared w°, the suboptimality is half the squared distance', async () => {
  const { runs } = await on({}, { ...AT_THE_TRUTH, start: 1.001 });
  expect(runs[0].curves.suboptimality.mean[0] / 2e-6).toBeCloseTo(1, 1);
  expect(runs[0].notes.join()).not.toMatch(/not convex/);
});

test.each([
  ['a wrong truth', { declares: 1.2 }, {}, 1],
  ['a truth that l2 moves w° from', {}, { cost: { kind: 'least-squares', l2: 1 } }, 0.5],
  ['a truth outside the domain', {}, { domain: { kind: 'ball', radius: 1 } }, 0.5],
])('%s is not taken', async (_, data, fields, wanted) => {
  const { optimum } = await on(data, fields);
  expect(farthest(optimum, [wanted, wanted, wanted, wanted])).toBeLessThan(0.06);
});

test.each([4, 70])("a fit's error is σ² M / rows, for M = %d", async (size) => {
  const { notes } = await on({ size, declares: 0 }, { topology: { kind: 'path', agents: 2 } });
  const told = Number(/error of about (\S+) dB/.exec(notes.join())[1]);
  expect(Math.abs(told - decibels((25 * size) / 40_000))).toBeLessThan(1.5);
});

test("no MSD is reported at a fit's own error, and one well above it is", async () => {
  const target = { curve: 'msd', below: 0.005 };
  const [near] = (await on({ declares: 0 }, { ...AT_THE_TRUTH, trials: 2, target })).runs;
  expect([near.msd, near.centroidError, near.agents[0].msd]).toEqual([null, null, null]);
  expect(near.steadyState ?? near.bands.msd ?? near.curves.suboptimality).toBeUndefined();
  expect(near.reached).toBeFalsy();
  expect(near.notes.join()).toMatch(/MSD is left out/);
  const [far] = (await on({ declares: 0 }, { ...AT_THE_TRUTH, start: 2 })).runs;
  expect(far.msd.at(-1)).toBeCloseTo(4, 0);
});

test('tune prefers a run that ends too near the fit to have an MSD', async () => {
  const sweep = { 'algorithms.0.stepSize': [0.01, 0.5] };
  const fields = { iterations: 1000, batch: 32, target: { curve: 'msd', below: 0.1 }, sweep };
  const result = await on({ declares: 0 }, fields);
  const [near, far] = result.runs;
  expect([near.msd, far.msdBelow]).toEqual([null, undefined]);
  expect(near.reached.iteration).toBeGreaterThan(0);
  for (const by of ['msd', 'iterations'])
    expect(tuningOf(result, by).best[0].parameters).toEqual(near.parameters);
});

test('a run on a fitted w° has a loss curve to be judged by', async () => {
  const { runs } = await on({ declares: 0 }, { ...AT_THE_TRUTH, evaluate: undefined });
  expect(runs[0].curves.loss.mean.at(-1) / 12.5).toBeCloseTo(1, 1);
});

test('under batch: full, w° is the exact minimizer of the rows that the agents use', async () => {
  const algorithms = named(['exact-diffusion'], 0.5);
  const { runs } = await on({}, { algorithms, sweep: { batch: [1, 'full'] } });
  expect(decibels(runs[1].msd.at(-1))).toBeLessThan(-200);
});

test('built-in data is judged alike', async () => {
  const cameras = (noise) =>
    simulate(small({ cost: { kind: 'bearing' }, data: { kind: 'uav', noise } }));
  expect((await cameras(0)).optimum).toEqual([6, 4, 0]);
  // Noisy directions pull the minimizer towards the cameras.
  const { optimum, notes } = await cameras(0.1);
  expect(farthest(optimum, [6, 4, 0])).toBeGreaterThan(0.1);
  expect(notes.join()).toMatch(/fitted w° has an error/);
});
