// Levels of periodic methods, against the exact recursion of local SGD on a complete graph.
import { afterAll, describe, expect, test } from 'vitest';
import { sampledIterations } from '../../dist/core/measurement/sampling.js';
import { curveNamed } from '../../dist/core/metrics/curves.js';
import { finalLevel } from '../../dist/core/statistics/level.js';
import { simulate } from '../../dist/index.js';
import { reportFiles } from '../../dist/report/index.js';
import { decibels, small } from '../support/experiments.js';
import { cleanUp, written } from '../support/processes.js';
import { recordsOf } from '../support/tables.js';

afterAll(cleanUp);

const [AGENTS, DIMENSION, STEP, NOISE] = [8, 10, 0.05, 0.1];
const problem = (fields) =>
  small({
    trials: 6,
    topology: { kind: 'complete', agents: AGENTS },
    data: { kind: 'linear-model', dimension: DIMENSION, modelVariance: 0, noiseVariance: NOISE },
    ...fields,
  });

/** The steady MSD's mean over a cycle, from each agent's own error and that between two agents. */
function exactLevel(period) {
  let [own, cross, sum] = [0, 0, 0];
  for (let i = 1; i <= 1000 * period; i++) {
    own = (1 - 2 * STEP + STEP * STEP * (DIMENSION + 2)) * own + STEP * STEP * DIMENSION * NOISE;
    cross *= (1 - STEP) * (1 - STEP);
    if (i % period === 0) own = cross = (own + (AGENTS - 1) * cross) / AGENTS;
    if (i > 999 * period) sum += own;
  }
  return sum / period;
}

const apart = (a, b) => Math.abs(decibels(a / b));
const levelOf = (run, name) => finalLevel(run, curveNamed(run, name));

const plugins = [
  written(
    'hidden.js',
    `export default {
      algorithms: [{
        name: 'hidden', description: 'Local SGD.', exchanges: 1, init: () => ({}),
        parameters: { every: { type: 'integer', description: 'Its period.' } },
        *iterate(agent, _, { every }) {
          agent.descend();
          const received = yield [agent.w];
          if ((agent.iteration + 1) % every === 0) received.mix(agent.w);
        },
      }],
      metrics: [{
        name: 'evaluatedMsd', description: 'The MSD again.', needs: ['optimum'],
        evaluate: ({ iterates, optimum }) => iterates.reduce(
          (sum, x, i) => sum + (x - optimum[i % optimum.length]) ** 2, 0) / ${AGENTS},
      }],
    };`,
  ),
];

test('samples keep the iterations that programs look up, and are as many as even ones', () => {
  for (const iterations of [7, 500, 501, 1000, 4500, 12_345, 1e6]) {
    const samples = sampledIterations(iterations);
    const kept = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 100, 1000, 1e4, 1e5, iterations];
    expect(samples).toEqual(expect.arrayContaining(kept.filter((it) => it <= iterations)));
    expect(samples).toHaveLength(sampledIterations(iterations, 500, 'even').length);
  }
});

describe.each([
  ['localSteps', (period) => ({ name: 'diffusion', stepSize: STEP, localSteps: period })],
  ["a plugin's own period", (period) => ({ name: 'hidden', stepSize: STEP, every: period })],
])('under %s', (_, algorithm) => {
  test.each([
    [10, [4500, 5000, 5503]],
    [7, [420, 3500]],
    [40, [2000, 2030]],
  ])('of %i, every level is the mean over a cycle', async (period, iterations) => {
    const fields = { algorithms: [algorithm(period)], evaluate: { points: 21 } };
    const result = await simulate(problem({ ...fields, sweep: { iterations } }), { plugins });
    const exact = exactLevel(period);
    const rows = recordsOf(reportFiles(result)['runs.csv']);
    result.runs.forEach((run, i) => {
      expect(run.period % period).toBe(0);
      expect(apart(run.steadyState.msd, exact)).toBeLessThan(0.3);
      expect(apart(levelOf(run, 'msd'), exact)).toBeLessThan(0.4);
      expect(apart(levelOf(run, 'evaluatedMsd'), exact)).toBeLessThan(0.6);
      expect(Number(rows[i].msd)).toBe(levelOf(run, 'msd'));
    });
    expect(apart(result.runs[0].msd.at(-1), exact)).toBeGreaterThan(2);
  });
});

test.each([
  [
    'ring',
    {
      kind: 'sequence',
      edges: [
        [
          [0, 1],
          [2, 3],
        ],
        [],
        [
          [1, 2],
          [3, 0],
        ],
        [],
      ],
    },
    4,
  ],
  ['exponential', { kind: 'one-peer' }, 2],
])(
  'on a %s whose links take turns, the level is that of a whole cycle',
  async (kind, schedule, period) => {
    const iterations = [2000, 2001, 4000, 4003];
    const fields = { topology: { kind, agents: 4 }, schedule, batch: 'full' };
    const { runs } = await simulate(small({ ...fields, sweep: { iterations } }));
    const [dense] = (await simulate(small({ ...fields, iterations: 500 }))).runs;
    const exact = dense.msd.slice(-period).reduce((a, b) => a + b) / period;
    for (const run of runs) {
      expect(run.period).toBe(period);
      expect(apart(run.steadyState.msd, exact)).toBeLessThan(1e-6);
      expect(apart(levelOf(run, 'msd'), exact)).toBeLessThan(1e-6);
    }
  },
);

test('a periodic curve that still falls ends at its last cycle, and not at its earlier ones', () => {
  const iterations = sampledIterations(5000);
  const at = (i) => Math.exp(-i / 100) * (1 + (i % 10));
  const last = Array.from({ length: 10 }, (_, i) => at(5000 - i)).reduce((a, b) => a + b) / 10;
  const level = finalLevel({ iterations, period: 10 }, { iterations, mean: iterations.map(at) });
  expect(apart(level, last)).toBeLessThan(0.01);
});

test.each([1, 'full'])(
  'a run with batch %s and no period ends at its last value',
  async (batch) => {
    const sweep = { seed: [1, 2, 3, 4, 5], iterations: [60, 1000, 3000] };
    const algorithms = [0.0005, 0.05].map((stepSize) => ({
      name: 'dgd',
      label: `${stepSize}`,
      stepSize,
    }));
    for (const run of (await simulate(small({ batch, algorithms, sweep }))).runs)
      expect([run.period, levelOf(run, 'msd')]).toEqual([undefined, run.msd.at(-1)]);
  },
);
