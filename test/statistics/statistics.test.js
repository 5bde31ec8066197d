import { describe, expect, test } from 'vitest';
import { sampledIterations } from '../../core/measurement/sampling.ts';
import { confidence } from '../../core/statistics/intervals.ts';
import { steadyState } from '../../core/statistics/steady-state.ts';
import { Random } from '../../core/random.ts';

describe('confidence', () => {
  test.each([
    [2, 12.7062],
    [3, 4.3027],
    [6, 2.5706],
    [11, 2.2281],
    [31, 2.0423],
    [1001, 1.9623],
  ])("of %d values uses Student's t = %d", (count, t) => {
    const { mean, low, high } = confidence([...Array(count).keys()]);
    const error = Math.sqrt((count + 1) / 12);
    expect(mean).toBe((count - 1) / 2);
    expect((high - mean) / error).toBeCloseTo(t, 4);
    expect((mean - low) / error).toBeCloseTo(t, 4);
  });

  test('of one value, or of zeros, has no width', () => {
    expect(confidence([3])).toEqual({ mean: 3, low: 3, high: 3 });
    expect(confidence([0, 0])).toEqual({ mean: 0, low: 0, high: 0 });
  });

  test('stays finite and right for huge values', () => {
    expect(confidence([1e200, 3e200]).high / 1e200).toBeCloseTo(14.7062, 4);
    expect(Object.values(confidence([1.7e308, 1.7e308, -1e308])).every(isFinite)).toBe(true);
  });
});

describe('the steady state of a noise-free curve', () => {
  const iterations = sampledIterations(1000);
  const of = (curve, trials = 1) =>
    steadyState(
      iterations,
      iterations.map((i) => Array(trials).fill(curve(i))),
    );
  const jitter = (i) => 1 + 0.5 * Math.sin(i * i);

  test.each([1, 10])('is its bias, with %d trials', (trials) => {
    const found = of((i) => 0.01 + Math.exp(-i / 20), trials);
    expect(found).toMatchObject({
      settled: true,
      fromIteration: 500,
      msd: expect.closeTo(0.01, 9),
    });
    const late = of((i) => 0.01 + Math.exp(-i / 70), trials);
    expect(late).toMatchObject({ settled: true, msd: expect.closeTo(0.01, 4) });
    expect(late.low).toBeLessThan(0.01);
  });

  test.each([
    ['rounding', (i) => 1e-31 * jitter(i) + Math.exp(-i / 3)],
    ['rounding reached late', (i) => 1e-31 * jitter(i) + Math.exp(-i / 9)],
    ['rounding that creeps up', (i) => 1e-32 * i * i + Math.exp(-i / 3)],
    ['zero', (i) => (i < 5 ? 1 : 0)],
  ])('may be %s', (_, curve) => {
    for (const trials of [1, 10]) expect(of(curve, trials).high).toBeLessThan(1e-25);
  });

  test.each([
    ['falling', 'a geometric fall', (i) => Math.exp(-i / 50)],
    ['falling', 'a geometric fall past rounding', (i) => Math.exp(-i / 5)],
    ['falling', 'a fall that has barely begun', (i) => Math.exp(-i / 1e7)],
    ['falling', '1 / i', (i) => 1 / (1 + i)],
    ['falling', '1 / √i', (i) => 1 / Math.sqrt(1 + i)],
    ['falling', 'a floor not yet reached', (i) => 0.01 + Math.exp(-i / 150)],
    ['rising', 'a blow-up', (i) => Math.exp(i / 3)],
  ])('is %s for %s', (trend, _, curve) => {
    for (const trials of [1, 10]) expect(of(curve, trials)).toEqual({ settled: false, trend });
  });

  test('is not judged if the first half of its cycles was lost', () => {
    const left = iterations.filter((it) => it < 400 || it > 800);
    expect(
      steadyState(
        left,
        left.map(() => [1]),
        5,
      ),
    ).toEqual({ settled: false, trend: 'too short' });
  });

  test('is not judged from a few samples', () => {
    expect(steadyState([0, 1, 2], [[1], [1], [1]])).toEqual({ settled: false, trend: 'too short' });
  });
});

describe('the steady state of a noisy curve', () => {
  const REPEATS = 300;
  const iterations = sampledIterations(400);

  /** Three coordinates of e ← (1 − μ) e + noise, from 20 dB above a steady MSD of exactly 1. */
  function verdicts(trials, mu) {
    const random = new Random([trials, mu]);
    const kick = Math.sqrt((1 - (1 - mu) ** 2) / 3);
    return Array.from({ length: REPEATS }, () => {
      const errors = new Float64Array(3 * trials).fill(Math.sqrt(100 / 3));
      const perTrial = iterations.map(() => {
        const msd = new Float64Array(trials);
        for (let j = 0; j < errors.length; j++) {
          msd[j % trials] += errors[j] * errors[j];
          errors[j] = (1 - mu) * errors[j] + kick * random.normal();
        }
        return msd;
      });
      return steadyState(iterations, perTrial);
    });
  }

  test.each([1, 3, 5, 30])(
    'with %d trials is found, and its interval covers the truth',
    (trials) => {
      const settled = verdicts(trials, 0.1).filter((it) => it.settled);
      const covered = settled.filter(({ low, high }) => low <= 1 && 1 <= high);
      expect(settled.length / REPEATS).toBeGreaterThan(0.95);
      expect(covered.length / settled.length).toBeGreaterThan(0.92);
      expect(covered.length / settled.length).toBeLessThan(0.995);
    },
  );

  test.each([1, 3, 5, 30])('with %d trials is withheld while it still falls', (trials) => {
    const falling = verdicts(trials, 0.004).filter((it) => it.trend === 'falling');
    expect(falling.length / REPEATS).toBeGreaterThan(0.9);
  });

  test.each([
    ['falling', -0.05],
    ['rising', 0.05],
  ])('is %s though its trials lie orders of magnitude apart', (trend, rate) => {
    const random = new Random([1]);
    const msd = new Float64Array(20).fill(1);
    const next = () => msd.map((it, j) => (msd[j] = it * Math.exp(rate + 0.3 * random.normal())));
    expect(steadyState(iterations, iterations.map(next))).toEqual({ settled: false, trend });
  });
});
