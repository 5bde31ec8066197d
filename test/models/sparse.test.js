import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { logistic } from '../../core/objectives/logistic.ts';
import { TABLE_LIMITS } from '../../formats/tables/limits.ts';
import { simulate } from '../../dist/index.js';
import { bitsOf, decibels, farthest, named, online, small } from '../support/experiments.js';
import { asCsv, asLibsvm, sparseRows, times } from '../support/models.js';
import { cleanUp, written } from '../support/processes.js';
import { load, numbered } from '../tables/helpers.js';

afterAll(cleanUp);

function bothWays(rows, features, fields) {
  const csv = asCsv(rows, features);
  return [
    { kind: 'file', path: written('rows', asLibsvm(rows)), ...fields },
    { kind: 'file', path: written('rows.csv', csv.text), ...csv.fields, ...fields },
  ];
}

describe.each([
  ['least-squares', 12, (y) => y],
  ['least-squares', 140, (y) => y],
  ['logistic', 12, undefined],
])(
  '%s on %d sparse features has the iterates of the same table in full',
  (kind, features, targetOf) => {
    const rows = sparseRows(90, features, 4, targetOf);
    // The estimate of the steady state, which is not compared here, costs the cube of agents × features.
    const topology = { kind: 'ring', agents: features > 100 ? 2 : 4 };
    const algorithms = [
      ...named(['diffusion', 'diging'], 0.004),
      { name: 'extra', stepSize: 0.004, estimator: 'saga' },
    ];

    test.each(
      [true, false].flatMap((standardize) => [1, 3, 'full'].map((batch) => [standardize, batch])),
    )('with standardize: %s and batch: %s', async (standardize, batch) => {
      const [sparse, dense] = await Promise.all(
        bothWays(rows, features, { standardize, holdout: 0.2, split: 'sorted' }).map((data) =>
          simulate(
            small({
              topology,
              cost: { kind, l2: 0.01 },
              data,
              batch,
              algorithms,
              iterations: 30,
              trials: 2,
            }),
          ),
        ),
      );
      expect(farthest(sparse.optimum, dense.optimum)).toBeLessThan(1e-10);
      sparse.runs.forEach(({ finalIterates, curves, model }, i) => {
        expect(finalIterates).toEqual(dense.runs[i].finalIterates);
        expect(farthest(curves.loss.mean, dense.runs[i].curves.loss.mean)).toBeLessThan(1e-12);
        expect(
          farthest(Object.values(model.holdout), Object.values(dense.runs[i].model.holdout)),
        ).toBeLessThan(1e-12);
      });
    });
  },
);

test('late feedback and regret read sparse rows as they do full ones', async () => {
  const algorithms = [0, 3].map((rounds) => ({
    name: 'saddle-point',
    label: rounds,
    feedbackDelay: { kind: 'constant', rounds },
  }));
  const [sparse, dense] = await Promise.all(
    bothWays(sparseRows(60, 5, 2), 5, { standardize: false }).map((data) =>
      simulate(online({ data, algorithms })),
    ),
  );
  const figures = ({ runs }) => runs.map(({ finalIterates, regret }) => [finalIterates, regret]);
  expect(figures(sparse)).toEqual(figures(dense));
});

test('a column far from 0 costs the solver no digits', async () => {
  const rows = sparseRows(80, 6, 2)
    .map(({ pairs, target }) => ({
      target,
      pairs: pairs.map(([i, x]) => [i, i ? x : 1e9 + 100 * x]),
    }))
    .slice(1);
  const [sparse, dense] = await Promise.all(
    bothWays(rows, 6).map((data) =>
      simulate(small({ cost: { kind: 'logistic', l2: 0.01 }, data })),
    ),
  );
  expect(farthest(sparse.optimum, dense.optimum)).toBeLessThan(1e-13);
});

test('features in any order, indices out of order and written zeros give the same rows', async () => {
  const { rows } = await load('1 3:5 1:2 2:0\n-1 qid:4 2:7\n', {
    features: [3, 1, 2],
    standardize: false,
  });
  expect(rows).toEqual([
    [
      [5, 2, 0, 1, 1],
      [0, 0, 7, 1, -1],
    ],
  ]);
});

describe('50,000 features', () => {
  const rows = sparseRows(6000, 50_000, 10);
  const text = asLibsvm(rows);

  test('take memory by their nonzeros, and are standardized as they would be in full', async () => {
    const { parts, plan } = await load(
      text,
      {},
      { cost: logistic, agents: numbered(2), inFull: false },
    );
    const bytes = Object.values(parts[0].training).reduce(
      (sum, it) => sum + (it.byteLength ?? 0),
      0,
    );
    expect(bytes).toBeLessThan(3000 * 12 * 14 + 50_001 * 8);
    for (const i of [0, rows[1].pairs[1][0]]) {
      const column = rows.map(({ pairs }) => pairs.find(([place]) => place === i)?.[1] ?? 0);
      const mean = column.reduce((a, b) => a + b) / 6000;
      const deviation = Math.sqrt(column.reduce((sum, x) => sum + (x - mean) ** 2, 0) / 6000);
      expect(
        farthest([plan.features[i].shift, plan.features[i].scale], [mean, deviation]),
      ).toBeLessThan(1e-13);
    }
  });

  test('have a w°, which exact gradients reach on any number of threads', async () => {
    const data = { kind: 'file', path: written('wide', text) };
    const fields = {
      // So few iterations suffice only if every coordinate is as stiff.
      cost: { kind: 'logistic', l2: 5, l2Intercept: true },
      data,
      topology: { kind: 'ring', agents: 2 },
      batch: 'full',
      iterations: 60,
      trials: 2,
    };
    const experiment = small({
      ...fields,
      evaluate: { points: 2 },
      algorithms: named(['exact-diffusion'], 0.04),
    });
    const result = await simulate(experiment, { threads: 1 });
    const { msd } = result.runs[0];
    expect(decibels(msd.at(-1) / msd[0])).toBeLessThan(-60);
    expect(JSON.stringify(bitsOf(await simulate(experiment, { threads: 2 })))).toBe(
      JSON.stringify(bitsOf(result)),
    );
  });

  test('are refused where a category needs them in full', async () => {
    const { numbers } = TABLE_LIMITS;
    expect(6000 * 50_000).toBeGreaterThan(numbers);
    // The refusal comes once the limit is reached, and the true one would first fill 2 GB.
    TABLE_LIMITS.numbers = numbers / 100;
    onTestFinished(() => void (TABLE_LIMITS.numbers = numbers));
    await expect(load(text, {}, { cost: logistic, inFull: false })).resolves.toBeDefined();
    await expect(load(text, { categories: [1] })).rejects.toThrow(/too large/);
  });
});

test('softmax on very sparse rows follows the same table in full', async () => {
  const rows = sparseRows(80, 90, 2, (y) => Math.round(Math.tanh(y)));
  const [sparse, dense] = await Promise.all(
    bothWays(rows, 90, { holdout: 0.2 }).map((data) =>
      simulate(small({ cost: { kind: 'softmax' }, data, batch: 3, iterations: 20 })),
    ),
  );
  expect(farthest(sparse.runs[0].finalIterates, dense.runs[0].finalIterates)).toBeLessThan(1e-12);
  expect(times(2, (i) => [sparse, dense][i].runs[0].model.holdout)[0]).toEqual(
    dense.runs[0].model.holdout,
  );
});
