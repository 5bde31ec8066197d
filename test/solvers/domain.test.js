import { afterAll, describe, expect, test } from 'vitest';
import { builtInAlgorithms } from '../../dist/core/algorithms/index.js';
import { Random } from '../../dist/core/random.js';
import { findOptimum } from '../../dist/core/solvers/optimum.js';
import { simulate } from '../../dist/index.js';
import { bitsOf, byLabel, decibels, farthest, named, small } from '../support/experiments.js';
import { blobs } from '../support/models.js';
import { cleanUp, scratch, written } from '../support/processes.js';
import { csvOf } from '../support/tables.js';
import { huber, inner, leastSquares, logistic, maybeYield, oracleOf, times } from './helpers.js';

afterAll(cleanUp);

const BALL = { kind: 'ball', radius: 1 };
const BOX = { kind: 'box', min: -0.25, max: 0.5 };
const PROJECTING = ['dgd', 'diffusion', 'non-cooperative', 'centralized', 'online-gradient'];
const towards = (model, fields) =>
  small({ data: { kind: 'linear-model', models: times(4, () => model) }, ...fields });

/** How far a point is from the Karush–Kuhn–Tucker conditions. */
function violation(w, gradient, domain, lambda) {
  const slopes = [...gradient].map((g, i) =>
    w[i] === 0 ? Math.sign(g) * Math.max(0, Math.abs(g) - lambda) : g + lambda * Math.sign(w[i]),
  );
  if (domain.kind === 'ball') {
    const outside = Math.sqrt(inner(w, w)) - domain.radius;
    const multiplier = outside > -1e-12 ? Math.max(0, -inner(slopes, w) / inner(w, w)) : 0;
    return Math.max(outside, ...slopes.map((g, i) => Math.abs(g + multiplier * w[i])));
  }
  const blocked = (g, i) => (w[i] === domain.min && g > 0) || (w[i] === domain.max && g < 0);
  const outside = [...w].map((x) => Math.max(domain.min - x, x - domain.max));
  return Math.max(...outside, ...slopes.map((g, i) => (blocked(g, i) ? 0 : Math.abs(g))));
}

describe.each([BALL, BOX])('w° in a $kind meets the optimality conditions', (domain) => {
  test.each([
    ['least squares', leastSquares, 6, 0],
    ['the lasso', leastSquares, 6, 0.3],
    ['the Huber loss', huber, 6, 0],
    ['separable classes', logistic, 6, 0],
    ['separable classes with l1', logistic, 6, 0.02],
    ['more unknowns than a Hessian is taken for', leastSquares, 520, 0.1, 0.1],
  ])('for %s', async (_, cost, dimension, lambda, l2 = 0) => {
    const random = new Random(['domain', dimension]);
    const model = times(dimension, () => 2 * random.normal());
    const rows = times(60, () => {
      const shared = 3 * random.normal();
      const h = times(dimension, (i) => shared + random.normal() * (1 + (i % 3)));
      return [...h, cost === logistic ? Math.sign(inner(h, model)) : inner(h, model)];
    });
    const oracle = oracleOf(cost, [rows], l2);
    const l1 = lambda > 0 ? { lambda, biases: [] } : undefined;
    const options = { agents: 1, dimension, quadratic: cost === leastSquares, l2, l1, domain };
    const w = await findOptimum(oracle, options, maybeYield);
    const [{ gradient }] = await oracle([w], false);
    expect(violation(w, gradient, domain, lambda)).toBeLessThan(1e-9);
  });
});

test('a face of minimizers is no w°', async () => {
  const twins = times(10, (r) => [r, r, 0.4 * r]);
  const options = { agents: 1, dimension: 2, quadratic: true, l2: 0, domain: BOX };
  await expect(findOptimum(oracleOf(leastSquares, [twins]), options, maybeYield)).rejects.toThrow(
    /no unique minimizer/,
  );
});

test.each([
  [BALL, 0, [0.6, -0.8]],
  [BOX, 0, [0.5, -0.25]],
  [BALL, 2, [1, -2].map((x) => x / Math.sqrt(5))],
  [{ kind: 'box', min: [-9, -1], max: 9 }, 2, [1, -1]],
])('in %o with l1 = %d, all that project end at %o', async (domain, l1, wanted) => {
  const algorithms = named(l1 ? PROJECTING.slice(0, -1) : PROJECTING, 0.2);
  const cost = { kind: 'least-squares', l1 };
  const fields = { domain, cost, algorithms, batch: 'full', iterations: 200 };
  const { optimum, runs } = await simulate(towards([3, -4], fields));
  expect(farthest(optimum, wanted)).toBeLessThan(1e-12);
  for (const { label, msd, predictedMsd } of runs) {
    expect(decibels(msd.at(-1)), label).toBeLessThan(-200);
    expect(predictedMsd).toBeUndefined();
  }
});

