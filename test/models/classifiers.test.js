import { afterAll, describe, expect, test } from 'vitest';
import { simulate, validate } from '../../dist/index.js';
import { reportFiles } from '../../dist/report/index.js';
import { bitsOf, decibels, farthest, named, small } from '../support/experiments.js';
import { blobs, times } from '../support/models.js';
import { cleanUp, written } from '../support/processes.js';
import { csvOf, rowsOf } from '../support/tables.js';

afterAll(cleanUp);

const fileOf = (rows, fields) => ({
  kind: 'file',
  path: written('trees.csv', csvOf(rows, 'a,b,c,kind')),
  ...fields,
});
const [training, testing] = [blobs(201), blobs(90, 3, undefined, 2)];
const data = fileOf(training, { test: { path: fileOf(testing).path } });
const MLP = { kind: 'mlp', hidden: [6] };
const on = (cost, fields) => small({ cost, data, batch: 4, ...fields });
const best = (scores) => scores.indexOf(Math.max(...scores));

describe('softmax', () => {
  test("with l2 has a w°, which Exact diffusion reaches, and a model in the file's units", async () => {
    const fields = { batch: 'full', iterations: 600, algorithms: named(['exact-diffusion'], 0.5) };
    const {
      model,
      runs: [run],
    } = await simulate(on({ kind: 'softmax', l2: 0.05 }, fields));
    expect(decibels(run.msd.at(-1))).toBeLessThan(-100);
    expect(model.classes.map(({ label }) => label)).toEqual(['ash', 'elm', 'oak']);
    const scoresOf = (row) =>
      model.classes.map((it) =>
        it.coefficients.reduce((sum, { value }, i) => sum + value * row[i], it.intercept),
      );
    const right = testing.filter((row) => model.classes[best(scoresOf(row))].label === row[3]);
    expect(right.length).toBeGreaterThan(75);
    expect(run.model.holdout).toEqual({
      rows: 90,
      accuracy: expect.closeTo(right.length / 90, 12),
    });
    expect(run.curves.testAccuracy.mean.at(-1)).toBe(run.model.holdout.accuracy);
  });

  test('on two classes is the logistic cost of the difference of its two models', async () => {
    const two = { data: fileOf(blobs(80, 3, ['no', 'yes'])) };
    const { optimum } = await simulate(on({ kind: 'softmax', l2: 0.2 }, two));
    const logistic = await simulate(on({ kind: 'logistic', l2: 0.1 }, two));
    expect(
      farthest(
        times(4, (i) => optimum[4 + i] - optimum[i]),
        logistic.optimum,
      ),
    ).toBeLessThan(1e-12);
  });

  test('with no l2 runs, and says why it has no w°', async () => {
    const { optimum, notes, runs } = await simulate(on({ kind: 'softmax' }));
    expect([optimum, runs[0].msd]).toEqual([null, null]);
    expect(notes.join()).toMatch(/no w°.*set cost.l2/);
    expect(runs[0].curves.loss.mean[0]).toBeCloseTo(Math.log(3), 14);
  });

  test('orders its classes over all agents, and numbers by value', async () => {
    const rows = blobs(60, 3, [10, 9, 100]);
    const {
      runs: [run],
    } = await simulate(on({ kind: 'softmax' }, { data: fileOf(rows, { split: 'sorted' }) }));
    expect(run.classes).toEqual(['9', '10', '100']);
    expect([run.agents[0].classRows, run.agents[3].classRows]).toEqual([
      [15, 0, 0],
      [0, 0, 15],
    ]);
  });

  test('stays finite on scores that would overflow', async () => {
    const { runs } = await simulate(
      on({ kind: 'softmax' }, { start: times(12, (i) => 500 * (i % 5)), iterations: 3 }),
    );
    expect(runs[0].status).toBe('completed');
    expect(runs[0].curves.loss.mean[0]).toBeGreaterThan(100);
  });
});

