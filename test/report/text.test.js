import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { formatBytes, formatDb, formatNumber, shorten, widthOf } from '../../report/format.ts';
import { predictionText } from '../../report/prediction.ts';
import { summaryText } from '../../report/summary.ts';
import * as make from './fixtures.js';

/** The cells of the first table row that starts so. */
const rowOf = (text, start) =>
  text
    .split('\n')
    .find((line) => line.startsWith(`${start}  `))
    .split(/ {2,}/);

describe('numbers and labels', () => {
  test.each([
    [0, '0'],
    [0.012345, '0.0123'],
    [-4712.4, '-4,712'],
    [1.5e6, '1.5e6'],
    [1e200, '1e200'],
    [2e-10, '2e-10'],
  ])('%d is written %s', (value, text) => expect(formatNumber(value)).toBe(text));

  test('levels and sizes', () => {
    expect([0.01, 0.999, 0].map(formatDb)).toEqual(['-20.0', '0.0', '-∞']);
    expect([0, 999, 999_999, 2_048_000].map(formatBytes)).toEqual([
      '0 B',
      '999 B',
      '1 MB',
      '2.05 MB',
    ]);
  });

  test('a shortened label fits, and holds no control character', () => {
    const fits = fc.property(
      fc.string({ unit: 'binary', maxLength: 60 }),
      fc.integer({ min: 1, max: 40 }),
      (label, most) => {
        expect(widthOf(shorten(label, most))).toBeLessThanOrEqual(most);
        expect(shorten(label, most)).not.toMatch(/\p{Cc}/u);
      },
    );
    fc.assert(fits, { seed: 1 });
  });
});

describe('the summary', () => {
  test('has a row for each run, and marks the baseline outside the graph', () => {
    const text = summaryText(make.baseline());
    expect(rowOf(text, 'diffusion')).toEqual([
      'diffusion',
      'completed',
      '-20.0',
      '-20.0',
      '-20.0 [-20.5, -19.6]',
      '8',
      '32,000',
      '2.05 MB',
    ]);
    expect(text).toMatch(/centralized †[^]*† A baseline outside the graph/);
  });

  test('sets measured delays beside those asked for, weighted by messages', () => {
    const link = { askedMs: 10, bytes: 0, lost: 0 };
    const links = [
      { ...link, from: 'a', to: 'b', measuredMs: 11, messages: 300 },
      { ...link, from: 'b', to: 'a', measuredMs: 15, messages: 100 },
      { ...link, from: 'a', to: 'c', askedMs: 50, measuredMs: 50.5, messages: 1 },
      { ...link, from: 'c', to: 'a', measuredMs: null, messages: 0 },
    ];
    const text = summaryText(make.resultOf([make.consensusRun('dgd', { links })]));
    expect(rowOf(text, 'a ↔ b').slice(1)).toEqual(['10', '12', '11 to 15']);
    expect(rowOf(text, 'a → c').slice(1)).toEqual(['50', '50.5', '50.5']);
  });

  test('gives a run that stopped its reason and no final value', () => {
    const text = summaryText(make.troubled());
    expect(rowOf(text, 'extra').slice(1, 5)).toEqual(['diverged', '–', '–', '–']);
    expect(text).toContain('- extra: agent 3 passed 1e100 at iteration 370');
  });

  test('takes the prediction at the iteration that was measured', () => {
    expect(rowOf(summaryText(make.troubled()), 'diging').slice(2, 4)).toEqual(['4.8', '4.8']);
    const cutShort = make.consensusRun('dgd', { predictedMsd: [3, 2] });
    expect(summaryText(make.resultOf([cutShort]))).not.toContain('predicted');
  });

  test('gives a falling curve no steady state', () => {
    const run = make.consensusRun('dgd', { steadyState: { settled: false, trend: 'falling' } });
    expect(rowOf(summaryText(make.resultOf([run])), 'dgd')[4]).toBe('still falling');
  });

  test("sets growth exponents beside the theorem's", () => {
    const [, growth] = summaryText(make.growthSweep()).split('Growth exponents');
    expect(growth).toMatch(/≤ ½.*≤ ¾/);
    expect(rowOf(growth, 'synchronous').slice(1)).toEqual(['1,000 to 16,000', '0.40', '0.50']);
  });

  test('keeps tables within 100 columns, and sends the terminal no commands', () => {
    const lines = [make.hostile(), make.growthSweep()].flatMap((it) => summaryText(it).split('\n'));
    const rules = lines.filter((line) => line.startsWith('─'));
    expect(rules.length).toBeGreaterThan(4);
    expect(Math.max(...rules.map(widthOf))).toBeLessThanOrEqual(100);
    expect(lines.join('')).not.toMatch(/[\p{Cc}\u202e]/u);
  });

  test('says when no run has started', () => {
    expect(summaryText(make.resultOf([]))).toContain('No run has started.');
  });
});

test('a prediction shows levels, limits, orders, and why a run has none', () => {
  const run = (label, rest) => ({ label, algorithm: label, parameters: {}, ...rest });
  const quantities = { lambda2: 0.99995, mixingRate: 0.99995, sigmaSquared: 3, heterogeneity: 60 };
  const common = { largestStableStep: 0.4, quantities, orders: [{ term: 'μσ²/K', value: 0.0021 }] };
  const text = predictionText({
    warnings: [],
    targetDb: -20,
    runs: [
      run('dgd', {
        ...common,
        stepSize: 0.01,
        steadyStateMsd: 0.01,
        settlingIterations: 1200,
        target: { stepSize: 0.008, iterations: 1500 },
      }),
      run('extra', { ...common, stepSize: 0.9, steadyStateMsd: null, target: null }),
      run('stale', { noPrediction: 'It mixes stale values.' }),
    ],
  });
  expect(rowOf(text, 'dgd').slice(1)).toEqual(['0.01', '-20.0', '1,200', '0.4', '0.008', '1,500']);
  expect(rowOf(text, 'extra').slice(1)).toEqual(['0.9', 'unstable', '–', '0.4', 'none', '–']);
  expect(text).toContain('λ₂ = 0.99995');
  expect(text).toMatch(/not predicted levels[^]*~ 0\.002/);
  expect(text).toContain('- stale: It mixes stale values.');
});
