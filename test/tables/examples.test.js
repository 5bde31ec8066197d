import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { Matrix, solve } from 'ml-matrix';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { Catalogue } from '../../core/catalogue.ts';
import { modelInFileUnits } from '../../runner/table-model.ts';
import { parseExperiment } from '../../core/experiment/parse.ts';
import { loadFrom, numbered } from './helpers.js';

const folder = fileURLToPath(new URL('../../examples/own-data/', import.meta.url));
const catalogue = new Catalogue();
const example = (name) =>
  parseExperiment(parse(readFileSync(`${folder}${name}.yaml`, 'utf8')), catalogue);

test('the panels give back the coefficients that made them', async () => {
  const { cost, data, topology } = example('panels');
  const { plan, rows } = await loadFrom(folder, data, { agents: topology.agents });
  const h = new Matrix(rows.flat().map((row) => row.slice(0, -1)));
  const w = solve(h, Matrix.columnVector(rows.flat().map((row) => row.at(-1)))).to1DArray();
  const errors = modelInFileUnits(
    { table: plan, cost },
    Float64Array.from(w),
    catalogue,
  ).coefficients.map(({ value }, i) => Math.abs(value / [-0.8, 0.2, 1.5][i] - 1));
  expect(Math.max(...errors)).toBeLessThan(0.15);
});

test('the pumps are refused in the words of the manual, until their gaps are dropped', async () => {
  const { data } = example('pumps');
  const options = { agents: numbered(4), cost: catalogue.cost('logistic') };
  const error = await loadFrom(folder, { ...data, missing: 'refuse' }, options).catch((it) => it);
  expect(readFileSync(`${folder}../../docs/data.md`, 'utf8')).toContain(`\n${error.message}\n`);
  expect((await loadFrom(folder, data, options)).plan.labels).toEqual({
    positive: 'worn',
    negative: 'good',
  });
});

test("a stream's defaults can be parsed again", () => {
  const live = example('live');
  expect(live.data).toMatchObject({ split: 'round-robin', order: 'file', standardize: false });
  expect(parseExperiment(live, catalogue)).toEqual(live);
});
