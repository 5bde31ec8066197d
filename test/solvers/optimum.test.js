import fc from 'fast-check';
import { Matrix, solve } from 'ml-matrix';
import { describe, expect, test } from 'vitest';
import { Random } from '../../core/random.ts';
import { findOptimum } from '../../core/solvers/optimum.ts';
import { expectedLogistic } from '../../core/theory/logistic-expectation.ts';
import {
  maybeYield,
  distance,
  huber,
  inner,
  leastSquares,
  logistic,
  oracleOf,
  times,
} from './helpers.js';

function draw(count, row, seed = 1) {
  const random = new Random([seed]);
  return times(count, (i) => row(() => random.normal(), i));
}

async function optimum(cost, rows, { l2 = 0, coordinates } = {}) {
  const shares = times(2, (k) => rows.filter((_, r) => r % 2 === k));
  const oracle = oracleOf(cost, shares, l2);
  const dimension = rows[0].length - 1;
  const problem = { agents: 2, dimension, quadratic: !!cost.quadratic, l2, coordinates };
  const w = await findOptimum(oracle, problem, maybeYield);
  const [{ gradient }] = await oracleOf(cost, [rows], l2)([w], false);
  return { w, calls: oracle.calls, slope: Math.hypot(...gradient) };
}

const labelled = (noise) => (z) => {
  const h = [z(), z(), 1];
  return [...h, Math.sign(inner(h, [2, -1, 0.3]) + noise * z())];
};

describe('least squares', () => {
  test('agrees with a QR solve, in a few round trips', async () => {
    const rows = draw(200, (z) => times(6, z));
    const all = new Matrix(rows);
    const expected = solve(all.subMatrix(0, 199, 0, 4), all.getColumnVector(5)).to1DArray();
    const { w, calls } = await optimum(leastSquares, rows);
    expect(distance(w, expected)).toBeLessThan(1e-14);
    expect(calls).toBeLessThan(5);
  });

  test('weighs agents equally whatever their row counts', async () => {
    const oracle = oracleOf(leastSquares, [[[1, 0]], times(9, () => [1, 4])]);
    const w = await findOptimum(
      oracle,
      { agents: 2, dimension: 1, quadratic: true, l2: 0 },
      maybeYield,
    );
    expect(w[0]).toBeCloseTo(2, 14);
  });

  test('solves columns on scales from 1e-9 to timestamps', async () => {
    const truth = [3e8, 2e-4, -0.5, 7];
    const rows = draw(500, (z) => {
      const h = [1e-9 * z(), 1.7e9 + 1e4 * z(), 2000 + z(), 1];
      return [...h, inner(h, truth)];
    });
    const { w } = await optimum(leastSquares, rows);
    truth.forEach((it, i) => expect(w[i] / it).toBeCloseTo(1, 6));
  });
});

describe('other costs', () => {
  const options = { seed: 1, numRuns: 60 };
  const scale = fc.constantFrom(1e-3, 1, 1e3, 1e6);

  test('logistic reaches a zero gradient, whatever the units', async () => {
    const property = fc.asyncProperty(fc.nat(), scale, async (seed, unit) => {
      const rows = draw(200, labelled(1.5), seed);
      const plain = await optimum(logistic, rows);
      const scaled = await optimum(
        logistic,
        rows.map(([a, ...rest]) => [a * unit, ...rest]),
      );
      expect(plain.slope).toBeLessThan(1e-14);
      expect(distance(scaled.w.with(0, scaled.w[0] * unit), plain.w)).toBeLessThan(1e-11);
    });
    await fc.assert(property, options);
  });

  test('Huber is minimized from where its Hessian is zero', async () => {
    const property = fc.asyncProperty(fc.nat(), scale, async (seed, size) => {
      const row = (z, i) => {
        const h = [z(), z(), 1];
        return [...h, size * inner(h, [3, -2, 50]) + z() * (i % 10 ? 0.5 : 100)];
      };
      const { slope } = await optimum(huber, draw(100, row, seed));
      expect(slope).toBeLessThan(1e-13 * Math.max(1, size));
    });
    await fc.assert(property, options);
  });

  test.each([1e-2, 1e-6, 1e-12])('l2 = %d makes separable classes well posed', async (l2) => {
    const { w, slope } = await optimum(logistic, draw(100, labelled(0)), { l2 });
    expect(slope).toBeLessThan(1e-10 * l2 * Math.hypot(...w));
  });
});

