import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { sampledIterations } from '../../core/measurement/sampling.ts';
import { predictCurves, predictRun, whyNoPrediction } from '../../core/theory/index.ts';
import { ALL, maybeYield, denseRecursion, relativeError, subjectOf } from './helpers.js';

const reference = (name) => parse(readFileSync(`test/reference/${name}`, 'utf8'));

describe('the expected MSD', () => {
  const experiment = reference('theory.yaml');
  const { iterations, predictedMsd } = reference('theory.expected.json');
  test.each(experiment.algorithms)('of $name matches the reference figures', async (spec) => {
    const { msd } = await predictCurves(await subjectOf(spec, experiment), iterations, maybeYield);
    expect(relativeError(msd, predictedMsd[spec.name])).toBeLessThan(1e-9);
  });

  const own = { name: 'uda', combine: [0.3, 0.7], dual: [0.2, 0, -0.2], penalty: [0.1, -0.1] };
  const agents = (kind, agents) => ({ topology: { kind, agents } });
  test.each([
    ...ALL.map((name) => [name, { name, stepSize: 0.003 }, {}]),
    ['uda', { ...own, stepSize: 0.01 }, {}],
    ['a start and a batch', { name: 'next', stepSize: 0.05 }, { start: [3, -1, 0], batch: 4 }],
    ['exact gradients', { name: 'dgd', stepSize: 0.05 }, { start: 2, batch: 'full' }],
    ['one agent', { name: 'extra', stepSize: 0.01 }, agents('path', 1)],
    ['repeated eigenvalues', { name: 'diging', stepSize: 0.002 }, agents('star', 6)],
    ['an unstable step', { name: 'non-cooperative', stepSize: 0.32 }, {}],
  ])('equals the dense recursion at every iteration: %s', async (_, spec, fields) => {
    const plan = await subjectOf(spec, fields);
    const dense = denseRecursion(plan, 1500);
    const curves = await predictCurves(plan, [...dense.msd.keys()], maybeYield);
    expect(relativeError(curves.msd, dense.msd)).toBeLessThan(1e-9);
    dense.centroidError.forEach((centroid, i) => {
      const within = 1e-9 * dense.msd[i];
      expect(Math.abs(curves.centroidError[i] - centroid)).toBeLessThan(within);
      expect(Math.abs(curves.disagreement[i] + centroid - dense.msd[i])).toBeLessThan(within);
    });
  });

  test('of a lone agent is the closed form of LMS, over a hundred million iterations', async () => {
    const mu = 2 ** -24;
    const data = { kind: 'linear-model', models: [[1, 2]] };
    const plan = await subjectOf({ name: 'dgd', stepSize: mu }, { ...agents('path', 1), data });
    const samples = sampledIterations(1e8);
    const rate = 2 * mu - 4 * mu * mu;
    const floor = (2 * mu * mu) / rate;
    const exact = samples.map((i) => floor + (5 - floor) * Math.exp(i * Math.log1p(-rate)));
    const { msd } = await predictCurves(plan, samples, maybeYield);
    expect(relativeError(msd, exact)).toBeLessThan(1e-7);
  });

  test.each(ALL)('of %s ends at the steady state, which is solved apart', async (name) => {
    const plan = await subjectOf({ name, stepSize: 1e-4 }, { iterations: 1e7 });
    const { curves, steadyStateMsd } = await predictRun(plan, {}, undefined, maybeYield);
    expect(curves.msd).toHaveLength(sampledIterations(1e7).length);
    expect(relativeError([curves.msd.at(-1)], [steadyStateMsd])).toBeLessThan(1e-8);
  });

  test('is cut short where it overflows', async () => {
    const plan = await subjectOf({ name: 'dgd', stepSize: 5 });
    const { msd } = await predictCurves(plan, [0, 10, 100, 1e6], maybeYield);
    expect(msd.map(Number.isFinite)).toEqual([true, true, true]);
  });
});

const dgd = { name: 'dgd', stepSize: 0.01 };
test.each([
  [/not a file/, dgd, { data: { kind: 'file', path: 'rows.csv' } }],
  [/not logistic/, dgd, { cost: { kind: 'logistic' } }],
  [/no l2/, dgd, { cost: { kind: 'least-squares', l2: 0.1 } }],
  [/stale/, { ...dgd, maxStaleness: 2 }, {}],
  [/stale/, { ...dgd, linkDelay: { kind: 'uniform', max: 1 } }, {}],
  [/constant step/, { ...dgd, stepSize: { kind: 'decaying', initial: 0.1 } }, {}],
  [/unified form/, { name: 'online-gradient' }, {}],
  [/past 100 agents/, dgd, { topology: { kind: 'ring', agents: 101 } }],
])('says why there is no prediction: %s', async (reason, spec, fields) => {
  const plan = await subjectOf(spec, fields);
  expect(whyNoPrediction(plan)).toMatch(reason);
  const run = await predictRun(plan, {}, -20, maybeYield);
  expect(Object.keys(run)).toEqual(['label', 'algorithm', 'parameters', 'noPrediction']);
});
