// The evaluated curves, against sums that are written out here.
import { afterAll, describe, expect, test } from 'vitest';
import { simulate, validate } from '../../dist/index.js';
import { reportFiles } from '../../dist/report/index.js';
import { summaryText } from '../../dist/report/summary.js';
import { bitsOf, small } from '../support/experiments.js';
import { cleanUp, scratch, written } from '../support/processes.js';
import { classesOf, csvOf, rowsOf } from '../support/tables.js';

afterAll(cleanUp);

const mean = (values) => values.reduce((a, b) => a + b) / values.length;
const [training, testing] = [rowsOf(42), rowsOf(17, 100)];
const folder = scratch();
for (const [name, rows] of Object.entries({ training, testing })) {
  written(`${name}.csv`, csvOf(rows), folder);
  written(`${name}-classes.csv`, csvOf(classesOf(rows)), folder);
}
const onFiles = (fields, data, kind = '') =>
  small({
    iterations: 60,
    data: {
      kind: 'file',
      path: `training${kind}.csv`,
      test: { path: `testing${kind}.csv` },
      standardize: false,
      ...data,
    },
    algorithms: [{ name: 'diffusion', stepSize: 0.004 }],
    ...fields,
  });
const predict = (w, [a, b]) => w[0] * a + w[1] * b + w[2];
const centroidOf = (iterates) => iterates[0].map((_, i) => mean(iterates.map((w) => w[i])));
/** Agents weigh alike, though two of the four have a row more. */
const overAgents = (rows, term) =>
  mean([0, 1, 2, 3].map((k) => mean(rows.filter((_, r) => r % 4 === k).map(term))));
const lastOf = (curves) =>
  Object.fromEntries(Object.entries(curves).map(([name, it]) => [name, it.mean.at(-1)]));
const near = (values) =>
  Object.fromEntries(Object.entries(values).map(([name, it]) => [name, expect.closeTo(it, 10)]));

test('least squares has its loss, suboptimality, gradient norm and RMSE, with the penalty', async () => {
  const l2 = 0.3;
  const { optimum, runs } = await simulate(onFiles({ cost: { kind: 'least-squares', l2 } }), {
    folder,
  });
  const [{ curves, finalIterates, model }] = runs;
  const cost = (w) =>
    overAgents(training, (row) => (predict(w, row) - row[2]) ** 2 / 2) +
    (l2 * Math.hypot(w[0], w[1]) ** 2) / 2;
  const w = centroidOf(finalIterates);
  const gradient = w.map(
    (x, i) =>
      overAgents(training, (row) => (predict(w, row) - row[2]) * (i < 2 ? row[i] : 1)) +
      (i < 2 ? l2 * x : 0),
  );
  const rmses = finalIterates.map((own) =>
    Math.sqrt(mean(testing.map((row) => (predict(own, row) - row[2]) ** 2))),
  );
  expect(lastOf(curves)).toEqual(
    near({
      loss: cost(w),
      suboptimality: cost(w) - cost(optimum),
      gradientNorm: Math.hypot(...gradient),
      testRmse: mean(rmses),
      worstTestRmse: Math.max(...rmses),
    }),
  );
  expect(curves.loss.mean[0]).toBeCloseTo(cost([0, 0, 0]), 10);
  expect(model.holdout).toEqual({ rows: 17, rmse: curves.testRmse.mean.at(-1) });
  expect(curves.loss).toMatchObject({ low: [], high: [] });
});

test("accuracy is that of each agent's own model, on rows scaled as the training rows were", async () => {
  const algorithms = [{ name: 'non-cooperative', stepSize: 0.3 }];
  const experiment = onFiles(
    { cost: { kind: 'logistic', l2: 0.1 }, algorithms, iterations: 5 },
    { standardize: true },
    '-classes',
  );
  const [{ curves, finalIterates }] = (await simulate(experiment, { folder })).runs;
  const scaled = (row) =>
    [0, 1].map((i) => {
      const centre = mean(training.map((it) => it[i]));
      return (row[i] - centre) / Math.sqrt(mean(training.map((it) => (it[i] - centre) ** 2)));
    });
  const accuracies = finalIterates.map((w) =>
    mean(testing.map((row) => Number(predict(w, scaled(row)) > 0 === row[2] > 0))),
  );
  expect(Math.min(...accuracies)).toBeLessThan(mean(accuracies));
  expect(lastOf(curves)).toMatchObject(
    near({ testAccuracy: mean(accuracies), worstTestAccuracy: Math.min(...accuracies) }),
  );
});

