// Samples whose measurements were all lost with their nodes, as a record tells of them.
import { afterAll, expect, test } from 'vitest';
import { replayLocally } from '../../dist/runner/library/replay.js';
import { simulateLocally } from '../../dist/runner/library/run.js';
import { compared } from '../../dist/report/compared.js';
import { reportFiles } from '../../dist/report/index.js';
import { small } from '../support/experiments.js';
import { cleanUp, scratch, written } from '../support/processes.js';
import { recordsOf } from '../support/tables.js';

afterAll(cleanUp);

function replayed(record) {
  const folder = scratch();
  written('replay.json', record, folder);
  return replayLocally(folder, {});
}

/** The whole run, and its replay with the samples `from` to `to` covering only these `lives`. */
async function losing(fields, from, to, lives = [-1, -1, -1, -1]) {
  const algorithms = [{ name: 'diffusion', stepSize: 0.05, neighbourTimeoutMs: 50 }];
  const experiment = small({ trials: 2, network: { computeMs: 1 }, algorithms, ...fields });
  const { result, record } = await simulateLocally(experiment, {});
  const { samples } = record.runs[0].absence;
  samples[from].lives = lives;
  samples[to + 1].lives = [0, 0, 0, 0];
  return { whole: result.runs[0], ...(await replayed(record)) };
}

test.each([
  [0, 2],
  [60, 90],
])('from %i to %i are in no curve, and the run replays', async (from, to) => {
  const { whole, result, record } = await losing({ evaluate: { points: 11 } }, from, to);
  const [run] = result.runs;
  const measured = (list, at = whole.iterations) =>
    list.filter((_, i) => at[i] < from || at[i] > to);
  for (const name of [
    'iterations',
    'msd',
    'disagreement',
    'elapsedSeconds',
    'bytesSent',
    'samplesUsed',
  ])
    expect(run[name], name).toEqual(measured(whole[name]));
  expect(run.bands.msd.high.map((it, i) => it >= run.msd[i])).toEqual(run.msd.map(() => true));
  for (const [name, { mean, iterations }] of Object.entries(whole.curves))
    expect(run.curves[name].mean, name).toEqual(measured(mean, iterations));
  expect(run.notes.join()).toContain(`The curves lack ${to - from + 1} samples`);
  expect(Object.values(reportFiles(result)).join()).not.toContain('NaN');
  expect((await replayed(record)).result.runs).toEqual(result.runs);

  const [both] = compared([whole, run].map((it, seed) => ({ ...it, parameters: { seed } })));
  expect([both.iterations, both.msd, both.bytesSent]).toEqual([
    run.iterations,
    run.msd,
    run.bytesSent,
  ]);
});

test('have no part in the steady state', async () => {
  const { whole, result } = await losing({ iterations: 500 }, 300, 450);
  const { fromIteration, msd } = result.runs[0].steadyState;
  const measured = whole.msd.filter((_, i) => i >= fromIteration && (i < 300 || i > 450));
  expect(msd).toBeCloseTo(measured.reduce((a, b) => a + b) / measured.length, 12);
});

test('an absent camera has no estimate', async () => {
  const fields = { cost: { kind: 'bearing' }, data: { kind: 'uav' } };
  const { result } = await losing(fields, 20, 22, [0, -1, 0, 0]);
  const { estimates } = result.runs[0].localization.agents[1];
  expect(estimates.flatMap((it, i) => (it ? [] : i))).toEqual([20, 21, 22]);
  expect(recordsOf(reportFiles(result)['estimates.csv'])).toHaveLength(4 * 101 - 3);
});
