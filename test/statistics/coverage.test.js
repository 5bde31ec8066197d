// How often the intervals hold the exact theory. `npm run bench -- coverage` measures it more finely.
import { expect, test } from 'vitest';
import { confidence } from '../../dist/core/statistics/intervals.js';
import { predict, simulate } from '../../dist/index.js';
import { decibels, small } from '../support/experiments.js';

const share = (flags) => flags.filter(Boolean).length / flags.length;
const sweep = { seed: Array.from({ length: 60 }, (_, i) => i) };

test.each([2, 5])(
  'a band over %i trials of a skewed MSD holds it 95%% of the time',
  async (trials) => {
    const data = { kind: 'linear-model', dimension: 1, modelVariance: 0 };
    const { runs } = await simulate(small({ data, trials, iterations: 300, sweep }));
    const holds = runs.flatMap(({ bands: { msd }, predictedMsd }) =>
      predictedMsd.map((it, i) => msd.low[i] <= it && it <= msd.high[i]).slice(1),
    );
    expect(share(holds)).toBeGreaterThan(0.93);
    expect(share(holds)).toBeLessThan(0.97);
  },
);

test('a band over two trials takes its scatter from the samples around, and so stays narrow', async () => {
  const data = { kind: 'linear-model', dimension: 10 };
  const [{ bands }] = (await simulate(small({ data, trials: 2, iterations: 5000 }))).runs;
  const widths = bands.msd.high.map((high, i) => decibels(high / bands.msd.low[i]));
  expect(Math.max(...widths.slice(100))).toBeLessThan(12);
});

test('a lone trial that still creeps is seldom given a level that is wrong', async () => {
  const models = [1, 2, 3, 4].map((k) => [1, 2, 3, 4, 5].map((i) => 1 + Math.sin(k * i)));
  const experiment = small({
    iterations: 5000,
    data: { kind: 'linear-model', dimension: 5, models },
    algorithms: [{ name: 'non-cooperative', stepSize: 0.001 }],
  });
  const [{ steadyStateMsd: limit }] = (await predict(experiment)).runs;
  const states = (await simulate({ ...experiment, sweep })).runs.map((run) => run.steadyState);
  expect(share(states.map(({ low, high }) => low > limit || high < limit))).toBeLessThan(0.07);
});

test("an interval of values with a floor stays above it, and is Student's where they hardly scatter", () => {
  expect(confidence([0.001, 0.2, 3], [0, Infinity]).low).toBeGreaterThan(0);
  expect(confidence([0, 0, 3], [0, Infinity])).toMatchObject({ mean: 1 });
  const close = [1000.1, 999.8, 1000.4, 1000];
  const { low, high } = confidence(close);
  expect(confidence(close, [0, Infinity])).toMatchObject({
    low: expect.closeTo(low, 3),
    high: expect.closeTo(high, 3),
  });
  for (const values of [
    [1e-300, 1e300],
    [1.7e308, 1e308],
    [0, 5e-324],
  ])
    expect(Object.values(confidence(values, [0, Infinity])).every(Number.isFinite)).toBe(true);
});
