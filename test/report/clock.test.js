// Runs that the clock ends or paces: their axes, their means over seeds, and what each agent did.
import Papa from 'papaparse';
import { beforeAll, describe, expect, test } from 'vitest';
import { confidence } from '../../dist/core/statistics/intervals.js';
import { simulate } from '../../dist/index.js';
import { compared } from '../../dist/report/compared.js';
import { figuresOf } from '../../dist/report/contents.js';
import { reportJson } from '../../dist/report/curves.js';
import { finalPoint, pointsOf } from '../../dist/report/figures/series.js';
import { REPORT_FILE_NAMES, reportFiles, reportSvg } from '../../dist/report/index.js';
import { pacesTable } from '../../dist/report/paces.js';
import { choose } from '../../dist/report/paper/choose.js';
import { pgfplotsOf } from '../../dist/report/paper/pgfplots.js';
import { QUANTITIES } from '../../dist/report/quantities.js';
import { runsTable } from '../../dist/report/result-tables.js';
import { summaryText } from '../../dist/report/summary.js';
import { tuningOf } from '../../dist/report/tuning.js';
import { decibels } from '../support/experiments.js';

const quantity = QUANTITIES.msd;
const LOCK = { name: 'diffusion', label: 'lock', stepSize: 0.05 };
const FREE = { ...LOCK, label: 'free', asynchronous: true };

const straggling = (fields) => ({
  name: 'straggler',
  topology: { kind: 'ring', agents: 4 },
  cost: { kind: 'least-squares' },
  data: { kind: 'linear-model', dimension: 3, noiseVariance: 0.01 },
  batch: 4,
  evaluate: { points: 10 },
  network: { delay: { kind: 'constant', ms: 2 }, computeMs: { default: 1, agents: { 0: 20 } } },
  ...fields,
});
const uneven = { computeMs: { kind: 'exponential', meanMs: 2 } };

const mean = (values) => values.reduce((a, b) => a + b) / values.length;
const rowsOf = (csv) => Papa.parse(csv.trim(), { header: true, dynamicTyping: true }).data;
const headerOf = (csv) => csv.split('\n')[0].split(',');
const cellsOf = ({ columns }) => Object.fromEntries(columns.map((it) => [it.header, it.cells]));
const heightsOf = ({ panels }) => panels[0].chart.traces[0].points.map(({ y }) => y);
const closeTo = (values) => values.map((it) => expect.closeTo(it, 9));

describe('a run in which some agents ran ahead', () => {
  const stale = (fields) =>
    simulate(
      straggling({ iterations: 60, algorithms: [{ ...LOCK, maxStaleness: 10 }], ...fields }),
    );
  let result, run;
  beforeAll(async () => {
    result = await stale();
    [run] = result.runs;
    expect(run.standing.msd[5]).not.toBe(run.msd[5]);
  });

  test('is drawn as it stood against seconds, and by round against iterations', () => {
    const figure = (name) => figuresOf(result).find((it) => it.name === name);
    expect(heightsOf(figure('msd-seconds'))).toEqual(closeTo(run.standing.msd.map(decibels)));
    expect(heightsOf(figure('loss-seconds'))).toEqual(run.standing.curves.loss.mean);
    expect(heightsOf(figure('msd'))).toEqual(closeTo(run.msd.map(decibels)));
    const [paper] = choose(result, { x: 'seconds' }).figures;
    expect(pgfplotsOf(paper)).toContain(
      ` ${Number(decibels(run.standing.msd[5]).toPrecision(7))})`,
    );
  });

  test('has a mean over seeds of the values as they stood', async () => {
    const { runs } = await stale({ sweep: { seed: [1, 2, 3] } });
    const { x, y } = pointsOf(compared(runs)[0], { quantity, x: 'seconds' })[5];
    expect(x).toBe(runs[0].elapsedSeconds[5]);
    expect(y).toBeCloseTo(decibels(mean(runs.map(({ standing }) => standing.msd[5]))), 9);
  });

  test('has both in the CSV files and the reports', () => {
    const files = reportFiles(result);
    expect(headerOf(files['msd.csv']).slice(-5)).toEqual([
      ...['samplesUsed', 'standingMsd', 'standingMsdDb'],
      ...['standingCentroidError', 'standingDisagreement'],
    ]);
    const expected = { msd: run.msd[5], standingMsd: run.standing.msd[5] };
    expect(rowsOf(files['msd.csv'])[5]).toMatchObject(expected);
    const { mean: losses } = run.standing.curves.loss;
    const rows = rowsOf(files['curves.csv']).filter(({ curve }) => curve === 'loss');
    expect(rows.map((it) => it.standingMean)).toEqual(losses);
    expect(reportJson(result, 'msd').runs[0].standing.msd).toEqual(run.standing.msd);
    expect(reportJson(result, 'curves').runs[0].curves.loss.standing.mean).toEqual(losses);
  });
});