test.each([{ momentum: 0.5 }, { localSteps: 3 }, { compress: { kind: 'top-k', k: 1 } }])(
  'under %o the iterates stay in the domain, and end at w°',
  async (option) => {
    const algorithms = named(['dgd', 'diffusion'], 0.1).map((it) => ({ ...it, ...option }));
    const experiment = towards([3, -4], { domain: BALL, algorithms, iterations: 301 });
    for (const { finalIterates } of (await simulate(experiment)).runs)
      for (const w of finalIterates) expect(Math.hypot(...w)).toBeLessThan(1 + 1e-12);
    for (const { msd } of (await simulate({ ...experiment, batch: 'full' })).runs)
      expect(decibels(msd.at(-1))).toBeLessThan(-200);
  },
);

test('every other algorithm is refused, and ignoreDomain gives the run without one', async () => {
  const others = builtInAlgorithms.filter(({ accepts }) => !accepts?.domain);
  expect(others).toHaveLength(12);
  // That one has parameters with no default.
  for (const { name } of others.filter((it) => it.name !== 'uda'))
    await expect(
      simulate(small({ domain: BALL, seconds: 1, algorithms: named([name], 0.1) })),
    ).rejects.toThrow(/does not project/);
  const algorithms = named(['diffusion', 'extra'], 0.05);
  const ignoring = algorithms.map((it) => ({ ...it, ignoreDomain: true }));
  const [plain, ignored] = await Promise.all(
    [{ algorithms }, { algorithms: ignoring, domain: BALL }].map((it) =>
      simulate(towards([3, -4], it)),
    ),
  );
  expect(bitsOf(ignored)).toEqual(bitsOf(plain));
  for (const { notes } of ignored.runs) expect(notes.join()).toMatch(/runs without the domain/);
});

test('a run that ignores the domain has its own w°, and one that ignores proximity says so', async () => {
  const algorithms = [{ name: 'saddle-point' }, { name: 'dgd', stepSize: 0.1, ignoreDomain: true }];
  const fields = { domain: BALL, proximity: { gamma: 1 }, algorithms };
  const result = await simulate(towards([3, -4], fields));
  const { dgd, 'saddle-point': saddle } = byLabel(result);
  expect(farthest([result.optimum, dgd.optimum], [0.6, -0.8, 3, -4])).toBeLessThan(1e-12);
  expect(dgd.notes.join()).toMatch(/ignores proximity/);
  expect(saddle.notes.join()).not.toMatch(/ignores/);
});

test('agents in one block project, and oscillate, as lone ones do', async () => {
  const plugin = written(
    'lone.js',
    `export const algorithms = [{ name: 'lone', description: 'Diffusion', exchanges: 1,
       accepts: { domain: true }, init: () => ({}),
       *iterate(agent) { agent.descend(); (yield [agent.w]).mix(agent.w); agent.project(agent.w); } }];`,
  );
  const sweep = { 'algorithms.*.stepSize': [0.01, 3] };
  const fields = { domain: BALL, trials: 3, algorithms: named(['diffusion', 'lone'], 1), sweep };
  const { runs } = await simulate(towards([0.9, -0.9], fields), { plugins: [plugin] });
  const ends = runs.map(({ finalIterates, msd }) => [finalIterates, msd]);
  expect([ends[0], ends[2]]).toEqual([ends[1], ends[3]]);
  expect(runs.map(({ oscillating }) => oscillating)).toEqual([false, false, true, true]);
});

test('a w° that may drift to the boundary gives no MSD', async () => {
  const data = { kind: 'linear-model', models: times(4, () => [0, 0]), drift: 0.01 };
  const within = (radius) => simulate(small({ data, domain: { kind: 'ball', radius } }));
  const [near, far] = [await within(1), await within(20)];
  expect([near.runs[0].msd, near.notes.join()]).toEqual([null, expect.stringMatching(/drift/)]);
  expect(far.runs[0].msd).toEqual((await simulate(small({ data }))).runs[0].msd);
});

test.each([
  ['a ball', BALL, 0.2],
  ['a box that holds only the weights', { kind: 'box', min: -0.3, max: 0.3 }, 0.02],
])('softmax in %s ends at its w°', async (_, domain, start) => {
  const folder = scratch();
  written('rows', csvOf(blobs(90), 'a,b,c,kind'), folder);
  const experiment = small({
    cost: { kind: 'softmax', l2: 0.01 },
    data: { kind: 'file', path: 'rows' },
    algorithms: named(['centralized'], 0.5),
    batch: 'full',
    iterations: 3000,
    domain,
    start,
  });
  const { runs } = await simulate(experiment, { folder });
  expect(decibels(runs[0].msd.at(-1))).toBeLessThan(-160);
});