test('generated data has no curves unless they are asked for, and then those of its expected cost', async () => {
  expect((await simulate(small())).runs[0].curves).toEqual({});
  const data = { kind: 'linear-model', dimension: 2, regressorVariance: 1.5 };
  const [run] = (await simulate(small({ data, trials: 5, evaluate: { points: 11 } }))).runs;
  const { iterations, mean, low, high } = run.curves.suboptimality;
  expect(iterations).toEqual([0, 10, 20, 30, 40, 50, 60, 70, 80, 90, 100]);
  expect(mean).toEqual(iterations.map((i) => expect.closeTo(0.75 * run.centroidError[i], 12)));
  expect(low.at(-1) < mean.at(-1) && mean.at(-1) < high.at(-1)).toBe(true);
});

test.each([
  [undefined, 20],
  [{ points: 1 }, 2],
  [{ points: 7 }, 7],
  [{ points: 5000 }, 61],
])('evaluate %j gives %i points, from the first iteration to the last', async (evaluate, count) => {
  const [{ curves }] = (await simulate(onFiles({ evaluate }), { folder })).runs;
  const { iterations } = curves.worstTestRmse;
  expect([iterations.length, iterations[0], iterations.at(-1)]).toEqual([count, 0, 60]);
});

test('evaluating changes nothing else, and threads change no curve', async () => {
  const fields = { trials: 5, network: { computeMs: 1 } };
  const go = async (more, threads) =>
    (
      await simulate(onFiles({ ...fields, ...more }, { test: undefined, holdout: 0.2 }), {
        folder,
        threads,
      })
    ).runs[0];
  const [plain, evaluated, threaded] = [
    await go({ evaluate: { points: 0 } }),
    await go({}),
    await go({}, 2),
  ];
  expect({ ...evaluated, curves: {} }).toEqual(plain);
  expect(threaded).toEqual(evaluated);
  expect(Object.keys(evaluated.curves)).toContain('worstTestRmse');
});

test('rounding near a perfect fit of large values is not taken for a lower minimum', async () => {
  const path = written('exact.csv', csvOf(training.map(([a, b]) => [a, b, 1e9 * (a - b / 3)])));
  const algorithms = [{ name: 'diffusion', stepSize: 0.5 }];
  const experiment = small({
    data: { kind: 'file', path },
    algorithms,
    batch: 'full',
    iterations: 400,
  });
  const [{ curves, notes }] = (await simulate({ ...experiment, evaluate: { points: 400 } })).runs;
  expect([Math.min(...curves.suboptimality.mean) >= 0, notes]).toEqual([true, []]);
  expect(curves.loss.mean.at(-1)).toBeLessThan(1e-25 * curves.loss.mean[0]);
});

test('a run that diverges keeps its finite points', async () => {
  const algorithms = [{ name: 'diffusion', stepSize: 3 }];
  const [{ status, curves }] = (await simulate(onFiles({ algorithms }), { folder })).runs;
  expect(status).toBe('diverged');
  expect(curves.loss.mean.length).toBeGreaterThan(3);
  expect(curves.loss.mean.every(Number.isFinite)).toBe(true);
});

test('a run that is cancelled keeps its curves so far', async () => {
  const controller = new AbortController();
  const onProgress = ({ progress }) => progress > 0 && controller.abort();
  const { runs } = await simulate(onFiles({ iterations: 2e7 }), {
    folder,
    onProgress,
    signal: controller.signal,
  });
  expect(runs[0]).toMatchObject({ status: 'cancelled', notes: [] });
  expect(runs[0].curves.loss.iterations[0]).toBe(0);
});

