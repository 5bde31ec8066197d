import { describe, expect, test } from 'vitest';
import { simulate } from '../../dist/index.js';
import {
  BASELINES,
  byLabel,
  CONSENSUS,
  CORRECTED,
  farthest,
  named,
  small,
} from '../support/experiments.js';

const GRAPHS = {
  path: { kind: 'path', agents: 5 },
  'even ring': { kind: 'ring', agents: 8 },
  star: { kind: 'star', agents: 6 },
  grid: { kind: 'grid', rows: 4, columns: 4 },
};
const [I, A, L, HALF, REST, L2] = [[1], [0, 1], [1, -1], [0.5, 0.5], [0.5, -0.5], [1, -2, 1]];
const UNIFIED = {
  dgd: [I, [0], L],
  diffusion: [A, [0], [0]],
  extra: [I, REST, REST],
  'exact-diffusion': [HALF, REST, [0]],
  diging: [I, L2, [1, 0, -1]],
  next: [A, L2, L],
  'aug-dgm': [[0, 0, 1], L2, [0]],
};

describe.each(Object.entries(GRAPHS))('on a %s', (_, topology) => {
  test.each([
    ['least-squares', { kind: 'least-squares' }, 0.05],
    ['logistic with l2', { kind: 'logistic', l2: 0.5 }, 0.08],
  ])(
    'with exact gradients of %s, the corrected reach w° and the others stop short',
    async (_, cost, step) => {
      const algorithms = named([...CONSENSUS, ...BASELINES], step);
      const runs = byLabel(
        await simulate(small({ topology, cost, algorithms, batch: 'full', iterations: 2000 })),
      );
      for (const name of [...CORRECTED, 'centralized'])
        expect(runs[name].msd.at(-1), name).toBeLessThan(1e-20);
      for (const name of ['dgd', 'diffusion']) {
        expect(runs[name].msd.at(-1), name).toBeGreaterThan(1e-5);
        expect(runs[name].msd.at(-1), name).toBeLessThan(runs['non-cooperative'].msd.at(-1) / 3);
      }
    },
  );

  test('each named algorithm equals its uda form', async () => {
    const forms = Object.entries(UNIFIED).map(([name, [combine, dual, penalty]]) => ({
      ...{ name: 'uda', label: `uda ${name}`, stepSize: 0.03, combine, dual, penalty },
    }));
    const algorithms = [...named(CONSENSUS, 0.03), ...forms];
    const runs = byLabel(
      await simulate(small({ topology, algorithms, start: [0.5, -1], batch: 2 })),
    );
    for (const name of CONSENSUS) {
      expect(
        farthest(runs[name].finalIterates, runs[`uda ${name}`].finalIterates),
        name,
      ).toBeLessThan(1e-11);
    }
  });
});

test('the bias of DGD and diffusion is O(μ²)', async () => {
  const sweep = { 'algorithms.*.stepSize': [0.002, 0.004] };
  const { runs } = await simulate(
    small({ algorithms: named(['dgd', 'diffusion'], 1), batch: 'full', iterations: 15_000, sweep }),
  );
  const [dgd, diffusion, dgdTwice, diffusionTwice] = runs.map(({ msd }) => msd.at(-1));
  expect(farthest([dgdTwice / dgd, diffusionTwice / diffusion], [4, 4])).toBeLessThan(0.05);
});

test('the MSD is the centroid error plus the disagreement, and w° is the mean model', async () => {
  const models = [
    [1, 2],
    [3, 0],
    [-1, 1],
    [5, 5],
  ];
  const result = await simulate(small({ trials: 7, data: { kind: 'linear-model', models } }));
  const [{ msd, centroidError, disagreement, iterations }] = result.runs;
  expect(farthest(result.optimum, [2, 2])).toBeLessThan(1e-14);
  expect(
    farthest(
      msd,
      centroidError.map((error, i) => error + disagreement[i]),
    ),
  ).toBeLessThan(1e-13);
  expect([iterations[0], msd[0]]).toEqual([0, 8]);
});

