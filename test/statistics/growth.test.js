import { expect, test } from 'vitest';
import { fitGrowth } from '../../core/statistics/growth.ts';

const sweep = (label, parameters = {}, power = 0.5) =>
  [4000, 1000, 16000].map((iterations) => ({
    label,
    status: 'completed',
    parameters: { iterations, ...parameters },
    regret: [0, 3 * iterations ** power],
    discrepancy: [0, 0.1 * iterations ** 0.75],
  }));
const spoiled = (change) =>
  fitGrowth(sweep('a').map((run, i) => (i ? run : { ...run, ...change })));

test('recovers the powers of each label and each other sweep value', () => {
  const runs = [...sweep('a', { seed: 1 }), ...sweep('a', { seed: 2 }, 1), ...sweep('b', {}, 0.2)];
  const expected = (label, parameters, power) => ({
    label,
    parameters,
    iterations: [1000, 4000, 16000],
    regretExponent: expect.closeTo(power, 12),
    discrepancyExponent: expect.closeTo(0.75, 12),
  });
  expect(fitGrowth(runs)).toEqual([
    expected('a', { seed: 1 }, 0.5),
    expected('a', { seed: 2 }, 1),
    expected('b', {}, 0.2),
  ]);
});

test.each([
  [{ oscillating: true }, /oscillate at T = 4000/],
  [{ status: 'diverged', regret: undefined }, /T = 4000.*diverged/],
])('fits nothing through a run with %j', (change, note) => {
  expect(spoiled(change)).toMatchObject([{ regretExponent: null, discrepancyExponent: null }]);
  expect(spoiled(change)[0].note).toMatch(note);
});

test('a negative regret leaves the discrepancy its exponent', () => {
  const [growth] = spoiled({ regret: [0, -5] });
  expect(growth).toMatchObject({ regretExponent: null, discrepancyExponent: expect.closeTo(0.75) });
  expect(growth.note).toMatch(/regret.*not positive at T = 4000/);
});

test('needs a sweep over two or more horizons, and a regret', () => {
  const [run] = sweep('a');
  expect(fitGrowth([run, run])[0].note).toMatch(/two or more/);
  expect(fitGrowth([{ ...run, parameters: {} }])).toEqual([]);
  expect(fitGrowth([{ ...run, regret: undefined, discrepancy: undefined }])).toEqual([]);
});
