import { describe, expect, test } from 'vitest';
import { relativeTo } from '../../dist/formats/agent-data/locate.js';
import { DataHost } from '../../dist/formats/agent-data/data-host.js';
import { Random } from '../../dist/core/random.js';
import { simulate } from '../../dist/index.js';
import { open } from '../../dist/runner/library/options.js';
import { prepare } from '../../dist/runner/prepare.js';
import { small } from '../support/experiments.js';
import { npy, times } from '../support/models.js';
import { csvOf } from '../support/tables.js';
import { folderWith, inRows, loadEach, RAW } from './helpers.js';

const random = new Random(['overlap']);
const ROWS = times(600, (r) => [random.normal(), r % 3 ? random.normal() : 0, random.normal()]);
const WINDOWS = [ROWS.slice(0, 300), ROWS.slice(150, 450).reverse(), ROWS.slice(250)];
const filesOf = (texts) => folderWith(Object.fromEntries(texts.map((text, k) => [k, text])));
const experimentOf = (agents, data, fields) =>
  small({
    topology: { kind: 'complete', agents },
    data: { kind: 'file', path: '{agent}', holdout: 0.25, ...RAW, ...data },
    optimum: 'never',
    ...fields,
  });

/** Each agent's rows once they have agreed, where each has a host of its own, as on nodes. */
async function partsOf(texts, data) {
  const folder = filesOf(texts);
  const { experimentPlan } = await open(experimentOf(texts.length, data), { folder });
  const access = { locate: relativeTo(folder) };
  const hosts = texts.map(() => new DataHost(experimentPlan.catalogue, access));
  const ask = async (setup, query, points = []) =>
    (await Promise.all(hosts.map((it, k) => it.ask(setup, [k], query, [points[k]])))).flat();
  const [{ setup }] = await prepare('id', experimentPlan, { ask }, () => {});
  const held = (await Promise.all(hosts.map((host, k) => host.hold(setup, [k])))).flat();
  return held.map(({ objective, testRows, validationRows }) => ({
    validation: inRows(validationRows, setup.table.width),
    training: inRows(objective.data.rows, setup.table.width),
    holdout: inRows(testRows, setup.table.width),
  }));
}

const libsvm = (rows) => rows.map(([a, b, y]) => `${y} 1:${a}${b ? ` 2:${b}` : ''}\n`).join('');
const swapped = (rows) =>
  csvOf(
    rows.map(([a, b, y]) => [b, a, y]),
    'B,A,y',
  );
const shorter = (rows) => csvOf(rows.map((row) => row.map((x) => x.toExponential(13))));
const named = (rows) => csvOf(rows.map(([a, b, y]) => [a, ['x', 'y', 'z'][Math.sign(b) + 1], y]));
const numbered = (rows) =>
  csvOf(
    rows.map(([a, b, y], r) => [r + 1, y, a, b]),
    '',
  );
const resampled = () => csvOf(times(300, () => ROWS[random.integer(300)]));

const OVERLAPS = [
  ['tables that overlap', WINDOWS.map((rows) => csvOf(rows))],
  ['rows in another order', [csvOf(ROWS), csvOf(ROWS.toReversed())]],
  ['columns in another order', [csvOf(ROWS), swapped(ROWS)]],
  ['numbers with fewer digits', [csvOf(ROWS), shorter(ROWS)]],
  ['two files that are the same, and a third', [0, 0, 1].map((k) => csvOf(WINDOWS[k]))],
  ['categories', WINDOWS.map(named)],
  ['rows that are numbered anew', WINDOWS.map(numbered), { target: 2 }],
  ['resamples, which repeat rows', times(3, resampled)],
  ['LIBSVM', WINDOWS.map(libsvm)],
  ['arrays', WINDOWS.map((rows) => npy(rows))],
];

const targetOf = (row) => Math.fround(row.at(-1));

describe('no agent learns from a row that any holds out', () => {
  test.each(OVERLAPS)('in %s', async (_, texts, data) => {
    const parts = await partsOf(texts, data);
    const held = new Set(parts.flatMap(({ holdout }) => holdout.map(targetOf)));
    for (const { training, holdout } of parts) {
      expect(training.filter((row) => held.has(targetOf(row)))).toEqual([]);
      expect(Math.abs(holdout.length / (holdout.length + training.length) - 0.25)).toBeLessThan(
        0.1,
      );
    }
  });
});

describe.each([0, 0.25])('beside a holdout of %d, a validation row is nothing else', (holdout) => {
  test.each([
    ...OVERLAPS,
    ['equal files', [csvOf(ROWS), csvOf(ROWS)]],
    ['shares of one file', [csvOf(ROWS), ''], { path: '0' }],
  ])('in %s', async (_, texts, data) => {
    const parts = await partsOf(texts, { ...data, holdout, validation: 0.3 });
    const aside = new Set(parts.flatMap(({ validation }) => validation.map(targetOf)));
    for (const { training, holdout, validation } of parts) {
      expect([...training, ...holdout].filter((row) => aside.has(targetOf(row)))).toEqual([]);
      const share = validation.length / (validation.length + training.length);
      expect(Math.abs(share - 0.3)).toBeLessThan(0.12);
    }
    const without = await partsOf(texts, { ...data, holdout });
    expect(parts.map((it) => it.holdout.map(targetOf))).toEqual(
      without.map((it) => it.holdout.map(targetOf)),
    );
  });
});

test('files with no row in common keep the draw by place, and its exact share', async () => {
  const texts = [csvOf(ROWS.slice(0, 200)), csvOf(ROWS.slice(200))];
  const alone = await loadEach(texts, { holdout: 0.25, ...RAW });
  const parts = await partsOf(texts);
  expect(parts.map(({ training }) => training)).toEqual(alone.rows);
  expect(parts.map(({ holdout }) => holdout.length)).toEqual([50, 100]);
});

test('a common value is held out in its share, and not all or none', async () => {
  const fileOf = (count) => csvOf(times(count, (r) => [r % 2, (r >> 1) % 2, r % 2]));
  for (const { holdout, training } of await partsOf([fileOf(1200), fileOf(1600)])) {
    const [held, all] = [holdout, [...holdout, ...training]].map((rows) =>
      rows.filter(([a, b]) => a === 1 && b === 0),
    );
    expect(Math.abs(held.length / all.length - 0.25)).toBeLessThan(0.08);
  }
});

test('an agent that would be left with no row is named', async () => {
  const texts = [csvOf(ROWS), ...times(6, (r) => csvOf([ROWS[r], ROWS[r + 1]]))];
  await expect(partsOf(texts, { holdout: 0.9 })).rejects.toThrow(/takes every row of \d/);
});

test('random labels score no better than chance, and reordered rows count once', async () => {
  const rows = times(200, () => [...times(150, () => random.normal()), random.integer(2)]);
  const texts = times(4, (k) => csvOf([...rows.slice(50 * k), ...rows.slice(0, 50 * k)], ''));
  const fields = { cost: { kind: 'logistic' }, batch: 'full', iterations: 300 };
  const { runs } = await simulate(experimentOf(4, { header: false }, fields), {
    folder: filesOf(texts),
  });
  const { accuracy, rows: count } = runs[0].model.holdout;
  expect(accuracy).toBeLessThan(0.68);
  expect(Math.abs(count - 50)).toBeLessThan(18);
});
