import Papa from 'papaparse';
import { describe, expect, test } from 'vitest';
import { tableFiles } from '../../report/csv.ts';
import { reportCsv, reportJson, whyNoReport } from '../../report/curves.ts';
import * as make from './fixtures.js';

function rowsOf(csv) {
  const { data, errors } = Papa.parse(csv, {
    header: true,
    dynamicTyping: true,
    skipEmptyLines: true,
  });
  expect(errors).toEqual([]);
  return data;
}

describe('CSV', () => {
  test('has a row for each run and sample, with every digit', () => {
    const result = make.baseline();
    const rows = rowsOf(reportCsv(result, 'msd'));
    for (const [index, run] of result.runs.entries()) {
      const own = rows.filter((row) => row.run === index && row.label === run.label);
      expect(own.map((row) => row.iteration)).toEqual(run.iterations);
      expect(own.map((row) => row.msd)).toEqual(run.msd);
      expect(own.map((row) => row.msdHigh)).toEqual(run.bands.msd.high);
    }
    expect(rows.at(-1).msdDb).toBeCloseTo(-30, 9);
  });

  test('has a column for each swept field, and Reg_t / t from t = 1', () => {
    const rows = rowsOf(reportCsv(make.growthSweep(), 'regret'));
    expect(rows[0]).toMatchObject({ iterations: 1000, iteration: 0, averageRegret: null });
    expect(rows.at(-1).averageRegret).toBeCloseTo(2 * 16_000 ** -0.6, 12);
  });

  test('leaves the level of 0 empty, and ends a curve where its run stopped', () => {
    const rows = rowsOf(reportCsv(make.troubled(), 'msd'));
    expect(rows.at(-1)).toMatchObject({ msd: 0, msdDb: null });
    expect(rows.filter((row) => row.label === 'dgd')).toHaveLength(150);
    expect(rows.filter((row) => row.label === 'next')).toHaveLength(0);
  });

  test('holds no formula, while negative numbers stay numbers', () => {
    const result = make.hostile();
    const files = { ...tableFiles(result), 'msd.csv': reportCsv(result, 'msd') };
    const cells = Object.values(files).flatMap((csv) => Papa.parse(csv).data.flat());
    const risky = cells.filter((cell) => /^\s*[=+\-@]/.test(cell) && Number.isNaN(Number(cell)));
    expect(risky).toEqual([]);
    expect(cells).toContain(`'${make.HOSTILE[1]}`);
    expect(rowsOf(files['model.csv']).at(-1).value).toBe(-1.5);
  });

  test('a table with no rows has no file, even under a header of two lines', () => {
    const run = make.consensusRun('dgd', { parameters: { 'algorithms.a\nb.stepSize': 1 } });
    expect(Object.keys(tableFiles(make.resultOf([run])))).toEqual([
      'runs.csv',
      'agents.csv',
      'links.csv',
    ]);
  });
});

describe('JSON', () => {
  test('keeps the place of each run that has the curve', () => {
    const { runs } = reportJson(make.troubled(), 'msd');
    expect(runs.map(({ run }) => run)).toEqual([0, 1, 2, 4, 5]);
    expect(runs.at(-1).msdDb[0]).toBeNull();
  });

  test('gives local regrets and the growth fits', () => {
    const result = make.growthSweep();
    const { runs, growth } = reportJson(result, 'regret');
    expect(runs[0].localRegrets[7]).toEqual({
      agent: '7',
      regret: result.runs[0].agents[7].regret,
    });
    expect(growth).toEqual(result.growth);
  });
});

test('a report that does not apply says why', () => {
  expect(whyNoReport(make.baseline(), 'msd')).toBeUndefined();
  expect(whyNoReport(make.baseline(), 'regret')).toMatch(/`proximity`.*`domain`.*`saddle-point`/);
  const streamed = make.resultOf([make.consensusRun('dgd', { msd: null })]);
  expect(whyNoReport(streamed, 'msd')).toContain('no optimum w°');
  const failed = make.resultOf([
    make.stopped(make.consensusRun('dgd'), 'failed', 0, 'n3 was lost'),
  ]);
  expect(whyNoReport(failed, 'msd')).toContain('n3 was lost');
});
