import { afterAll, describe, expect, test } from 'vitest';
import { Random } from '../../dist/core/random.js';
import { simulate } from '../../dist/index.js';
import { summaryText } from '../../dist/report/summary.js';
import {
  BASELINES,
  byLabel,
  CORRECTED,
  decibels,
  farthest,
  named,
  small,
} from '../support/experiments.js';
import { blobs, times } from '../support/models.js';
import { cleanUp, root, written } from '../support/processes.js';
import { csvOf } from '../support/tables.js';

afterAll(cleanUp);

const inner = (a, b) => a.reduce((sum, x, i) => sum + x * b[i], 0);
const fileOf = (rows, fields) => ({
  ...{
    kind: 'file',
    path: written('rows.csv', csvOf(rows, '')),
    header: false,
    standardize: false,
  },
  ...{ features: times(rows[0].length - 1, (i) => i + 1), ...fields },
});

/** Columns that share `alike` of their variance, of which the first three matter. */
function regression(count, features, alike = 0) {
  const random = new Random(['lasso', count, features]);
  return times(count, () => {
    const common = Math.sqrt(alike) * random.normal();
    const h = times(features, () => common + Math.sqrt(1 - alike) * random.normal());
    return [...h, 5 + 2 * h[0] - 3 * h[1] + h[2] + 0.3 * random.normal()];
  });
}

const SLOPES = {
  'least-squares': (p, y) => p - y,
  logistic: (p, y) => -y / (1 + Math.exp(y * p)),
};

describe('w° meets the optimality conditions', () => {
  test.each([
    ['with more rows than unknowns', 80, 10, 0, { l1: 0.2 }],
    ['with fewer rows than unknowns', 20, 60, 0, { l1: 0.1 }],
    ['with nearly as many nonzeros as rows', 20, 60, 0, { l1: 1e-4 }],
    ['with columns that are much alike', 60, 40, 0.9999, { l1: 0.001 }],
    ['beside l2', 20, 60, 0.5, { l1: 0.1, l2: 0.2 }],
    ['without a Hessian', 60, 700, 0, { l1: 0.1 }],
    ['without a Hessian, on columns that are alike', 60, 700, 0.8, { l1: 0.02 }],
    ['for separable classes', 20, 60, 0, { kind: 'logistic', l1: 0.01 }],
    ['for classes, without a Hessian', 60, 700, 0, { kind: 'logistic', l1: 0.03 }],
    ['where l1 leaves only the intercept', 40, 5, 0, { l1: 100 }],
  ])('%s', async (_, count, features, alike, fields) => {
    const cost = { kind: 'least-squares', l2: 0, ...fields };
    const target = (y) => (cost.kind === 'logistic' ? Math.sign(y - 5) : y);
    const rows = regression(count, features, alike).map((row) => row.with(-1, target(row.at(-1))));
    const { optimum: w, notes } = await simulate(
      small({ cost, data: fileOf(rows), iterations: 1 }),
    );
    expect(w, notes.join()).not.toBeNull();
    const gradient = w.map((x, i) => (i < features ? cost.l2 * x : 0));
    for (const row of rows) {
      const h = row.with(-1, 1);
      const slope = SLOPES[cost.kind](inner(h, w), row.at(-1));
      h.forEach((x, i) => (gradient[i] += (slope * x) / count));
    }
    const violations = gradient.map((g, i) =>
      i === features
        ? Math.abs(g)
        : w[i]
          ? Math.abs(g + cost.l1 * Math.sign(w[i]))
          : Math.abs(g) - cost.l1,
    );
    expect(Math.max(...violations)).toBeLessThan(1e-11);
    const zeros = w.filter((x) => x === 0).length;
    expect(zeros).toBeGreaterThan(0);
    expect(notes).toContain(
      `With l1 = ${cost.l1}, w° is zero in ${zeros} of its ${features} coefficients.`,
    );
  });

  test('and is the soft threshold of the mean model on generated data', async () => {
    const data = {
      kind: 'linear-model',
      regressorVariance: 2,
      models: times(4, (k) => [k, -0.1 * k, -2 * k]),
    };
    const result = await simulate(
      small({
        cost: { kind: 'least-squares', l1: 1 },
        data,
        start: 'local',
        algorithms: named(['non-cooperative'], 0.1),
        batch: 'full',
      }),
    );
    expect(farthest(result.optimum, [1, 0, -2.5])).toBeLessThan(1e-14);
    // Each starts at its own minimizer, and so stays there.
    expect(farthest(result.runs[0].finalIterates[3], [2.5, 0, -5.5])).toBeLessThan(1e-13);
  });

  test.each([8, 600])(
    'and there is none if one of %d columns that matters is there twice',
    async (features) => {
      const rows = regression(40, features).map((row) => row.with(5, row[0]));
      const result = await simulate(
        small({ cost: { kind: 'least-squares', l1: 0.1 }, data: fileOf(rows), iterations: 1 }),
      );
      expect(result.optimum).toBeNull();
      expect(result.notes.join()).toMatch(/no unique minimizer.*cost.l2/);
    },
  );

  test('and an agent with one class has no minimizer of its own', async () => {
    const data = fileOf(blobs(40, 2, ['a', 'b']), { split: 'sorted' });
    const experiment = small({ cost: { kind: 'logistic', l1: 0.1 }, data, start: 'local' });
    await expect(simulate(experiment)).rejects.toThrow(/start: local needs one minimizer/);
  });
});

