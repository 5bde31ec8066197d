// A swept seed is a repeat, and a sweep's curves are split into panels.
import { parseHTML } from 'linkedom';
import { beforeAll, describe, expect, test } from 'vitest';
import { confidence } from '../../dist/core/statistics/intervals.js';
import { simulate } from '../../dist/index.js';
import { compared } from '../../dist/report/compared.js';
import { panelsOf } from '../../dist/report/figures/panels.js';
import { reportFiles, reportSvg } from '../../dist/report/index.js';
import { summaryText } from '../../dist/report/summary.js';
import { decibels, named, online, small } from '../support/experiments.js';

const all = (svg, selector) => [...parseHTML(svg).document.querySelectorAll(selector)];
const textsOf = (svg, selector = 'text') => all(svg, selector).map((it) => it.textContent);
const mean = (values) => values.reduce((a, b) => a + b) / values.length;
const STEPS = [0.01, 0.03, 0.05];

describe('three steps of two algorithms on four seeds', () => {
  let result, files;
  beforeAll(async () => {
    const algorithms = [
      { name: 'diging', stepSize: 1 },
      { name: 'dgd', label: 'mine', stepSize: 1 },
    ];
    const sweep = { seed: [1, 2, 3, 4], 'algorithms.*.stepSize': STEPS };
    result = await simulate(
      small({
        algorithms,
        sweep,
        trials: 20,
        evaluate: { points: 3 },
        target: { curve: 'msd', below: 0.12 },
      }),
    );
    files = reportFiles(result);
  });
  const repeats = (label, step) =>
    result.runs.filter(
      (run) => run.label === label && run.parameters['algorithms.*.stepSize'] === step,
    );

  test('are six rows, each the mean with its interval over the seeds', () => {
    const finals = repeats('diging', 0.01).map(({ msd }) => msd.at(-1));
    const middle = mean(finals);
    const { low, high } = confidence(finals, [0, Infinity]);
    const cell = [middle, low, high].map((it) => decibels(it).toFixed(1));
    const rows = summaryText(result)
      .split('\n')
      .filter((line) => line.includes('completed'));
    expect(rows).toHaveLength(6);
    expect(rows[0].replace(/ +/g, ' ')).toContain(
      `diging 0.01 4 completed ${cell[0]} [${cell[1]}, ${cell[2]}]`,
    );
    const [first] = compared(result.runs);
    expect(first.bands.msd.high.at(-1)).toBeCloseTo(high, 6);
    expect(first.curves.loss.mean[1]).toBeCloseTo(
      mean(repeats('diging', 0.01).map((run) => run.curves.loss.mean[1])),
      12,
    );
  });

  test('stay 24 runs, under their labels, in the result and the CSV files', () => {
    expect(result.runs.map(({ label }) => label).slice(0, 2)).toEqual(['diging', 'mine']);
    expect(files['runs.csv'].trim().split('\n')).toHaveLength(25);
    expect(files['report.html']).toMatch(/<td[^>]*>DIGing</);
    expect(files['msd.csv']).not.toContain('DIGing');
  });

  test('have their outcome against the step, on a logarithmic axis', () => {
    const svg = files['sweep-msd.svg'];
    expect(textsOf(svg)).toEqual(expect.arrayContaining(['Step size', 'DIGing', 'mine']));
    const [a, b, c] = all(svg, '[aria-label="x-axis tick label"] text').map((it) =>
      Number(/\(([\d.]+)/.exec(it.getAttribute('transform'))[1]),
    );
    expect((b - a) / (c - b)).toBeCloseTo(Math.log(3) / Math.log(5 / 3), 2);
    expect(files['report.html'].indexOf('sweep-msd.svg')).toBeLessThan(
      files['report.html'].indexOf('>msd.svg'),
    );
  });

  test('have a panel for each algorithm, one legend, and predictions in the colours of their runs', () => {
    for (const svg of [files['msd.svg'], reportSvg(result, 'msd')]) {
      expect(textsOf(svg, 'svg > text')).toEqual(['DIGing', 'mine']);
      expect(textsOf(svg, '[aria-label=legend] text').slice(0, 4)).toEqual([
        ...STEPS.map((it) => `stepSize=${it}`),
        'exact prediction',
      ]);
      const strokes = (selector) =>
        all(svg, `svg svg [aria-label=line] > ${selector}`).map((it) => it.getAttribute('stroke'));
      expect(strokes('[stroke-dasharray]')).toEqual(strokes(':not([stroke-dasharray])'));
      expect(new Set(strokes('g')).size).toBe(3);
    }
  });

  test('say so where only some seeds reach the target', () => {
    const changed = structuredClone(result);
    changed.runs.forEach(
      (run) =>
        (run.reached = run.parameters.seed === 2 ? null : { iteration: 5, seconds: 0, bytes: 1 }),
    );
    expect(summaryText(changed)).toContain('reached in 3 of 4');
  });
});

test('a sweep over only the seed has one curve for each algorithm, and no figure against the seed', async () => {
  const files = reportFiles(await simulate(small({ sweep: { seed: [1, 2, 3] } })));
  expect(files['sweep-msd.svg']).toBeUndefined();
  expect(textsOf(files['msd.svg'], '[aria-label=legend] text')).toEqual([
    'Diffusion',
    'exact prediction',
    '95% confidence',
  ]);
});

test('under a field that all share, each panel compares the algorithms', async () => {
  const sweep = { batch: [1, 4] };
  const svg = reportFiles(
    await simulate(small({ sweep, algorithms: named(['dgd', 'next'], 0.05) })),
  )['msd.svg'];
  expect(textsOf(svg, 'svg > text')).toEqual(['batch=1', 'batch=4']);
  expect(textsOf(svg, '[aria-label=legend] text').slice(0, 2)).toEqual(['DGD', 'NEXT']);
});

test('grids of their own add up, and share a column and an axis', async () => {
  const names = ['dgd', 'diffusion', 'extra', 'diging', 'next'];
  const grids = names.map((name, k) => [
    `algorithms.${name}.stepSize`,
    Array.from({ length: 7 }, (_, i) => (1 + i + k) / 200),
  ]);
  const result = await simulate(
    small({ iterations: 5, algorithms: named(names, 1), sweep: Object.fromEntries(grids) }),
  );
  expect(result.runs).toHaveLength(35);
  expect(summaryText(result)).toMatch(/^run +stepSize +status/m);
  expect(
    all(
      reportFiles(result)['sweep-msd.svg'],
      'svg > [aria-label=dot] [transform], svg > [aria-label=dot] circle',
    ).length,
  ).toBeGreaterThanOrEqual(35);
});

test('a seed that diverges leaves its setting no mean', async () => {
  const result = await simulate(small({ sweep: { seed: [1, 2, 3] } }));
  Object.assign(result.runs[1], { status: 'diverged', reason: 'it blew up' });
  expect(summaryText(result)).toMatch(/diffusion +3 +diverged in 1 of 3/);
  expect(summaryText(result)).not.toMatch(/MSD/);
});

test('so does one that fails, and seeds that were cancelled are counted out', async () => {
  const result = await simulate(small({ sweep: { seed: [1, 2, 3] } }));
  const withSecond = (status) => ({
    ...result,
    runs: result.runs.with(1, { ...result.runs[1], status }),
  });
  expect(summaryText(withSecond('failed'))).toMatch(/failed in 1 of 3/);
  expect(summaryText(withSecond('failed'))).not.toMatch(/MSD/);
  expect(summaryText(withSecond('cancelled'))).toMatch(
    /2 +completed in 2 of 3[^]*means over 2 seeds/,
  );
  expect(reportFiles(withSecond('cancelled'))['msd.svg']).toContain(
    'Diffusion (completed in 2 of 3)',
  );
});

test("an algorithm's own grid takes the place of the one for all, and the figure names diverged steps", async () => {
  const [all, own] = [
    { 'algorithms.*.stepSize': [0.01, 0.1, 50] },
    { 'algorithms.dgd.stepSize': [0.02, 0.04] },
  ];
  const sweeping = (sweep) =>
    simulate(small({ algorithms: named(['diffusion', 'dgd'], 1), sweep }));
  const result = await sweeping({ ...all, ...own });
  expect(
    result.runs.filter(({ label }) => label === 'dgd').map((run) => Object.values(run.parameters)),
  ).toEqual([[0.02], [0.04]]);
  expect(reportFiles(result)['sweep-msd.svg']).toContain('Diffusion (diverged at 50)');
  await expect(sweeping({ ...own, ...all })).rejects.toThrow(
    /a later path overwrites algorithms.dgd.stepSize/,
  );
});

test('growth exponents are means over the seeds too', async () => {
  const result = await simulate(
    online({
      algorithms: [{ name: 'saddle-point' }],
      sweep: { iterations: [50, 200], seed: [1, 2, 3] },
    }),
  );
  const slope = mean(result.growth.map((fit) => fit.regretExponent)).toFixed(2);
  expect(summaryText(result)).toMatch(new RegExp(`saddle-point +50 to 200 +${slope} \\[`));
  expect(reportFiles(result)['sweep-regret.svg']).toContain(`Saddle point: slope ${slope}`);
});

test('an interval that reaches 0 is drawn from its mean upward', async () => {
  const result = await simulate(small({ trials: 2 }));
  const [run] = result.runs;
  run.bands.msd.low.fill(0);
  const svg = reportFiles(result)['msd.svg'];
  const lowest = (selector) =>
    Math.max(
      ...[
        ...all(svg, selector)[0]
          .getAttribute('d')
          .matchAll(/,([\d.]+)/g),
      ].map(([, y]) => Number(y)),
    );
  expect(lowest('[aria-label=area] path')).toBe(lowest('[aria-label=line] path'));
});

test('a growing sweep has the means and the panels of the runs so far', async () => {
  const sweep = { 'algorithms.*.stepSize': STEPS, seed: [1, 2, 3] };
  const { runs } = await simulate(small({ algorithms: named(['dgd', 'extra'], 1), sweep }));
  for (let count = 1; count <= runs.length; count++) {
    const some = runs.slice(0, count);
    expect(compared(some)).toEqual(compared(structuredClone(some)));
  }
  const growing = [...runs.slice(0, -1), { ...runs.at(-1), status: 'running' }];
  const panels = panelsOf(compared(growing));
  expect(panels.map(({ title }) => title)).toEqual(['DGD', 'EXTRA']);
  expect(panels[1].series.at(-1).legend).toBe('stepSize=0.05, seed=3');
});
