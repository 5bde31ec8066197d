import { parseHTML } from 'linkedom';
import { describe, expect, test } from 'vitest';
import { aboveFigure, sceneOf } from '../../report/figures/above.ts';
import { delaysFigure } from '../../report/figures/by-name.ts';
import { curvesFigure } from '../../report/figures/curves.ts';
import { edgeIndices, layoutOf } from '../../report/figures/layout.ts';
import { seriesOf } from '../../report/figures/series.ts';
import { stylesOf } from '../../report/figures/style.ts';
import { sweepAxis, sweepChart, sweepFigure } from '../../report/figures/sweep.ts';
import { QUANTITIES } from '../../report/quantities.ts';
import * as make from './fixtures.js';

const canvas = { document: parseHTML('<html></html>').document, width: 600, height: 400 };
const curves = (runs, options) =>
  curvesFigure(canvas, seriesOf(runs), { quantity: QUANTITIES.msd, x: 'iterations', ...options });
const legendOf = (svg) =>
  [...svg.querySelectorAll('[aria-label=legend] text')].map((text) => text.textContent);

/** Reads the drawn lines or areas back through the axes, as a reader with a ruler would. */
function readBack(svg, mark = 'line') {
  const [x, y] = [svg.scale('x'), svg.scale('y')];
  const marks = [...svg.children].filter((child) => child.getAttribute('aria-label') === mark);
  return marks
    .flatMap((group) => [...group.querySelectorAll('path')])
    .map((path) => [...(path.getAttribute('d') ?? '').matchAll(/([-\d.]+),([-\d.]+)/g)])
    .filter((pairs) => pairs.length > 0)
    .map((pairs) => pairs.map(([, across, down]) => [x.invert(+across), y.invert(+down)]));
}
const near = (values, digits = 2) => values.map((value) => expect.closeTo(value, digits));
const db = (value) => 10 * Math.log10(value);

describe('curves', () => {
  test.each([
    ['iterations', 'iterations'],
    ['seconds', 'elapsedSeconds'],
    ['bytes', 'bytesSent'],
  ])('the MSD, its band and its prediction are drawn in dB against %s', (x, field) => {
    const run = make.consensusRun('dgd');
    const svg = curves([run], { x });
    const [measured, predicted] = readBack(svg);
    const end = run[field].at(-1);
    expect(measured.map(([at]) => at / end)).toEqual(
      near(
        run[field].map((at) => at / end),
        4,
      ),
    );
    expect(measured.map(([, y]) => y)).toEqual(near(run.msd.map(db)));
    expect(predicted.map(([, y]) => y)).toEqual(near(run.predictedMsd.map(db)));
    const { low, high } = run.bands.msd;
    const [band] = readBack(svg, 'area');
    expect(band.map(([, y]) => y)).toEqual(near([...high, ...low.toReversed()].map(db)));
    expect(legendOf(svg)).toEqual(['dgd', 'exact prediction', '95% confidence']);
  });

  test('a diverged run is named, and does not flatten the others', () => {
    const svg = curves(make.troubled().runs);
    const [low, high] = svg.scale('y').domain;
    expect(low).toBeLessThan(-20);
    expect(high).toBeLessThan(20);
    expect(legendOf(svg)).toContain('extra (diverged)');
    expect(curves([make.divergedRun('extra')]).scale('y').domain[1]).toBeGreaterThan(2000);
  });

  test('a diverged run has no band, and an oscillating one does not set a linear axis', () => {
    const diverged = make.divergedRun('extra');
    const bands = { msd: { low: diverged.msd.map(() => 0), high: diverged.msd } };
    expect(readBack(curves([{ ...diverged, bands }]), 'area')).toEqual([]);
    const runs = [
      make.onlineRun('calm'),
      make.onlineRun('wild', { scale: 1e4, oscillating: true }),
    ];
    expect(curves(runs, { quantity: QUANTITIES.regret }).scale('y').domain[1]).toBeLessThan(100);
  });

  test('an MSD of exactly 0 gets no level', () => {
    const svg = curves(make.troubled().runs.slice(-1));
    expect(readBack(svg)).toEqual([]);
    expect(svg.textContent).toContain('No value above 0');
  });

  test('a zoom fits the other axis to what is in view', () => {
    const svg = curves([make.consensusRun('dgd')], { xDomain: [1000, 2000] });
    expect(svg.scale('y').domain[1]).toBeLessThan(-17);
  });

  test('on logarithmic axes a power law is a straight line', () => {
    const svg = curves([make.onlineRun('x')], {
      quantity: QUANTITIES.regret,
      logX: true,
      logY: true,
    });
    expect([svg.scale('x').type, svg.scale('y').type]).toEqual(['log', 'log']);
    const [line] = readBack(svg);
    expect(line.map(([t, regret]) => regret / t ** 0.4)).toEqual(near(line.map(() => 2)));
  });

  test('an event is marked at its time', () => {
    const events = [{ seconds: 2, iteration: 500, kind: 'cut', detail: 'cut 0–1' }];
    const svg = curves([make.consensusRun('dgd', { events })], { x: 'seconds' });
    const rule = svg.querySelector('[aria-label=rule] line');
    expect(svg.scale('x').invert(+rule.getAttribute('x1'))).toBeCloseTo(2);
    expect(rule.textContent).toBe('cut 0–1');
  });

  test.each([
    [24, 1],
    [1, 24],
    [3, 7],
    [3, 8],
    [12, 2],
  ])('%d algorithms at %d steps all look different', (labels, steps) => {
    const runs = make
      .range(labels * steps)
      .map((i) => ({ label: `a${i % labels}`, parameters: { stepSize: Math.floor(i / labels) } }));
    const looks = stylesOf(runs).map(({ colour, symbol }) => `${colour} ${symbol}`);
    expect(new Set(looks).size).toBe(runs.length);
  });
});