describe('lock-step and asynchrony under a budget', () => {
  let result, files;
  beforeAll(async () => {
    const target = { curve: 'msd', below: 1e-30 };
    result = await simulate(straggling({ seconds: 1, target, algorithms: [LOCK, FREE] }));
    files = reportFiles(result);
  });

  test('are shown against seconds first', () => {
    const names = figuresOf(result).map(({ name }) => name);
    for (const file of ['msd', 'loss', 'disagreement'])
      expect(names[names.indexOf(file) - 1]).toBe(`${file}-seconds`);
    expect(REPORT_FILE_NAMES).toEqual(expect.arrayContaining(Object.keys(files)));
    expect(choose(result, {}).figures[0].name).toBe('msd-seconds');
    expect(reportSvg(result, 'msd')).toContain('Virtual time (s)');
    expect(files['msd.svg']).toContain('Iteration, mean over agents');
    expect(files['msd.csv']).not.toContain('standing');
    expect(summaryText(result)).toMatch(/^run +seconds\n[^]*not reached[^]*^Curves at the end$/m);
  });

  test("have each agent's iterations and the ages of its messages", () => {
    const [, free] = result.runs;
    const cells = cellsOf(pacesTable(result));
    expect(cells.run).toEqual(['free', 'free']);
    expect([cells['agent 0'][0], cells['agent 2'][0]]).toEqual(['50', '1,000']);
    const [slow, fast] = ['0', '2'].map((from) =>
      free.links.find((it) => it.from === from && it.to === '1'),
    );
    expect(slow.ageMs).toBeGreaterThan(fast.ageMs);
    const age = (slow.ageMs + fast.ageMs) / 2;
    expect(Number(cells['agent 1'][1])).toBeCloseTo(age, 2);
    expect(summaryText(result)).toMatch(/^free +iterations +50 +1,000 +1,000 +1,000$/m);
    expect(files['report.html']).toMatch(/agent 3[^]*agent-iterations.svg[^]*message-ages.svg/);
    expect(headerOf(files['agents.csv']).at(-1)).toBe('iterations');
    expect(rowsOf(files['agents.csv'])[4]).toMatchObject({ label: 'free', iterations: 50 });
    expect(headerOf(files['links.csv']).at(-1)).toBe('ageMs');
    expect(rowsOf(files['links.csv']).at(-1).ageMs).toBe(free.links.at(-1).ageMs);
  });

  test('do not pass the reuses of a message for rounds', () => {
    const { mean, max } = result.runs[1].staleness;
    const cells = cellsOf(runsTable(result));
    expect(cells.staleness).toBeUndefined();
    expect(cells.reuses).toEqual(['–', `${mean.toFixed(1)} / ${max}`]);
    expect(cells.iterations[1]).toBe('763');
    expect(rowsOf(files['runs.csv'])[1]).toMatchObject({ maxStaleness: null, maxReuses: max });
  });

  test('give events a whole mean count, and absences their times', () => {
    const changed = structuredClone(result);
    const { iterations, elapsedSeconds, events, absences } = changed.runs[1];
    const [from, to] = [0.2, 0.5].map((it) => iterations[elapsedSeconds.indexOf(it)]);
    events.push({ seconds: 0.25, iteration: 190.25, kind: 'cut', detail: 'cut 0–1' });
    absences.push({ agent: '2', from, to });
    expect(summaryText(changed)).toContain('at 0.25 s, mean iteration 190: cut 0–1');
    expect(summaryText(changed)).toContain('agent 2, at 0.2 to 0.5 s');
    expect(reportFiles(changed)['absences.svg']).toContain('Virtual time (s)');
  });
});