test('in the example, nids and pg-extra reach w° and its zeros, and the summary counts them', async () => {
  const result = await simulate(`${root}/examples/lasso.yaml`);
  const zeros = result.optimum.map((x) => x === 0);
  const { nids, 'pg-extra': extra, diffusion } = byLabel(result);
  for (const run of [nids, extra]) {
    expect(decibels(run.msd.at(-1))).toBeLessThan(-200);
    for (const w of run.finalIterates) expect(w.map((x) => x === 0)).toEqual(zeros);
    expect(run.curves.zeroCoefficients.mean.at(-1)).toBe(zeros.filter(Boolean).length);
    expect(run.curves.gradientNorm).toBeUndefined();
    expect(run.noPrediction).toMatch(/no l1/);
  }
  expect(decibels(diffusion.msd.at(-1))).toBeGreaterThan(-20);
  expect(summaryText(result)).toMatch(/zeroCoefficients[^]*zero in 21 of its 40 coefficients/);
});

test('the loss has both penalties, which leave the intercept out', async () => {
  const rows = [
    [1, 2],
    [-1, 4],
    [1, 2],
    [-1, 4],
  ];
  const fields = {
    cost: { kind: 'least-squares', l1: 10, l2: 1 },
    data: fileOf(rows),
    start: [2, 3],
  };
  const [{ curves }] = (await simulate(small(fields))).runs;
  expect(curves.loss.mean[0]).toBeCloseTo(0.5 * 9 + 10 * 2 + 0.5 * 4, 12);
});

test('without l1, nids is Exact diffusion and pg-extra is EXTRA, with their predictions', async () => {
  const algorithms = named(['nids', 'pg-extra', 'exact-diffusion', 'extra'], 0.05);
  const { runs } = await simulate(small({ algorithms }));
  const [first, second, ...plain] = runs.map((run) => [run.finalIterates, run.predictedMsd]);
  expect([first, second]).toEqual(plain);
});

test('nids and pg-extra follow their recursions in z under a decaying step', async () => {
  const [models, l1] = [
    [
      [2, 0.3],
      [-0.5, 0.1],
    ],
    0.3,
  ];
  const stepSize = { kind: 'decaying', initial: 0.5, offset: 5 };
  const fields = {
    cost: { kind: 'least-squares', l1 },
    data: { kind: 'linear-model', models },
    start: 1,
  };
  const topology = { kind: 'edges', edges: [[0, 1]] };
  const { runs } = await simulate(
    small({
      ...fields,
      topology,
      batch: 'full',
      iterations: 9,
      algorithms: named(['nids', 'pg-extra'], stepSize),
    }),
  );
  const mix = ([a, b]) => [(a + b) / 2, (a + b) / 2];
  const half = (v) => mix(v).map((x, k) => (x + v[k]) / 2);
  for (const { label, finalIterates } of runs) {
    for (const i of [0, 1]) {
      let [w, z, before, pulled] = [
        [1, 1],
        [1, 1],
        [1, 1],
        [0, 0],
      ];
      for (let t = 0; t < 9; t++) {
        const step = 0.5 / (1 + t / 5);
        const pull = w.map((x, k) => step * (x - models[k][i]));
        const sent = half(w.map((x, k) => 2 * x - before[k] - pull[k] + pulled[k]));
        z = z.map((it, k) =>
          label === 'nids'
            ? it - w[k] + sent[k]
            : it + mix(w)[k] - half(before)[k] - pull[k] + pulled[k],
        );
        [before, pulled] = [w, pull];
        w = z.map((x) => Math.sign(x) * Math.max(0, Math.abs(x) - step * l1));
      }
      expect(
        farthest(
          finalIterates.map((it) => it[i]),
          w,
        ),
        label,
      ).toBeLessThan(1e-14);
    }
  }
});

