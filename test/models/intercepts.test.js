import { Matrix, solve } from 'ml-matrix';
import { afterAll, expect, test } from 'vitest';
import { predict, simulate } from '../../dist/index.js';
import { decibels, farthest, small } from '../support/experiments.js';
import { asLibsvm, blobs, sparseRows, times } from '../support/models.js';
import { cleanUp, scratch, written } from '../support/processes.js';
import { csvOf, rowsOf } from '../support/tables.js';

afterAll(cleanUp);

function given(text, cost, fields = {}, data = {}) {
  const folder = scratch();
  written('rows', text, folder);
  const table = { kind: 'file', path: 'rows', standardize: false, ...data };
  const algorithms = [{ name: 'centralized', stepSize: 0.3 }];
  return [small({ cost, data: table, batch: 'full', algorithms, ...fields }), { folder }];
}
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

/** (XᵀX / n + ρ D)⁻¹ Xᵀy / n, where D is the identity but for the intercept's entry. */
function ridge(rows, rho, interceptEntry) {
  const X = new Matrix(rows.map((row) => [...row.slice(0, -1), 1]));
  const y = Matrix.columnVector(rows.map((row) => row.at(-1)));
  const D = Matrix.eye(X.columns).set(X.columns - 1, X.columns - 1, interceptEntry);
  const H = X.transpose().mmul(X).div(rows.length).add(D.mul(rho));
  return solve(H, X.transpose().mmul(y).div(rows.length)).to1DArray();
}

test.each([
  [undefined, 1000],
  [true, 1000 / 1.1],
])('with l2Intercept: %s, y = 1000 + 2x has the intercept %d', async (l2Intercept, intercept) => {
  const xs = times(40, (r) => (r % 2 ? 1 : -1) * (r % 8 < 4 ? 1 : 2));
  const text = csvOf(
    xs.map((x) => [x, 1000 + 2 * x]),
    'x,y',
  );
  const cost = { kind: 'least-squares', l2: 0.1, l2Intercept };
  const { optimum, runs } = await simulate(...given(text, cost, { iterations: 200 }));
  const wanted = [(2 * 2.5) / 2.6, intercept];
  expect(farthest([optimum, runs[0].finalIterates[0]], [wanted, wanted])).toBeLessThan(1e-9);
  const penalty = 0.05 * (wanted[0] ** 2 + (l2Intercept ? intercept ** 2 : 0));
  const squares = 2.5 * (2 - wanted[0]) ** 2 + (1000 - intercept) ** 2;
  expect(runs[0].curves.loss.mean.at(-1)).toBeCloseTo(squares / 2 + penalty, 6);
});

test('local starts, SAGA and the comparator are those of ridge with a free intercept', async () => {
  const rows = rowsOf(40).map(([a, b, y]) => [a / 3, b - 10, y + 50]);
  const [text, cost] = [csvOf(rows), { kind: 'least-squares', l2: 0.5 }];
  const wanted = ridge(rows, 0.5, 0);
  const still = [{ name: 'non-cooperative', stepSize: 0 }];
  const local = await simulate(...given(text, cost, { start: 'local', algorithms: still }));
  const shares = times(4, (k) => rows.filter((_, r) => r % 4 === k));
  const own = shares.map((share) => ridge(share, 0.5, 0));
  expect(farthest(local.runs[0].finalIterates, own)).toBeLessThan(1e-9);

  const algorithms = [{ name: 'exact-diffusion', stepSize: 0.1, estimator: 'saga' }];
  const saga = await simulate(...given(text, cost, { batch: 1, iterations: 2000, algorithms }));
  expect(farthest(saga.runs[0].finalIterates[0], wanted)).toBeLessThan(1e-8);

  const online = { proximity: { gamma: 1e6 }, algorithms: [{ name: 'online-gradient' }] };
  const { runs } = await simulate(...given(text, cost, online));
  expect(farthest(runs[0].comparator, own)).toBeLessThan(1e-5);
});

test.each([20, 600])('sparse rows of %d features leave no mean residual', async (features) => {
  const rows = sparseRows(80, features, 5, (y) => y + 100);
  const cost = { kind: 'least-squares', l2: 0.2 };
  const { optimum: w, runs } = await simulate(...given(asLibsvm(rows), cost, { iterations: 2500 }));
  const residuals = rows.map(
    ({ pairs, target }) => target - w.at(-1) - sum(pairs.map(([i, x]) => w[i] * x)),
  );
  expect(sum(residuals) / rows.length).toBeCloseTo(0, 8);
  expect(decibels(runs[0].msd.at(-1))).toBeLessThan(-140);
});

const TREES = csvOf(blobs(90), 'a,b,c,kind');
const SOFTMAX = { kind: 'softmax', l2: 0.1 };
const interceptsOf = (w) => w.filter((_, i) => i % 4 === 3);

