import { afterAll, describe, expect, test } from 'vitest';
import { predict, simulate } from '../../dist/index.js';
import { reportFiles } from '../../dist/report/index.js';
import { predictionText } from '../../dist/report/prediction.js';
import { summaryText } from '../../dist/report/summary.js';
import { CONSENSUS, decibels, named, small } from '../support/experiments.js';
import { asLibsvm, blobs, sparseRows } from '../support/models.js';
import { cleanUp, written } from '../support/processes.js';
import { csvOf, rowsOf } from '../support/tables.js';

afterAll(cleanUp);

const data = { kind: 'file', path: written('rows.csv', csvOf(rowsOf(90))), split: 'sorted' };
const apart = (a, b) => Math.abs(decibels(a / b));

test('one agent that learns a mean has the level μ σ² / (batch (2 − μ))', async () => {
  const path = written('mean.csv', 'one,y\n1,1\n1,2\n1,6\n');
  const fields = {
    data: { kind: 'file', path, intercept: false },
    topology: { kind: 'ring', agents: 1 },
    batch: 2,
  };
  const [run] = (await predict(small(fields))).runs;
  expect(run.approximateSteadyStateMsd).toBeCloseTo((0.05 * (14 / 3)) / (2 * 1.95), 10);
});

test('with exact gradients on a quadratic it is the bias itself', async () => {
  const algorithms = named([...CONSENSUS, 'non-cooperative', 'centralized'], 0.04);
  const { runs } = await simulate(small({ data, batch: 'full', iterations: 30_000, algorithms }));
  for (const { label, msd, approximateSteadyStateMsd: level } of runs) {
    if (/^(dgd|diffusion|non-cooperative)$/.test(label))
      expect(level / msd.at(-1), label).toBeCloseTo(1, 3);
    else expect([level, msd.at(-1) < 1e-18], label).toEqual([0, true]);
  }
});

describe.each([
  ['least-squares', { kind: 'least-squares' }, data, 0.005],
  [
    'softmax, weighted by rows',
    { kind: 'softmax', l2: 0.3 },
    {
      kind: 'file',
      path: written('trees.csv', csvOf(blobs(200), 'a,b,c,kind')),
      split: { dirichlet: 1 },
      weighting: 'rows',
    },
    0.02,
  ],
])('on %s', (_, cost, data, stepSize) => {
  test.each(['dgd', 'diffusion', 'exact-diffusion', 'next', 'centralized'])(
    'it is within 0.3 dB of what %s measures, and predict says the same',
    async (name) => {
      const experiment = small({
        cost,
        data,
        batch: 2,
        iterations: 6000,
        trials: 16,
        algorithms: named([name], stepSize),
      });
      const [{ msd, approximateSteadyStateMsd: level }] = (
        await simulate(experiment, { threads: 1 })
      ).runs;
      const late = msd.slice(150);
      expect(apart(level, late.reduce((a, b) => a + b) / late.length)).toBeLessThan(0.3);
      expect((await predict(experiment)).runs[0].approximateSteadyStateMsd).toBe(level);
    },
  );
});

test('it is labelled approximate wherever it is shown', async () => {
  const result = await simulate(small({ data }));
  const files = reportFiles(result);
  for (const text of [
    summaryText(result),
    files['msd.svg'],
    files['runs.csv'],
    predictionText(await predict(small({ data }))),
  ])
    expect(text).toMatch(/approximate/);
  expect(result.runs[0].predictedMsd).toBeUndefined();
});

const wide = (features) => ({
  kind: 'file',
  path: written('wide', asLibsvm(sparseRows(50, features, 3))),
});
const using = (fields) => ({ algorithms: [{ name: 'diffusion', stepSize: 0.01, ...fields }] });
const ridge = { kind: 'logistic', l2: 0.1 };

test.each([
  [{ cost: { kind: 'least-squares', l1: 0.1 } }, /no l1/],
  [{ optimum: 'never' }, /needs a w°/],
  [{ data: wide(60) }, /needs a w°/],
  [{ data: { ...data, order: 'file' } }, /drawn at random/],
  [{ schedule: { kind: 'gossip' } }, /one undirected graph/],
  [using({ estimator: 'saga' }), /not an estimator/],
  [using({ momentum: 0.5 }), /not momentum/],
  [using({ name: 'push-pull' }), /push-pull has none/],
  [using({ stepSize: 0 }), /a step above 0/],
  [{ cost: ridge, data: wide(5), ...using({ name: 'non-cooperative' }) }, /learn alone/],
  [{ iterations: 2, ...using({ stepSize: 3 }) }, /does not settle/],
  [{ cost: ridge, data: wide(400) }, /too large to compute, with 1,604 states/],
])('%j leaves it out, with the reason', async (fields, reason) => {
  const experiment = small({ data, ...fields });
  const [result, prediction] = [await simulate(experiment), await predict(experiment)];
  for (const {
    runs: [run],
  } of [result, prediction]) {
    expect(run.approximateSteadyStateMsd).toBeUndefined();
    expect(run.noApproximation).toMatch(reason);
  }
  expect(reportFiles(result)['report.html']).toMatch(reason);
  expect(predictionText(prediction).replace(/\s+/g, ' ')).toMatch(reason);
});

test('a run leaves a middling one to predict', async () => {
  const experiment = small({
    cost: ridge,
    data: wide(160),
    algorithms: named(['diffusion'], 0.2),
    iterations: 2,
  });
  expect((await simulate(experiment)).runs[0].noApproximation).toMatch(/Try peergrad predict/);
  expect((await predict(experiment)).runs[0].approximateSteadyStateMsd).toBeGreaterThan(0);
});

test('predict does without a file that is elsewhere, and says so', async () => {
  const [run] = (await predict(small({ data: { kind: 'file', path: 'absent.csv' } }))).runs;
  expect(run.noApproximation).toMatch(/cannot read absent.csv/);
});

test("a sweep's runs share the work of one", async () => {
  const fields = { cost: ridge, data: wide(100), iterations: 2, sweep: { seed: [1, 2, 3, 4, 5] } };
  for (const run of (await simulate(small(fields))).runs)
    expect(run.noApproximation).toMatch(
      /404 states and 50 rows in each of 5 runs. Try peergrad predict/,
    );
});

test('predict gives the reason for a missing w°, and needs no local starts', async () => {
  expect((await predict(small({ data: wide(60) }))).runs[0].noApproximation).toMatch(
    /no unique minimizer/,
  );
  const [run] = (await predict(small({ data: wide(20), start: 'local' }))).runs;
  expect(run.approximateSteadyStateMsd).toBeGreaterThan(0);
});