describe('mlp', () => {
  test('learns what no linear model can', async () => {
    const rows = blobs(400).map(([a, b, c]) => [a, b, c, a > 0.8 === b > 0.8 ? 'same' : 'other']);
    const fields = {
      data: fileOf(rows, { holdout: 0.25 }),
      iterations: 1500,
      algorithms: named(['diffusion'], 0.2),
    };
    const accuracy = async (cost) =>
      (await simulate(on(cost, fields))).runs[0].model.holdout.accuracy;
    expect(await accuracy({ kind: 'softmax' })).toBeLessThan(0.8);
    expect(await accuracy({ kind: 'mlp', hidden: [16] })).toBeGreaterThan(0.9);
  });

  test('starts all agents of a trial from one draw of N(0, 2 / inputs), with zero biases', async () => {
    const fields = { iterations: 1, trials: 2, algorithms: named(['non-cooperative'], 0) };
    const {
      experiment,
      runs: [run],
    } = await simulate(on({ kind: 'mlp', hidden: [2000] }, fields));
    const [w] = run.finalIterates;
    expect(experiment.start).toBe('random');
    expect(run.finalIterates).toEqual([w, w, w, w]);
    const layers = [
      [w.slice(0, 8000), 3],
      [w.slice(8000), 2000],
    ];
    for (const [layer, inputs] of layers) {
      const isBias = (i) => i % (inputs + 1) === inputs;
      expect(new Set(layer.filter((_, i) => isBias(i)))).toEqual(new Set([0]));
      const weights = layer.filter((_, i) => !isBias(i));
      expect(
        (weights.reduce((sum, x) => sum + x * x, 0) / weights.length) * (inputs / 2),
      ).toBeCloseTo(1, 1);
    }
    expect(run.curves.loss.high[0]).toBeGreaterThan(run.curves.loss.low[0]);
  });

  test('takes its own start in a sweep over the cost, and says what a constant one does', async () => {
    const { runs } = await simulate(
      on(MLP, {
        iterations: 1,
        algorithms: named(['diffusion'], 0),
        sweep: { cost: [{ kind: 'softmax' }, MLP] },
      }),
    );
    expect(runs.map((run) => run.finalIterates[0].some(Boolean))).toEqual([false, true]);
    expect((await simulate(on(MLP, { start: 0 }))).runs[0].notes.join()).toMatch(/stay alike/);
  });

  test('keeps its biases under an l1 that takes every weight', async () => {
    const {
      runs: [run],
    } = await simulate(
      on({ ...MLP, l1: 1e3 }, { iterations: 1, start: times(45, (i) => 1 + i / 50) }),
    );
    const biases = [...times(6, (u) => 4 * u + 3), ...times(3, (u) => 24 + 7 * u + 6)];
    expect(times(45, (i) => i).filter((i) => run.finalIterates[0][i] !== 0)).toEqual(biases);
    expect(run.curves.zeroCoefficients.mean).toEqual([0, 36]);
  });

  test('has the same bits on any number of threads, and in one pass or two', async () => {
    const algorithms = [
      ...named(['diffusion', 'nids'], 0.1),
      { name: 'dgd', stepSize: 0.1, estimator: 'saga' },
    ];
    const experiment = on(MLP, { trials: 3, batch: 130, iterations: 20, algorithms });
    const result = await simulate(experiment, { threads: 1 });
    expect(bitsOf(await simulate(experiment, { threads: 3 }))).toEqual(bitsOf(result));
    const { runs } = await simulate(
      on(MLP, {
        topology: { kind: 'ring', agents: 1 },
        algorithms: named(['non-cooperative', 'centralized'], 0.1),
      }),
    );
    expect(runs[0].finalIterates).toEqual(runs[1].finalIterates);
  });
});

