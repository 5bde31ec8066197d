// Which runs count as diverged, and what is then said of their target.
import { expect, test } from 'vitest';
import { sampledIterations } from '../../dist/core/measurement/sampling.js';
import { sustainedGrowth } from '../../dist/core/statistics/divergence.js';
import { simulate } from '../../dist/index.js';
import { reportFiles } from '../../dist/report/index.js';
import { targetTable } from '../../dist/report/curve-tables.js';
import { decibels, small } from '../support/experiments.js';
import { recordsOf } from '../support/tables.js';

const sweep = { seed: Array.from({ length: 20 }, (_, i) => i) };
const statuses = async (fields) =>
  new Set((await simulate(small({ ...fields, sweep }))).runs.map(({ status }) => status));
const model = (fields) => ({ kind: 'linear-model', dimension: 1, ...fields });
const step = (stepSize, name = 'diffusion', more) => [{ name, stepSize, ...more }];

test.each([
  ['its MSD', {}],
  ['its loss, with no w°', { optimum: 'never', iterations: 130 }],
  [
    'its disagreement, with neither',
    { optimum: 'never', evaluate: { points: 0 }, iterations: 200 },
  ],
])('a run has diverged if %s climbs in bursts', async (_, fields) => {
  const unstable = { data: model({ dimension: 10 }), algorithms: step(0.25, 'non-cooperative') };
  expect(await statuses({ ...unstable, ...fields })).toEqual(new Set(['diverged']));
});

test('a loss of two points shows the divergence of agents that agree', async () => {
  const fields = { optimum: 'never', batch: 'full', evaluate: { points: 2 } };
  expect(await statuses({ ...fields, algorithms: step(2.1, 'centralized') })).toEqual(
    new Set(['diverged']),
  );
});

test('agents that speed towards their own far models have not diverged', async () => {
  const algorithms = step(2e-4, 'non-cooperative', { momentum: 0.99 });
  const data = model({ dimension: 2, modelVariance: 1e4 });
  const topology = { kind: 'ring', agents: 400 };
  const { runs } = await simulate(small({ topology, data, algorithms, batch: 'full' }));
  expect(runs[0].status).toBe('completed');
});

const atOptimum = (data) => ({ start: 'local', data: model({ modelVariance: 0, ...data }) });

test.each([
  ['rises from w° towards its noise floor', atOptimum()],
  ['does so in loud noise', atOptimum({ noiseVariance: 1e10 })],
  ['has reached that floor', { ...atOptimum({ noiseVariance: 1e8 }), algorithms: step(0.05) }],
  ['falls behind a drift', { data: model({ drift: 1 }) }],
  [
    'learns alone',
    { data: model({ modelVariance: 1e4 }), algorithms: step(1e-4, 'non-cooperative') },
  ],
  [
    'is cut late',
    {
      algorithms: step(0.02, 'diffusion', { neighbourTimeoutMs: 20 }),
      data: model({ modelVariance: 1e4 }),
      network: { computeMs: 1, partitions: [{ atMs: 850, forMs: 5000, agents: [0, 1] }] },
    },
  ],
])('a run that %s is completed', async (_, fields) => {
  const slow = { iterations: 1000, algorithms: step(1e-4) };
  expect(await statuses({ ...slow, ...fields })).toEqual(new Set(['completed']));
});

test.each([
  ['a hump that is past', false, (t) => 60 * Math.sin(3 * t)],
  ['a hump that has begun to fall', false, (t) => 80 * Math.sin(2.4 * t)],
  ['a climb to a plateau', false, (t) => Math.min(100 * t, 40)],
  ['a slow climb', true, (t) => 30 * t],
  ['a climb after a long fall', true, (t) => Math.max(-200 * t, 1000 * (t - 0.95))],
  ['a geometric climb from w°', true, (t) => 100 * t - 300],
])('is %s a divergence: %s', (_, expected, inDecibels) => {
  const iterations = sampledIterations(1000);
  const msd = iterations.map((it) => 10 ** (inDecibels(it / 1000) / 10));
  expect(sustainedGrowth({ iterations, msd }, 1) !== undefined).toBe(expected);
});

test('a run that met its target and then climbed ran to its end, and has no time to the target', async () => {
  const result = await simulate(
    small({
      iterations: 60,
      batch: 'full',
      data: model({ dimension: 3 }),
      target: { curve: 'msd', below: 1 },
      algorithms: [...step(0.85, 'dgd'), ...step(1e-4)],
    }),
  );
  const [climbs, slow] = result.runs;
  expect(Math.min(...climbs.msd)).toBeLessThan(1);
  expect(decibels(climbs.msd.at(-1))).toBeLessThan(100);
  expect([climbs.status, climbs.iterations.at(-1)]).toEqual(['diverged', 60]);
  expect([climbs.reached, slow.reached]).toEqual([undefined, null]);
  expect(recordsOf(reportFiles(result)['runs.csv'])[0]).not.toHaveProperty('reachedIteration');
  const cells = (runs) => targetTable({ ...result, runs }).columns[1].cells;
  expect(cells(result.runs)).toEqual(['diverged', 'not reached']);
  expect(cells([{ ...climbs, status: 'cancelled' }])).toEqual(['cancelled']);
  const seeds = [slow, climbs].map((run, seed) => ({ ...run, label: 'one', parameters: { seed } }));
  expect(cells(seeds)).toEqual(['diverged in 1 of 2']);
});
