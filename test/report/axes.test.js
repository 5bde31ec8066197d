// What stands on a figure's axes: the mean over seeds, a sweep's baselines, and the ticks.
import { parseHTML } from 'linkedom';
import { describe, expect, test } from 'vitest';
import { simulate } from '../../dist/index.js';
import { compared } from '../../dist/report/compared.js';
import { pointsOf } from '../../dist/report/figures/series.js';
import { sweepChart, sweepFigure } from '../../dist/report/figures/sweep.js';
import { ticksOf } from '../../dist/report/figures/ticks.js';
import { reportFiles } from '../../dist/report/index.js';
import { choose } from '../../dist/report/paper/choose.js';
import { pgfplotsOf } from '../../dist/report/paper/pgfplots.js';
import { QUANTITIES } from '../../dist/report/quantities.js';
import { confidence } from '../../dist/core/statistics/intervals.js';
import { decibels, named, small } from '../support/experiments.js';

const quantity = QUANTITIES.msd;

describe.each([
  ['bytes', 'bytesSent'],
  ['seconds', 'elapsedSeconds'],
])('seeds that fall alike by iteration, and spend their %s at other rates', (x, field) => {
  const RATES = [10, 11, 12, 13, 14];
  const msdAt = (iteration) => 0.97 ** iteration;
  async function mean() {
    const { runs } = await simulate(small({ sweep: { seed: [1, 2, 3, 4, 5] } }));
    for (const [i, run] of runs.entries()) {
      run.msd = run.predictedMsd = run.iterations.map(msdAt);
      run[field] = run.iterations.map((iteration) => RATES[i] * iteration);
    }
    return compared(runs)[0];
  }

  test('have the mean and the band of the seeds at that place, as far as all got', async () => {
    const points = pointsOf(await mean(), { quantity, x });
    expect([points[0].x, points.at(-1).x]).toEqual([0, 1000]);
    for (const point of points) {
      const values = RATES.map((rate) => msdAt(point.x / rate));
      expect(point.y).toBeCloseTo(decibels(confidence(values).mean), 9);
      expect(point.predicted).toBeCloseTo(point.y, 9);
      expect(point.high).toBeCloseTo(decibels(confidence(values, [0, Infinity]).high), 6);
    }
    expect(points.at(-1).high - points.at(-1).low).toBeGreaterThan(2);
  });

  test('have no width against iterations', async () => {
    const { low, high } = pointsOf(await mean(), { quantity, x: 'iterations' }).at(-1);
    expect(high).toBeCloseTo(low, 9);
  });
});

test('a baseline that lacks the swept field is a level across the figure', async () => {
  const result = await simulate(
    small({
      algorithms: [
        ...named(['dgd', 'centralized'], 0.05),
        { name: 'extra', label: 'wild', stepSize: 50 },
      ],
      sweep: { 'algorithms.dgd.stepSize': [0.002, 0.004] },
    }),
  );
  const level = decibels(result.runs.find(({ label }) => label === 'centralized').msd.at(-1));
  const [figure] = choose(result, { x: 'stepSize' }).figures;
  const { x, y, traces } = figure.panels[0].chart;
  expect(traces[1].points).toMatchObject(x.domain.map((x) => ({ x, level })));
  expect(y.domain[0]).toBeLessThan(level);
  expect(pgfplotsOf(figure)).toMatch(
    new RegExp(`dashdotted\\] coordinates \\{\\s+\\(\\S+ ${Number(level.toPrecision(7))}\\)`),
  );
  const { document } = parseHTML(reportFiles(result)['sweep-msd.svg']);
  const line = document.querySelector('svg > [aria-label=line] [stroke-dasharray="9 3 2 3"] path');
  expect(line.getAttribute('d')).toMatch(/^M[\d.]+,([\d.]+)L[\d.]+,\1$/);
  expect(document.querySelector('[aria-label=legend]').textContent).toMatch(
    /Centralized.*wild \(diverged\)/,
  );
});

test("a periodic run's point is the mean over its last cycle, in whatever phase it stops", async () => {
  const algorithms = [{ name: 'diffusion', stepSize: 0.1, localSteps: 10 }];
  const sweep = { iterations: [300, 301, 305, 309] };
  const { runs } = await simulate(small({ algorithms, sweep, batch: 'full' }));
  const [{ points }] = sweepChart(runs, { quantity, path: 'iterations' }).traces;
  const cycle = runs[0].msd.slice(-10).reduce((sum, it) => sum + it / 10, 0);
  expect(points.map(({ y }) => y)).toEqual(runs.map(() => expect.closeTo(decibels(cycle), 3)));
});

test('any axis has at least two ticks, within it, whose labels are their values', () => {
  const starts = [1e-30, 3.3e-4, 0.857, 1.1, 9.97, 123456];
  const ratios = [1.000002, 1.0003, 1.03, 1.7, 4.4, 18, 95, 420, 8000, 1e9, 1e200];
  for (const log of [false, true])
    for (const count of [3, 4, 5, 9])
      for (const domain of starts.flatMap((low) => ratios.map((it) => [low, low * it]))) {
        const { places, text } = ticksOf({ log, domain }, count);
        const inside = places.filter((it) => it >= domain[0] && it <= domain[1]);
        expect(places.map((it) => Number(text(it)))).toEqual(inside);
        expect(new Set(places).size, `${domain}`).toBeGreaterThanOrEqual(2);
        expect(places.length).toBeLessThanOrEqual(2 * count + 2);
      }
});

test('bytes that differ in their fourth digit read differently, and iterations are whole', () => {
  const bytes = ticksOf({ domain: [1_001_000, 1_004_000], counts: 'bytes' }, 3);
  expect(bytes.places.map(bytes.text)).toEqual(['1.001 MB', '1.002 MB', '1.003 MB', '1.004 MB']);
  expect(ticksOf({ domain: [0, 2], counts: 'iterations' }, 8).places).toEqual([0, 1, 2]);
});

test('a narrow logarithmic axis is labelled in SVG', async () => {
  const { runs } = await simulate(small({ sweep: { batch: [1, 2] } }));
  const options = { path: 'batch', logY: true, yDomain: [0.857, 0.883] };
  const chart = sweepChart(runs, { quantity: { ...quantity, scale: 'log' }, ...options });
  const svg = sweepFigure(
    { document: parseHTML('<html></html>').document, width: 600, height: 300 },
    chart,
  );
  const labels = [...svg.querySelectorAll('[aria-label="y-axis tick label"] text')];
  expect(labels.map((it) => it.textContent)).toEqual(['0.86', '0.865', '0.87', '0.875', '0.88']);
});