test('a decaying step follows its closed form', async () => {
  const stepSize = { kind: 'decaying', initial: 0.5, offset: 3, power: 0.7 };
  const data = { kind: 'linear-model', models: [[2]] };
  const lone = { topology: { kind: 'path', agents: 1 }, data, batch: 'full', iterations: 20 };
  const { runs } = await simulate(small({ ...lone, algorithms: [{ name: 'dgd', stepSize }] }));
  let error = 2;
  for (let i = 0; i < 20; i++) error *= 1 - 0.5 / (1 + i / 3) ** 0.7;
  expect(runs[0].finalIterates[0][0]).toBeCloseTo(2 - error, 13);
});

test('a run that blows up is named, keeps a finite curve, and lets the others go on', async () => {
  const algorithms = [
    { name: 'dgd', stepSize: 30 },
    { name: 'dgd', label: 'slowly', stepSize: 2.2 },
    { name: 'diffusion', stepSize: 0.05 },
  ];
  const { runs } = await simulate(small({ algorithms, batch: 'full' }));
  expect(runs.map(({ status }) => status)).toEqual(['diverged', 'diverged', 'completed']);
  expect(runs[0].reason).toMatch(/^agent \d blew up at iteration 6\d$/);
  expect(runs[1].reason).toMatch(/ran away by iteration \d+, and agent \d/);
  expect(runs[0].msd.length).toBe(runs[0].iterations.length);
  expect(runs[0].msd.length).toBeGreaterThan(50);
  expect(runs[0].msd.every(Number.isFinite)).toBe(true);
});

test("a result's experiment can be run again as it is", async () => {
  const first = await simulate(
    small({ topology: { kind: 'erdos-renyi', agents: 6, p: 0.5 }, sweep: { seed: [1, 2] } }),
  );
  expect(await simulate(first.experiment)).toEqual(first);
  expect(first.runs[1].graph.edges).not.toEqual(first.graph.edges);
  expect(first.runs[1].optimum).not.toEqual(first.optimum);
});

test('a sweep runs every combination, and no algorithm for values that concern only another', async () => {
  const algorithms = [
    { name: 'dgd', label: 'μ 0.1', stepSize: 0.1 },
    { name: 'diffusion', stepSize: 0.05 },
  ];
  const sweep = { iterations: [10, 20], 'algorithms.μ 0.1.stepSize': [0.01, 0.02] };
  const { runs } = await simulate(small({ algorithms, sweep }));
  expect(runs.map(({ label, parameters }) => [label, ...Object.values(parameters)].join())).toEqual(
    [
      ...['μ 0.1,10,0.01', 'diffusion,10', 'μ 0.1,10,0.02'],
      ...['μ 0.1,20,0.01', 'diffusion,20', 'μ 0.1,20,0.02'],
    ],
  );
  const alone = await simulate(small({ iterations: 20, algorithms: named(['dgd'], 0.02) }));
  expect(runs[5].msd).toEqual(alone.runs[0].msd);
});

test('past the budget for vectors the split is null and the MSD stays', async () => {
  const { runs } = await simulate(
    small({ data: { kind: 'linear-model', dimension: 50_000 }, batch: 'full' }),
  );
  expect(runs[0]).toMatchObject({ centroidError: null, disagreement: null });
  expect(runs[0].msd).toHaveLength(101);
});

test("a swept run derives its data's defaults as it would alone", async () => {
  const data = { kind: 'linear-model', models: [[1], [2], [3], [4]] };
  const wider = data.models.map(([x]) => [x, x]);
  const { runs } = await simulate(small({ data, sweep: { 'data.models': [data.models, wider] } }));
  expect(runs.map(({ finalIterates }) => finalIterates[0].length)).toEqual([1, 2]);
});
