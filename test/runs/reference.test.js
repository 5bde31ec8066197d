import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { run, simulate } from '../../dist/index.js';
import { bitsOf, byLabel, farthest } from '../support/experiments.js';
import { root } from '../support/processes.js';

const file = (name) => join(root, 'test/reference', name);
const cold = { set: ['warmUp=never'] };
const expected = (name) => JSON.parse(readFileSync(file(`${name}.expected.json`), 'utf8'));

test('consensus.yaml holds to 1e-10 through real processes, and the simulator has the same bits', async () => {
  const result = await run(file('consensus.yaml'), cold);
  const { lambda2, lambdaMin, optimum, runs } = expected('consensus');
  expect(result.engine).toBe('network');
  expect(
    farthest(
      [result.graph.lambda2, result.graph.lambdaMin, result.optimum],
      [lambda2, lambdaMin, optimum],
    ),
  ).toBeLessThan(1e-10);
  expect(result.runs.map(({ label }) => label)).toEqual(Object.keys(runs));
  for (const { label, finalIterates, msd } of result.runs) {
    const { finalIterates: iterates, finalMsd } = runs[label];
    expect(farthest([finalIterates, msd.at(-1)], [iterates, finalMsd]), label).toBeLessThan(1e-10);
  }
  expect(bitsOf(await simulate(file('consensus.yaml')))).toEqual(bitsOf(result));
});

test('saddle.yaml holds within its tolerances through real processes', async () => {
  const result = await run(file('saddle.yaml'), cold);
  for (const [label, wanted] of Object.entries(expected('saddle').runs)) {
    const { finalIterates, discrepancy, comparator, regret, comparatorResidual, oscillating } =
      byLabel(result)[label];
    expect(
      farthest(
        [finalIterates, discrepancy.at(-1)],
        [wanted.finalIterates, wanted.finalDiscrepancy],
      ),
    ).toBeLessThan(1e-9);
    expect(
      farthest([comparator, regret.at(-1)], [wanted.comparator, wanted.finalRegret]),
    ).toBeLessThan(1e-4);
    expect(comparatorResidual).toBeLessThan(1e-6);
    expect(oscillating).toBe(false);
  }
  expect(bitsOf(await simulate(file('saddle.yaml')))).toEqual(bitsOf(result));
});

test('saddle.yaml with feedback 8 rounds late oscillates, is pointed out, and gets no exponent', async () => {
  const set = ['algorithms.late.feedbackDelay.rounds=8', 'sweep={ iterations: [400, 500] }'];
  const result = await simulate(file('saddle.yaml'), { set });
  const late = result.runs.find(({ label }) => label === 'late');
  expect(Math.abs(late.regret.at(-1) - 4700)).toBeLessThan(100);
  expect(late).toMatchObject({ status: 'completed', oscillating: true });
  expect(late.notes.join()).toMatch(/oscillate.*smaller one, such as stepSize: 0.013/);
  expect(result.growth.find(({ label }) => label === 'late').regretExponent).toBeNull();
  const calm = await simulate(file('saddle.yaml'), {
    set: [set[0], 'algorithms.late.stepSize=0.013'],
  });
  expect(byLabel(calm).late.oscillating).toBe(false);
});

test("theory.yaml's prediction is in the result to 1e-9, and 400 trials follow it", async () => {
  const result = await simulate(file('theory.yaml'), { set: ['trials=400'] });
  const wanted = expected('theory');
  for (const { label, iterations, msd, predictedMsd } of result.runs) {
    const ratios = wanted.iterations.map(
      (at, i) => predictedMsd[iterations.indexOf(at)] / wanted.predictedMsd[label][i],
    );
    expect(
      farthest(
        ratios,
        ratios.map(() => 1),
      ),
      label,
    ).toBeLessThan(1e-9);
    const apart = (a, b) => Math.abs(10 * Math.log10(a / b));
    expect(Math.max(...msd.map((value, i) => apart(value, predictedMsd[i]))), label).toBeLessThan(
      1,
    );
    const lastHalf = (curve) => curve.filter((_, i) => iterations[i] > 500).reduce((a, b) => a + b);
    expect(apart(lastHalf(msd), lastHalf(predictedMsd)), label).toBeLessThan(0.25);
  }
});

test.each(['proximal', 'softmax', 'mlp'])(
  '%s.yaml holds to 1e-10 through real processes, and the simulator has the same bits',
  async (name) => {
    const result = await run(file(`${name}.yaml`), cold);
    const { runs } = expected(name);
    expect(result.runs.map(({ label }) => label)).toEqual(Object.keys(runs));
    for (const { label, finalIterates, curves } of result.runs) {
      const { finalIterates: iterates, finalLoss } = runs[label];
      expect(farthest(finalIterates, iterates), label).toBeLessThan(1e-10);
      if (finalLoss) expect(farthest(curves.loss.mean.at(-1), finalLoss)).toBeLessThan(1e-10);
    }
    expect(bitsOf(await simulate(file(`${name}.yaml`)))).toEqual(bitsOf(result));
  },
);