describe('no unique minimizer', () => {
  const coordinates = ['a', 'b', 'c', 'd'];
  const refusal = (field, message) => ({ field, message: expect.stringMatching(message) });

  test.each([leastSquares, logistic, huber])('names dependent columns: %#', async (cost) => {
    const rows = draw(3000, (z) => {
      const [a, b, c] = [1e3 * z(), z(), 50 + z()];
      return [a, b, c, 0.1 * a - 3 * c, Math.sign(z())];
    });
    await expect(optimum(cost, rows, { coordinates })).rejects.toMatchObject(
      refusal('data.features', /columns "a", "c", "d" are.*l2/),
    );
    expect((await optimum(cost, rows, { l2: 0.01 })).slope).toBeLessThan(1e-10);
  });

  test('names a column of zeros', async () => {
    const rows = draw(20, (z) => [z(), 0, z()]);
    await expect(optimum(leastSquares, rows, { coordinates })).rejects.toThrow(/column "b" has no/);
  });

  test('fewer rows than unknowns are always refused', async () => {
    const property = fc.asyncProperty(
      fc.nat(),
      fc.integer({ min: 2, max: 30 }),
      async (seed, n) => {
        const rows = draw(n, (z) => times(n + 2, z), seed);
        await expect(optimum(leastSquares, rows)).rejects.toThrow(/fewer distinct rows/);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });

  const partly = (z, i) => [z(), i < 5 ? 1 : 0, 1, i < 5 ? 1 : Math.sign(z())];
  const tied = (z, i) => (i < 10 ? [1, 1, i % 2 ? 1 : -1] : ((x) => [x, 1, Math.sign(x - 1)])(z()));
  test.each([
    ['wholly', labelled(0)],
    ['by a rare category', partly],
    ['but for ties', tied],
  ])('classes that are separable %s', async (_, row) => {
    for (let seed = 0; seed < 20; seed++) {
      await expect(optimum(logistic, draw(60, row, seed))).rejects.toMatchObject(
        refusal('cost.l2', /separable/),
      );
    }
  });

  test('generated classes with no noise', async () => {
    const cost = expectedLogistic(
      { regressorVariance: 1, noiseVariance: 0 },
      Float64Array.of(1, 2),
    );
    const oracle = async ([w], hessian) => [cost(w, hessian)];
    const problem = { agents: 1, dimension: 2, quadratic: false, l2: 0 };
    await expect(findOptimum(oracle, problem, maybeYield)).rejects.toThrow(/separable/);
  });

  test('values that overflow', async () => {
    const rows = draw(4, (z) => [1e200 * z(), 1]);
    await expect(optimum(leastSquares, rows)).rejects.toThrow(/not finite/);
  });
});

describe('past 512 unknowns', () => {
  const diagonal =
    (curvature) =>
    async ([w], hessian) => {
      expect(hessian).toBe(false);
      const gradient = w.map((it, i) => curvature(i) * (it - Math.sin(i)));
      return [
        {
          value:
            inner(
              gradient,
              w.map((it, i) => it - Math.sin(i)),
            ) / 2,
          gradient,
        },
      ];
    };
  const problem = { agents: 1, dimension: 600, quadratic: true, l2: 0 };

  test('no Hessian is asked for', async () => {
    const w = await findOptimum(
      diagonal((i) => 1 + i),
      problem,
      maybeYield,
    );
    expect(distance(w, times(600, Math.sin))).toBeLessThan(1e-10);
  });

  test('a flat direction is still refused', async () => {
    await expect(
      findOptimum(
        diagonal((i) => i % 7),
        problem,
        maybeYield,
      ),
    ).rejects.toThrow(/unique/);
  });

  test('logistic with l2 reaches a zero gradient', async () => {
    const rows = draw(40, (z) => [...times(520, z), Math.sign(z())]);
    expect((await optimum(logistic, rows, { l2: 0.01 })).slope).toBeLessThan(1e-13);
    await expect(optimum(logistic, rows)).rejects.toThrow(/unique/);
  });
});

describe('with a budget', () => {
  const rows = times(40, (r) => [Math.sin(r), Math.cos(3 * r), 1, Math.sin(7 * r) > 0 ? 1 : -1]);
  const solve = async (work, budget) => {
    const oracle = oracleOf(logistic, [rows], 0.1);
    const asked = [];
    const counting = (points, hessian) => (asked.push(hessian), oracle(points, hessian));
    const options = { agents: 1, dimension: 3, quadratic: false, l2: 0.1, work, budget };
    return { asked, w: await findOptimum(counting, options, maybeYield).catch((it) => it) };
  };

  test('Hessians that it cannot afford are not asked for, and w° is the same', async () => {
    const [free, bounded] = [await solve(), await solve({ gradient: 1e6, hessian: 1e10 }, 1e10)];
    expect([free.asked.includes(true), bounded.asked.includes(true)]).toEqual([true, false]);
    expect(distance(free.w, bounded.w)).toBeLessThan(1e-9);
  });

  test('it stops, and gives no point that is not yet w°', async () => {
    const { asked, w } = await solve({ gradient: 3e9, hessian: 1e10 }, 1e10);
    expect([asked.length, w.message]).toEqual([3, expect.stringContaining('optimum: always')]);
  });
});