test('weighting: rows makes w° that of the pooled rows, with its penalties as they were', async () => {
  const rows = rowsOf(60).map((row, r) => [r < 45 ? 0 : r < 57 ? 1 : 2, ...row]);
  const file = {
    kind: 'file',
    path: written('sites.csv', csvOf(rows, 'site,a,b,y')),
    features: ['a', 'b'],
  };
  const solve = (agents, fields) =>
    simulate(
      small({
        cost: { kind: 'least-squares', l2: 0.1, l1: 0.2 },
        topology: { kind: 'ring', agents },
        data: { ...file, ...fields },
        batch: 'full',
        iterations: 600,
        algorithms: named(['nids'], 0.2),
      }),
    );
  const split = { column: 'site' };
  const [pooled, byRows, byAgents] = [
    await solve(1),
    await solve(3, { split, weighting: 'rows' }),
    await solve(3, { split }),
  ];
  expect(farthest(byRows.optimum, pooled.optimum)).toBeLessThan(1e-12);
  expect(farthest(byAgents.optimum, pooled.optimum)).toBeGreaterThan(0.01);
  expect(farthest(byRows.runs[0].finalIterates[2], pooled.optimum)).toBeLessThan(1e-9);
  expect(byRows.runs[0].curves.loss.mean[0]).toBeCloseTo(pooled.runs[0].curves.loss.mean[0], 10);
});

test("the report has each agent's classes for every split of a sweep, with labels as text", async () => {
  const rows = blobs(90, 3, ['<b>ash</b>', '=elm', 'oak']);
  const sweep = { 'data.split': [{ dirichlet: 0.1 }, 'round-robin'] };
  const files = reportFiles(
    await simulate(on({ kind: 'softmax' }, { data: fileOf(rows, { holdout: 0.2 }), sweep })),
  );
  expect(Object.keys(files)).toEqual(
    expect.arrayContaining(['classes.svg', 'classes-2.svg', 'test-accuracy.svg']),
  );
  expect(files['classes.svg']).toContain('&lt;b&gt;ash');
  expect(files['report.html']).not.toContain('<b>ash');
  expect(files['classes.csv']).toContain(`"'=elm"`);
  expect(files['classes.csv'].trim().split('\n')).toHaveLength(1 + 2 * 4 * 3);
  expect(files['model.csv']).toContain('oak: (intercept)');
});

test.each([
  [{ data: { kind: 'linear-model', dimension: 2 } }, /cost.kind: the mlp cost needs a file/],
  [{ data: { kind: 'stream', path: '-' } }, /cost.kind: the mlp cost needs a file/],
  [{ cost: { kind: 'mlp' } }, /cost.hidden: is missing/],
  [{ cost: { kind: 'mlp', hidden: [0] } }, /cost.hidden.0: must be at least 1/],
  [{ cost: { kind: 'mlp', hidden: [2000, 2000] } }, /cost.hidden: the dimension is 4,016,003/],
  [
    { cost: { kind: 'softmax' }, start: 'random' },
    /start: random is for a cost that draws its own start/,
  ],
  [{ start: 'local' }, /start: local needs a convex cost/],
  [{ start: [1, 2] }, /start: has 2 numbers, for 45 unknowns/],
  [{ truth: [1] }, /truth: is for a model with one coefficient/],
  [{ target: { curve: 'testRmse', below: 1 } }, /This one has testAccuracy/],
  [{ data: { ...data, positive: 'oak' } }, /data.positive: applies to a two-class cost/],
  [{ data: fileOf(blobs(20, 3, ['oak'])) }, /only the label "oak"/],
  [{ data: fileOf(blobs(20, 3, ['oak', 'elm', 'oak.'])) }, /both "oak" and "oak."/],
  [{ data: fileOf(training, { target: 'a', features: ['b'] }) }, /too many for classes/],
  [
    { data: fileOf(blobs(20, 3, ['ash', 'elm']), { test: data.test }) },
    /data.test: .* has the label "oak"/,
  ],
])('%j is refused', (fields, reason) => expect(validate(on(MLP, fields))).rejects.toThrow(reason));
