import { afterAll, expect, test } from 'vitest';
import { predict, simulate, validate } from '../../dist/index.js';
import { reportFiles } from '../../dist/report/index.js';
import { byLabel, CONSENSUS, decibels, farthest, named, small } from '../support/experiments.js';
import { cleanUp, written } from '../support/processes.js';
import { csvOf, rowsOf } from '../support/tables.js';

afterAll(cleanUp);

const averaging = [{ name: 'diffusion', stepSize: 0 }];
const start = [
  [3, 0],
  [-3, 6],
  [3, 0],
  [9, 6],
];

test('with no step, diffusion multiplies the starts by the weights', async () => {
  const [{ finalIterates }] = (
    await simulate(small({ start, algorithms: averaging, iterations: 1 }))
  ).runs;
  expect(
    farthest(finalIterates, [
      [3, 4],
      [1, 2],
      [3, 4],
      [5, 2],
    ]),
  ).toBeLessThan(1e-15);
});

test('start: local averages the local models, at the rate of the second eigenvalue', async () => {
  const models = [[1], [-1], [1], [-1]];
  const experiment = small({
    start: 'local',
    data: { kind: 'linear-model', models },
    algorithms: averaging,
    iterations: 10,
  });
  const [{ msd, predictedMsd }] = (await simulate(experiment)).runs;
  for (const curve of [msd, predictedMsd])
    expect(curve.map((value, i) => value * 9 ** i)).toEqual(curve.map(() => expect.closeTo(1, 6)));
  const { runs } = await predict({
    ...experiment,
    algorithms: named(['diffusion', 'non-cooperative'], 0),
  });
  expect(runs.map((it) => it.steadyStateMsd)).toEqual([
    expect.closeTo(0, 12),
    expect.closeTo(1, 12),
  ]);
});

test.each([
  ['a table', { data: { kind: 'file', path: written('rows.csv', csvOf(rowsOf(40))) } }],
  ['a penalty', { cost: { kind: 'least-squares', l2: 0.5 } }],
  ['classes', { cost: { kind: 'logistic', l2: 0.1 } }],
])('start: local is where a lone agent stays, with %s', async (_, fields) => {
  const algorithms = [0, 0.3].map((stepSize) => ({
    name: 'non-cooperative',
    label: `${stepSize}`,
    stepSize,
  }));
  const { runs } = await simulate(
    small({ start: 'local', batch: 'full', algorithms, iterations: 3, ...fields }),
  );
  expect(farthest(runs[0].finalIterates, runs[1].finalIterates)).toBeLessThan(1e-10);
  expect(runs[0].disagreement[0]).toBeGreaterThan(1e-3);
});

test('from starts apart, only what equals its unified form is predicted', async () => {
  const own = {
    name: 'uda',
    stepSize: 0.05,
    combine: [0.3, 0.7],
    dual: [0.2, 0, -0.2],
    penalty: [0.1, -0.1],
  };
  const algorithms = [...named([...CONSENSUS, 'non-cooperative', 'centralized'], 0.05), own];
  const runs = Object.values(byLabel(await simulate(small({ start, algorithms, batch: 'full' }))));
  const predicted = runs.filter((run) => run.predictedMsd);
  expect(predicted.map(({ label }) => label)).toEqual([
    'dgd',
    'diffusion',
    'exact-diffusion',
    'non-cooperative',
    'centralized',
    'uda',
  ]);
  for (const run of predicted) expect(farthest(run.msd, run.predictedMsd)).toBeLessThan(1e-11);
  expect(runs[2].noPrediction).toMatch(/one start for all agents, since extra/);
});

test('centralized starts at the mean, and so reaches w°', async () => {
  const algorithms = named(['centralized'], 0.5);
  const [{ disagreement, msd }] = (await simulate(small({ start, algorithms, batch: 'full' })))
    .runs;
  expect([disagreement[0], msd.at(-1) < 1e-25]).toEqual([0, true]);
});

test('the axis of the MSD does not follow a prediction below rounding', async () => {
  const experiment = small({ start: 'local', algorithms: averaging, iterations: 300 });
  const svg = reportFiles(await simulate(experiment))['msd.svg'];
  expect(Math.max(...svg.match(/(?<=>−)\d+(?=<)/g))).toBeLessThan(350);
});

test('the noisy prediction holds from local starts', async () => {
  const [run] = (await simulate(small({ start: 'local', trials: 1500, iterations: 40 }))).runs;
  expect(farthest(run.msd.map(decibels), run.predictedMsd.map(decibels))).toBeLessThan(0.4);
});

test.each([
  [{ start: start.slice(1) }, /^start: has 3 points, for 4 agents/],
  [{ start: start.with(2, [1]) }, /^start.2: has 1 number, for 2 unknowns/],
  [{ start, domain: { kind: 'ball', radius: 10 } }, /^start.3: lies outside/],
  [{ start: 'local', domain: { kind: 'ball', radius: 0.01 } }, /agent 0 lies outside/],
  [{ start: 'local', data: { kind: 'stream', path: 'x' } }, /^start: a live stream/],
  [
    { start: 'local', data: { kind: 'file', path: written('few.csv', csvOf(rowsOf(11))) } },
    /^start: .*For agent 3, the cost has no unique minimizer/,
  ],
])('a start is refused, case %#', async (fields, message) => {
  await expect(validate(small(fields))).rejects.toThrow(message);
});