const lasso = (fields) => small({ cost: { kind: 'least-squares', l1: 0.1 }, ...fields });

test('centralized, and nids with SAGA and compression, reach w°', async () => {
  const data = fileOf(regression(40, 6));
  const algorithms = [
    { name: BASELINES[1], stepSize: 0.03, estimator: 'saga' },
    { name: 'nids', stepSize: 0.03, estimator: 'saga', compress: { kind: 'quantize', bits: 8 } },
  ];
  for (const { msd } of (await simulate(lasso({ data, algorithms, iterations: 3000 }))).runs)
    expect(decibels(msd.at(-1))).toBeLessThan(-150);
});

test.each([
  ...[...CORRECTED, 'push-pull', 'online-gradient'].map((name) => [
    { algorithms: named([name], 0.1) },
    /algorithms.0.name: .* no proximal step.*nids, pg-extra/,
  ]),
  [
    { algorithms: [{ name: 'nids', stepSize: 0.1, momentum: 0.5 }] },
    /momentum: needs a cost with no l1/,
  ],
  [
    { algorithms: named(['nids'], 0.1), schedule: { kind: 'gossip' } },
    /nids needs .* With l1, diffusion/,
  ],
  [
    { data: { kind: 'linear-model', dimension: 2, drift: 0.1 } },
    /data.drift: needs a cost with no l1/,
  ],
  [{ target: { curve: 'gradientNorm', below: 1 } }, /gradientNorm needs a smooth cost/],
  [{ cost: { kind: 'least-squares', l1: -1 } }, /cost.l1: must be at least 0/],
])('%j is refused', (fields, reason) => expect(simulate(lasso(fields))).rejects.toThrow(reason));

describe("a plugin's", () => {
  const plugins = [
    written(
      'mine.js',
      `
      const descent = (name, prox) => ({ name, description: '', exchanges: 1, init: () => ({}),
        *iterate(agent) { agent.descend(); (yield [agent.w]).mix(agent.w); if (prox) agent.prox(agent.w); } });
      export default { algorithms: [descent('with', true), descent('without', false)] };`,
    ),
  ];

  test('algorithm takes l1 by calling agent.prox, and fails if it does not', async () => {
    const { runs } = await simulate(
      lasso({ algorithms: named(['diffusion', 'with', 'without'], 0.05) }),
      { plugins },
    );
    expect(runs[1].finalIterates).toEqual(runs[0].finalIterates);
    expect(runs[2]).toMatchObject({
      status: 'failed',
      reason: expect.stringMatching(/did not call agent.prox/),
    });
  });

  test('cost is refused if it has a parameter l1', async () => {
    const own = written(
      'own.js',
      `export default { costs: [{ name: 'own', description: '', target: 'number',
        parameters: { l1: { type: 'number', description: '' } },
        loss: (p, y) => (p - y) ** 2 / 2, slope: (p, y) => p - y, curvature: () => 1 }] };`,
    );
    await expect(simulate(small(), { plugins: [own] })).rejects.toThrow(
      /own has a parameter l1, .* Rename it/,
    );
  });
});

test('a coefficient that only rounding keeps from 0 counts as 0', async () => {
  const fields = { start: [1, 1e-17], iterations: 1, algorithms: named(['nids'], 0) };
  expect((await simulate(lasso(fields))).runs[0].curves.zeroCoefficients.mean).toEqual([1, 1]);
});
