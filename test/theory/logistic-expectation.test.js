import { expect, test } from 'vitest';
import { logistic, softplus } from '../../core/objectives/logistic.ts';
import { linearModel } from '../../core/data/linear-model.ts';
import { confidence } from '../../core/statistics/intervals.ts';
import { Random } from '../../core/random.ts';
import { expectedLogistic } from '../../core/theory/logistic-expectation.ts';

const data = { dimension: 2, regressorVariance: 1.7, noiseVariance: 0.6, models: [[1, -2]] };
const cost = expectedLogistic(data, Float64Array.from(data.models[0]));
const points = [0.01, 0.6, 0.7, 5, 200].map((size) => [Float64Array.of(size, -0.5 * size)]);

test.each(points)('the loss and gradient at %s are the means over samples', (w) => {
  const random = new Random([1]);
  const sampler = linearModel.open(data, { index: 0, random, target: 'class' });
  const row = new Float64Array(3);
  const draws = [[], [], []];
  for (let i = 0; i < 100_000; i++) {
    sampler.sample(row, 0, i, random);
    const prediction = row[0] * w[0] + row[1] * w[1];
    draws[2].push(logistic.loss(prediction, row[2]));
    for (const j of [0, 1]) draws[j].push(logistic.slope(prediction, row[2]) * row[j]);
  }
  const { value, gradient } = cost(w, false);
  [...gradient, value].forEach((exact, j) => {
    const { mean, low, high } = confidence(draws[j]);
    expect(Math.abs(exact - mean)).toBeLessThan(high - low);
  });
});

test.each(points)('the derivatives at %s are those of the value', (w) => {
  const { gradient, hessian } = cost(w, true);
  for (const j of [0, 1]) {
    const [up, down] = [1e-5, -1e-5].map((by) => cost(w.with(j, w[j] + by), false));
    expect((up.value - down.value) / 2e-5).toBeCloseTo(gradient[j], 7);
    for (const i of [0, 1]) {
      expect((up.gradient[i] - down.gradient[i]) / 2e-5).toBeCloseTo(hessian[2 * i + j], 9);
    }
  }
});

test.each([0, 0.3, 1, 1.001, 4, 50])('the quadrature is right to 12 places at ‖w‖ = %d', (size) => {
  let sum = 0;
  for (let i = -2000; i <= 2000; i++) {
    sum += softplus((size * i) / 200) * Math.exp(-0.5 * (i / 200) ** 2);
  }
  const unrelated = expectedLogistic({ ...data, regressorVariance: 1 }, Float64Array.of(0));
  const { value } = unrelated(Float64Array.of(size), false);
  expect(value).toBeCloseTo(sum / 200 / Math.sqrt(2 * Math.PI), 12);
});
