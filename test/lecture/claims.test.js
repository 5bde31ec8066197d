import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { simulate } from '../../dist/index.js';
import { CLAIMS, EXAMPLES } from '../../scripts/claims.js';
import { byLabel, decibels } from '../support/experiments.js';
import { root } from '../support/processes.js';

const results = {};
beforeAll(async () => {
  for (const name of EXAMPLES.lecture)
    results[name] = await simulate(join(root, `examples/lecture/${name}.yaml`));
});

test("the graphs have the lecture's λ₂", () => {
  expect(Math.abs(results.baseline.graph.lambda2 - 0.945)).toBeLessThan(0.005);
  expect(Math.abs(results.dense.graph.lambda2 - 0.725)).toBeLessThan(0.005);
});

for (const { claim, judge } of CLAIMS.lecture) {
  test(claim, () => {
    const { holds, measured } = judge(results);
    expect(holds, measured).toBe(true);
  });
}

describe('the talk', () => {
  /** Only the runs with these labels. */
  async function scene(name, labels, ...set) {
    const whole = parse(readFileSync(join(root, `examples/talk/${name}.yaml`), 'utf8'));
    const algorithms = whole.algorithms.filter(({ label }) => labels.includes(label));
    return byLabel(await simulate({ ...whole, algorithms }, { set }));
  }

  test.each([1, 2, 3])(
    'cooperation has the smaller regret on wide loops only, at seed %i',
    async (seed) => {
      const labels = ['asynchronous', 'alone'];
      const helps = ({ asynchronous, alone }) => asynchronous.regret.at(-1) < alone.regret.at(-1);
      expect([
        helps(await scene('uav', labels, `seed=${seed}`)),
        helps(await scene('uav-wide', labels, `seed=${seed}`)),
      ]).toEqual([false, true]);
    },
  );

  test.each(['uav', 'uav-wide'])(
    'in %s a lone camera pays 1 / (4ε(1 − ε)) for each unit of squared distance that it closes',
    async (name) => {
      const { alone } = await scene(
        name,
        ['alone'],
        'data.noise=0',
        'algorithms.alone.feedbackDelay={kind: constant, rounds: 0}',
      );
      const target = [6, 4, 0];
      const left = (w) => w.reduce((sum, x, i) => sum + (x - target[i]) ** 2, 0);
      const closed = alone.finalIterates.reduce((sum, w) => sum + left([0, 0, 0]) - left(w), 0);
      const step = 1 / Math.sqrt(4000);
      expect(alone.regret.at(-1)).toBeCloseTo(closed / (4 * step * (1 - step)), 3);
    },
  );
});

describe('the examples of npm start', () => {
  test('set every method 3 dB or more apart from the next', async () => {
    const { runs } = await simulate(join(root, 'examples/consensus.yaml'));
    const levels = runs.map(({ msd }) => decibels(msd.at(-1))).sort((a, b) => b - a);
    expect(levels[0]).toBe(decibels(byLabel({ runs })['non-cooperative'].msd.at(-1)));
    for (let i = 1; i < levels.length; i++) expect(levels[i - 1] - levels[i]).toBeGreaterThan(3);
  });

  test('give cooperation far less regret and discrepancy', async () => {
    const { asynchronous, alone } = byLabel(
      await simulate(join(root, 'examples/saddle-point.yaml')),
    );
    for (const curve of ['regret', 'discrepancy'])
      expect(asynchronous[curve].at(-1)).toBeLessThan(0.6 * alone[curve].at(-1));
  });
});