describe('a sweep over iterations', () => {
  const against = ({ runs, growth }, quantity) =>
    sweepFigure(canvas, sweepChart(runs, { quantity, growth, path: 'iterations' }));

  test.each([
    ['regret', 0.4, 0.5, '½'],
    ['discrepancy', 0.5, 0.75, '¾'],
  ])("draws %s beside the theorem's slope", (quantity, measured, bound, written) => {
    const svg = against(make.growthSweep(), QUANTITIES[quantity]);
    const slopes = readBack(svg).map((line) => {
      const [[x0, y0], [x1, y1]] = [line[0], line.at(-1)];
      return Math.log(y1 / y0) / Math.log(x1 / x0);
    });
    expect(slopes).toEqual(near([measured, measured, bound]));
    expect(legendOf(svg).slice(1)).toEqual([
      `synchronous: slope ${measured.toFixed(2)}`,
      `theorem: slope ${written}`,
      'bars: 95% confidence',
    ]);
  });

  test('labels every T', () => {
    const runs = [50, 700, 90_000].map((length) =>
      make.onlineRun('x', { length, parameters: { iterations: length } }),
    );
    const svg = against(make.resultOf(runs), QUANTITIES.regret);
    const labels = svg.querySelectorAll('[aria-label="x-axis tick label"] text');
    expect([...labels].map((label) => label.textContent)).toEqual(['50', '700', '90000']);
  });

  test('draws no line through a run that oscillates', () => {
    const result = make.growthSweep();
    result.runs[0].oscillating = true;
    const svg = against(result, QUANTITIES.regret);
    expect(readBack(svg)[0].map(([x]) => x)).toEqual(near([4000, 16_000], 0));
    expect(legendOf(svg)).toContain('oscillating');
  });
});

test('a sweep is drawn against a field that every run has', () => {
  const runs = [{ step: 1, p: 1 }, { step: 2, p: 1 }, { step: 3, p: 2 }, { p: 1 }, { p: 2 }];
  expect(sweepAxis(runs.map((parameters) => ({ parameters })))).toBe('p');
});

test('the view from above has one scale both ways, and holds every path', () => {
  const { runs } = make.uav();
  const svg = aboveFigure(canvas, runs[1], sceneOf(runs));
  const [x, y] = [svg.scale('x'), svg.scale('y')];
  expect(x.apply(1) - x.apply(0)).toBeCloseTo(y.apply(0) - y.apply(1), 6);
  expect(y.domain[1]).toBeGreaterThan(11);
  expect(legendOf(svg)).toContain(`estimate: ${runs[1].label}`);
  const [{ path, estimates }] = runs[1].localization.agents;
  const [flown, estimated] = readBack(svg);
  expect(flown.flat()).toEqual(near(path.flat()));
  expect(estimated.at(-1)).toEqual(near(estimates.at(-1)));
});

test('each link has its measured delay drawn at the one asked for', () => {
  const links = make.linksOf(make.ring(['a', 'b', 'c']), (i) => 60 - 10 * i);
  const svg = delaysFigure(canvas, [{ links }]);
  const dots = [...svg.querySelector('[aria-label=dot]').children];
  const measured = dots.map((dot) => svg.scale('y').invert(+dot.getAttribute('cy')));
  expect(measured).toEqual(near([10.5, 20.25, 30.5, 40.25, 50.5, 60.25]));
  expect(
    readBack(svg)[0]
      .filter((_, i) => i % 2)
      .map(([, ms]) => ms),
  ).toEqual(near([10, 20, 30, 40, 50, 60]));
});

describe('the layout', () => {
  const agents = make.range(100).map(String);
  const edges = make
    .range(100)
    .flatMap((i) => [...(i % 10 < 9 ? [[i, i + 1]] : []), ...(i < 90 ? [[i, i + 10]] : [])]);
  const grid = { agents, edges: edges.map((edge) => edge.map(String)) };
  const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

  test('unfolds a grid, the same way each time', () => {
    const points = layoutOf(grid);
    expect(layoutOf(grid)).toEqual(points);
    const longest = Math.max(...edgeIndices(grid).map(([a, b]) => distance(points[a], points[b])));
    const closePairs = points.flatMap((a, i) =>
      points.slice(0, i).filter((b) => distance(a, b) <= longest),
    );
    expect(closePairs).toHaveLength(edges.length);
  });

  test("keeps a graph's own positions", () => {
    const positions = [
      [0, 1, 9],
      [2, 3, 9],
    ];
    expect(layoutOf({ agents: ['a', 'b'], edges: [['a', 'b']], positions })).toEqual([
      [0, 1],
      [2, 3],
    ]);
  });
});