test.each([
  ['0', SOFTMAX, 0, 0],
  ['one number', SOFTMAX, 2, 6],
  ['a point for each agent', SOFTMAX, times(4, (k) => times(12, (i) => k + i)), 25.5],
  ['one number, under l1', { ...SOFTMAX, l1: 0.02 }, -1, -3],
])('softmax from %s ends at the w° whose intercepts sum alike', async (_, cost, start, total) => {
  const fields = { start, iterations: 4000 };
  const { optimum, runs } = await simulate(...given(TREES, cost, fields, { standardize: true }));
  expect(sum(interceptsOf(optimum))).toBeCloseTo(total, 9);
  expect(decibels(runs[0].msd.at(-1))).toBeLessThan(-160);
});

test('each start of a sweep has its own w°, and the approximate steady state holds', async () => {
  const algorithms = [{ name: 'diffusion', stepSize: 0.02 }];
  const fields = { batch: 1, trials: 8, iterations: 10_000, algorithms, sweep: { start: [0, 1] } };
  const all = given(TREES, SOFTMAX, fields, { standardize: true });
  const [{ runs }, predicted] = [await simulate(...all), await predict(...all)];
  expect(sum(interceptsOf(runs[1].optimum))).toBeCloseTo(3, 9);
  for (const [i, { msd, approximateSteadyStateMsd: level }] of runs.entries()) {
    const end = msd.slice(-200);
    expect(Math.abs(decibels(sum(end) / end.length / level))).toBeLessThan(0.7);
    expect(predicted.runs[i].approximateSteadyStateMsd / level).toBeCloseTo(1, 6);
  }
});

test('the comparator of softmax is found, though its intercepts can shift', async () => {
  const online = { batch: 1, proximity: { gamma: 0.1 }, algorithms: [{ name: 'online-gradient' }] };
  const { runs } = await simulate(...given(TREES, SOFTMAX, online, { standardize: true }));
  expect(runs[0].comparatorResidual).toBeLessThan(1e-6);
});

test('l2 shrinks the weights of an mlp, and none of its biases', async () => {
  const start = times(17, (i) => Math.sin(i + 1));
  const stepOf = async (l2) => {
    const cost = { kind: 'mlp', hidden: [2], l2 };
    const { runs } = await simulate(...given(TREES, cost, { start, iterations: 1 }));
    return runs[0].finalIterates[0];
  };
  const [plain, shrunk] = [await stepOf(0), await stepOf(1)];
  const biases = [3, 7, 10, 13, 16];
  const wanted = plain.map((w, i) => (biases.includes(i) ? w : w - 0.3 * start[i]));
  expect(farthest(shrunk, wanted)).toBeLessThan(1e-12);
});

test('separable classes and a full set of one-hot columns still have a w°', async () => {
  const text = csvOf(times(40, (r) => [r % 2, 1 - (r % 2), r % 2 ? 'yes' : 'no']));
  const { runs } = await simulate(
    ...given(text, { kind: 'logistic', l2: 0.1 }, { iterations: 900 }),
  );
  expect(decibels(runs[0].msd.at(-1))).toBeLessThan(-160);
});

test.each(['logistic', 'softmax'])('an agent that lacks a class has no local %s', async (kind) => {
  const text = csvOf(blobs(80, 2, ['ash', 'elm']));
  const local = (l2Intercept) =>
    simulate(
      ...given(text, { kind, l2: 0.1, l2Intercept }, { start: 'local' }, { split: 'sorted' }),
    );
  await expect(local()).rejects.toThrow(/For agent 0, no training row is of .*l2Intercept: true/);
  expect((await local(true)).runs[0].status).toBe('completed');
});

test("a plugin's cost spares the intercept, and says so where that runs off", async () => {
  const plugin = written(
    'exponential.js',
    `const loss = (p, y) => Math.exp(-y * p);
     export const costs = [{ name: 'exponential', description: 'Boosting', target: 'class', convex: true,
       loss, slope: (p, y) => -y * loss(p, y), curvature: loss }];`,
  );
  const text = csvOf(times(40, (r) => [Math.sin(r), Math.cos(r), r < 10 ? 'no' : 'yes']));
  const run = (fields, data) => {
    const [experiment, options] = given(text, { kind: 'exponential', l2: 1e9 }, fields, data);
    return simulate({ ...experiment, iterations: 1 }, { ...options, plugins: [plugin] });
  };
  // With no weights left, the intercept is half the log of the odds.
  expect((await run()).optimum[2]).toBeCloseTo(Math.log(3) / 2, 7);
  await expect(run({ start: 'local' }, { split: 'sorted' })).rejects.toThrow(/l2Intercept: true/);
});