test('many agents have a range in place of a column each', async () => {
  const topology = { kind: 'ring', agents: 10 };
  const result = await simulate(straggling({ seconds: 0.2, topology, algorithms: [FREE] }));
  const { least, mean, greatest } = cellsOf(pacesTable(result));
  expect([least[0], mean[0], greatest[0]]).toEqual(['10', '181', '200']);
});

describe.each([LOCK, FREE])('seeds of $label that end at different iterations', (algorithm) => {
  let result, run;
  beforeAll(async () => {
    const sweep = { seed: [1, 2, 3, 4] };
    const fields = { seconds: 0.5, network: uneven, algorithms: [algorithm], sweep };
    result = await simulate(straggling(fields));
    [run] = compared(result.runs);
    expect(new Set(result.runs.map(({ iterations }) => iterations.at(-1))).size).toBeGreaterThan(2);
  });

  test('have a mean and a band on every axis, as far as all got', () => {
    const lists = { iterations: 'iterations', seconds: 'elapsedSeconds' };
    for (const [x, list] of Object.entries({
      ...lists,
      bytes: 'bytesSent',
      samples: 'samplesUsed',
    })) {
      // An MSD that falls exponentially along the axis is read exactly between its samples.
      const end = Math.min(...result.runs.map((it) => it[list].at(-1)));
      const msdAt = (place, seed) => seed * 0.01 ** (place / end);
      const seeds = result.runs.map((it) => ({
        ...it,
        msd: it[list].map((place) => msdAt(place, it.parameters.seed)),
      }));
      const points = pointsOf(compared(seeds)[0], { quantity, x });
      expect(points.length).toBeGreaterThan(100);
      expect(points.at(-1).x).toBe(end);
      for (const point of points) {
        const values = [1, 2, 3, 4].map((seed) => msdAt(point.x, seed));
        expect(point.y).toBeCloseTo(decibels(mean(values)), 9);
        expect(point.high).toBeCloseTo(decibels(confidence(values, [0, Infinity]).high), 6);
      }
      const losses = pointsOf(run, { quantity: QUANTITIES.loss, x });
      expect(losses.filter(({ y, high }) => high > y).length).toBeGreaterThanOrEqual(9);
    }
  });

  test("end at the mean of the seeds' own ends", () => {
    const loss = mean(result.runs.map(({ curves }) => curves.loss.mean.at(-1)));
    const view = { quantity: QUANTITIES.loss, logY: false };
    expect(finalPoint(run, view).y).toBeCloseTo(loss, 12);
    expect(summaryText(result)).toContain(`${Number(loss.toPrecision(4))} [`);
    const msd = decibels(mean(result.runs.map((it) => it.msd.at(-1))));
    expect(finalPoint(run, { quantity }).y).toBeCloseTo(msd, 9);
    const cells = cellsOf(runsTable(result));
    expect(cells.MSD[0]).toContain(`${msd.toFixed(1)} [`);
    expect(cells['wire bytes']).toBeUndefined();
  });
});

test('tuning by seconds takes the step that is soonest at the target', async () => {
  const result = await simulate(
    straggling({
      ...{ seconds: 1, network: uneven, algorithms: [LOCK, FREE], batch: 'full' },
      target: { curve: 'msd', below: 0.1 },
      sweep: { seed: [1, 2], 'algorithms.*.stepSize': [0.001, 0.03, 0.1, 5] },
    }),
  );
  const { best, table } = tuningOf(result, 'seconds');
  expect(best.map(({ parameters }) => Object.values(parameters))).toEqual([[0.1], [0.1]]);
  const seconds = mean(best[1].repeats.map(({ reached }) => reached.seconds));
  expect(parseFloat(table.columns.at(-1).cells[1])).toBeCloseTo(seconds, 3);
});