describe('a target', () => {
  const network = { delay: { kind: 'constant', ms: 2 } };

  test('is reached at the first sample that meets it', async () => {
    const [run] = (await simulate(small({ network, target: { curve: 'msd', below: 0.5 } }))).runs;
    const i = run.msd.findIndex((msd) => msd <= 0.5);
    expect(i).toBeGreaterThan(0);
    expect(run.reached).toEqual({
      iteration: i,
      seconds: expect.closeTo(0.002 * i, 12),
      bytes: 8 * 57 * i,
      samples: i,
    });
  });

  test('on an evaluated curve has it evaluated, and shows in the summary and the CSV', async () => {
    const algorithms = [0.05, 1e-4].map((stepSize) => ({
      name: 'dgd',
      label: `${stepSize}`,
      stepSize,
    }));
    const result = await simulate(
      small({ algorithms, target: { curve: 'suboptimality', below: 0.1 } }),
    );
    const [{ curves, reached }, slow] = result.runs;
    const { iterations, mean } = curves.suboptimality;
    expect([reached.iteration, slow.reached]).toEqual([
      iterations[mean.findIndex((it) => it <= 0.1)],
      null,
    ]);
    expect(summaryText(result)).toMatch(
      new RegExp(`suboptimality ≤ 0.1\\n[^]*0.05 +${reached.iteration} .*\\n0.0001 +not reached`),
    );
    expect(reportFiles(result)['runs.csv']).toMatch(
      /,loss,.*,reachedIteration,reachedSeconds,reachedBytes,reachedSamples,samplesUsed\n/,
    );
  });

  test.each([
    [{ curve: 'mds', below: 1 }, /target.curve.*Did you mean "msd"/],
    [{ curve: 'msd' }, /below or above/],
    [{ curve: 'msd', below: -60 }, /not in dB/],
    [{ curve: 'testAccuracy', above: 0.9 }, /testAccuracy needs a cost on classes/],
    [{ curve: 'regret', below: 1 }, /needs proximity/],
    [{ curve: 'testRmse', below: -1 }, /at least 0/],
  ])('%j is refused', async (target, message) => {
    await expect(validate(onFiles({ target }), { folder })).rejects.toThrow(message);
  });
});

test('every curve is drawn against every axis, and is in the CSV with them all', async () => {
  const result = await simulate(onFiles({ network: { computeMs: 3 }, trials: 2 }), { folder });
  const files = reportFiles(result);
  for (const name of ['loss', 'suboptimality', 'gradient-norm', 'test-rmse', 'worst-test-rmse'])
    for (const axis of ['', '-seconds', '-bytes', '-samples'])
      expect(files).toHaveProperty([`${name}${axis}.svg`]);
  const [{ curves, seconds, bytes }] = result.runs;
  const { mean, low, high } = curves.testRmse;
  const lines = files['curves.csv'].split('\n');
  expect(lines[0]).toBe(
    'run,label,algorithm,curve,iteration,elapsedSeconds,bytesSent,mean,low,high,samplesUsed',
  );
  expect(lines).toContain(
    `0,diffusion,diffusion,testRmse,60,${[seconds, bytes, mean.at(-1), low.at(-1), high.at(-1), 60]}`,
  );
});

describe('a cost with no single minimizer', () => {
  const collinear = csvOf(training.map(([a, , y]) => [a, 2 * a, y]));
  const separable = csvOf(training.map(([a, b]) => [a, b, a > 0 ? 1 : 0]));

  test.each([
    ['least-squares', collinear, /"a", "b" are linearly dependent/],
    ['logistic', separable, /separable/],
  ])('still runs: %s', async (kind, text, why) => {
    const data = { kind: 'file', path: written('rows.csv', text) };
    const result = await simulate(small({ cost: { kind }, data }));
    const [{ status, msd, curves, disagreement }] = result.runs;
    expect([status, msd, result.optimum]).toEqual(['completed', null, null]);
    expect(Object.keys(curves)).toEqual(['loss', 'gradientNorm']);
    expect(curves.loss.mean.at(-1)).toBeLessThan(curves.loss.mean[0] / 2);
    expect(disagreement).toHaveLength(101);
    expect(result.notes.join()).toMatch(why);
    expect(Object.keys(reportFiles(result))).toContain('loss.svg');
  });

  test('has diverged if its loss runs away', async () => {
    const algorithms = [{ name: 'diffusion', stepSize: 0.04 }];
    const [run] = (await simulate(onFiles({ optimum: 'never', algorithms }), { folder })).runs;
    expect([run.status, run.reason]).toEqual([
      'diverged',
      expect.stringContaining('the loss ran away'),
    ]);
  });

  test('is evaluated by default on generated data too', async () => {
    expect(Object.keys((await simulate(small({ optimum: 'never' }))).runs[0].curves)).toEqual([
      'loss',
      'gradientNorm',
    ]);
  });

  test('optimum: never seeks none, and changes no iterate', async () => {
    const [sought, unsought] = await Promise.all(
      ['auto', 'never'].map(async (optimum) =>
        bitsOf(await simulate(onFiles({ optimum }), { folder })),
      ),
    );
    expect([unsought.optimum, unsought.runs[0].msd]).toEqual([null, null]);
    expect(unsought.runs[0].finalIterates).toEqual(sought.runs[0].finalIterates);
  });
});
