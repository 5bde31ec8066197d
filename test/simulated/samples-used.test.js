// The rows that gradients read, against counts in closed form, and as an axis.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { afterAll, expect, test } from 'vitest';
import { simulate } from '../../dist/index.js';
import { compared } from '../../dist/report/compared.js';
import { reportJson } from '../../dist/report/curves.js';
import { reportFiles } from '../../dist/report/index.js';
import { choose } from '../../dist/report/paper/choose.js';
import { quantitiesOf } from '../../dist/report/quantities.js';
import { summaryText } from '../../dist/report/summary.js';
import { tuningOf } from '../../dist/report/tuning.js';
import { readResult } from '../../dist/runner/library/stored.js';
import { named, small } from '../support/experiments.js';
import { cleanUp, scratch, written } from '../support/processes.js';
import { csvOf, recordsOf, rowsOf } from '../support/tables.js';

afterAll(cleanUp);

const target = { curve: 'msd', below: 0.5 };
const times = (run, rows) => run.iterations.map((iteration) => iteration * rows);
const drawnXs = (result) =>
  choose(result, { x: 'samples' }).figures[0].panels.flatMap(({ chart }) =>
    chart.traces.map(({ points }) => points.map(({ x }) => x)),
  );

test.each([
  [1, {}],
  [5, {}],
  [5, { network: { computeMs: { default: 1, agents: { 0: 3 } } } }],
])('a batch of 3 is 3 rows an iteration, in each of %i trials (%j)', async (trials, fields) => {
  const algorithms = [
    ...named(['dgd', 'diffusion', 'non-cooperative', 'centralized'], 0.05),
    { name: 'diffusion', label: 'local', stepSize: 0.05, localSteps: 4 },
    { name: 'diffusion', label: 'timeout', stepSize: 0.05, neighbourTimeoutMs: 50 },
  ];
  const { runs } = await simulate(small({ batch: 3, trials, algorithms, ...fields }));
  for (const run of runs) expect(run.samplesUsed, run.label).toEqual(times(run, 3));
});

test('a full batch of a file is the mean of the unequal shares', async () => {
  const folder = scratch();
  written('rows.csv', csvOf(rowsOf(42)), folder);
  const data = { kind: 'file', path: 'rows.csv' };
  const [run] = (await simulate(small({ data, batch: 'full' }), { folder })).runs;
  expect(run.samplesUsed).toEqual(times(run, 42 / 4));
});

test('the figure, the target table, the CSV files and the REST report have them', async () => {
  const result = await simulate(small({ batch: 70, target }));
  const [run] = result.runs;
  const samples = 70 * run.reached.iteration;
  expect(run.reached.samples).toBe(samples);
  expect(drawnXs(result)).toEqual([times(run, 70)]);
  expect(summaryText(result)).toMatch(
    new RegExp(`samples\\n[^]*B +${samples.toLocaleString('en')}`),
  );
  const files = reportFiles(result);
  expect(files['msd-samples.svg']).toContain('Samples used per agent');
  expect(recordsOf(files['msd.csv']).map((row) => Number(row.samplesUsed))).toEqual(times(run, 70));
  const [totals] = recordsOf(files['runs.csv']);
  expect([totals.reachedSamples, totals.samplesUsed].map(Number)).toEqual([samples, 7000]);
  expect(reportJson(result, 'msd').runs[0].samplesUsed).toEqual(times(run, 70));
});

test('seeds are averaged along them', async () => {
  const { runs } = await simulate(small({ batch: 2, sweep: { seed: [1, 2, 3] } }));
  expect(compared(runs).map((run) => run.samplesUsed)).toEqual([times(runs[0], 2)]);
});

test('exact gradients read no rows, so their runs are left out', async () => {
  const result = await simulate(small({ target, sweep: { batch: [2, 'full'] } }));
  const [drawn, exact] = result.runs;
  expect(exact.samplesUsed).toEqual(times(exact, 0));
  expect(Object.keys(exact.reached)).toEqual(['iteration', 'seconds', 'bytes']);
  expect(drawnXs(result)).toEqual([times(drawn, 2)]);
  expect(reportFiles(result)['report.html']).toContain('Runs that read no rows are left out.');
  expect(() => drawnXs({ ...result, runs: [exact] })).toThrow('these runs read no rows.');
});

test('tuning by them takes the step that reads the fewest, and says where none are read', async () => {
  const sweep = { 'algorithms.0.stepSize': [0.02, 0.1, 50] };
  const tuned = async (batch) =>
    tuningOf(await simulate(small({ batch, target, sweep })), 'samples');
  const { best, warnings } = await tuned(8);
  expect([best[0].parameters, warnings]).toEqual([{ 'algorithms.0.stepSize': 0.1 }, []]);
  expect((await tuned('full')).warnings).toEqual([expect.stringContaining('reads no rows')]);
});

test('a result of an earlier release has no such axis, and says so', async () => {
  const stored = join(import.meta.dirname, '../fixtures/version-2/outputs/target/result.json.gz');
  const result = await readResult(written('result.json', String(gunzipSync(readFileSync(stored)))));
  expect(() => drawnXs(result)).toThrow('come from a release that did not count samples.');
  expect(Object.keys(reportFiles(result)).filter((name) => /^msd-/.test(name))).toContain(
    'msd-bytes.svg',
  );
  expect(reportFiles(result)).not.toHaveProperty(['msd-samples.svg']);
});

test("a curve whose name ends in the axis's keeps its file, unless another curve's figure has it", () => {
  const curve = { iterations: [0], mean: [1], low: [], high: [] };
  const curves = { good: curve, goodSamples: curve, badSamples: curve };
  expect(quantitiesOf([{ iterations: [0], curves }]).map(({ file }) => file)).toEqual([
    'curve-good',
    'curve-good-samples-2',
    'curve-bad-samples',
  ]);
});

test("a paper's table has them only where they do not repeat the iterations, or on request", async () => {
  const has = (result, choices = {}) =>
    choose(result, choices).table.columns.some(({ header }) => header === 'samples');
  const alike = await simulate(small({ target, sweep: { seed: [1, 2] } }));
  const unlike = await simulate(small({ target, sweep: { batch: [1, 4] } }));
  expect([has(alike), has(alike, { x: 'samples' }), has(unlike)]).toEqual([false, true, true]);
});
