import { describe, expect, test } from 'vitest';
import { Catalogue } from '../../core/catalogue.ts';
import { LinearLoss } from '../../core/objectives/linear-loss.ts';
import { bearing } from '../../core/objectives/bearing.ts';
import { leastSquares } from '../../core/objectives/least-squares.ts';
import { logistic } from '../../core/objectives/logistic.ts';
import { scoreOf, scoreSum } from '../../core/objectives/score.ts';
import { mergeSchemas } from '../../formats/shares/merge-schemas.ts';
import { resolveTableData } from '../../core/data/table-defaults.ts';
import * as model from '../../runner/table-model.ts';
import { fileDataSchema } from '../../core/data/table-schema.ts';
import { lines, load, loadEach, numbered, RAW } from './helpers.js';

const three = { agents: numbered(3) };
const targets = ({ rows }) => rows.map((share) => share.map((row) => row.at(-1)).join(' '));
const SITES = 'site,x,y\nb,.1,5\na,.7,3\nc,.2,9\nb,.9,1\na,.4,7\nb,.3,2\nc,.8,4\n';
/** y = 3a − 0.5b + 7. */
const PLANE = Array.from({ length: 60 }, (_, r) => [Math.sin(r), 100 + 9 * Math.cos(3 * r)]).map(
  ([a, b]) => [a, b, 3 * a - 0.5 * b + 7],
);
const plane = lines(['a,b,y', ...PLANE]);

describe('splits', () => {
  test.each([
    ['round-robin', ['5 1 4', '3 7', '9 2']],
    ['contiguous', ['5 3 9', '1 7', '2 4']],
    ['sorted', ['1 2 3', '4 5', '7 9']],
    [{ column: 'SITE' }, ['3 7', '5 1 2', '9 4']],
    ['none', Array(3).fill('5 3 9 1 7 2 4')],
  ])('%j, alone or together, and with rows dropped', async (split, expected) => {
    const fields = { split, features: ['x'] };
    const together = await load(SITES, fields, three);
    expect(targets(together)).toEqual(expected);
    expect(await load(SITES, fields, { ...three, apart: true })).toEqual(together);
    const holed = SITES.replace('c,', 'a,NA,8\nc,');
    const dropped = await load(holed, { ...fields, missing: 'drop' }, three);
    expect(dropped.rows).toEqual(together.rows);
    expect(dropped.plan.notes.join()).toMatch(/Dropped 1 of 8 rows.*line 4/);
    await expect(load(holed, fields, { ...three, apart: true })).rejects.toThrow('1 of 8 rows');
  });

  test.each([
    ['libsvm', ([x, y]) => `${y} 1:${x}`],
    ['json-lines', ([x, y]) => JSON.stringify({ x, y })],
  ])('%s is sorted and split by column too', async (_, line) => {
    const text = lines(
      [
        [2, 9],
        [1, 5],
        [2, 1],
        [1, 7],
      ].map(line),
    );
    const by = async (split) =>
      targets(await load(text, { split, features: [1] }, { agents: ['1', '2'] }));
    expect([await by('sorted'), await by({ column: 1 })]).toEqual([
      ['1 5', '7 9'],
      ['5 7', '9 1'],
    ]);
  });

  test('a split column goes by name, and is no feature', async () => {
    const by = (agents) => load(SITES, { split: { column: 1 } }, { agents });
    const some = await by(['c', 'a']);
    expect(targets(some)).toEqual(['9 4', '3 7']);
    expect(some.plan.coordinates).toEqual(['x', 'intercept']);
    expect(some.plan.notes.join()).toMatch('Left out the rows of "b"');
    await expect(by(['a', 'b', 'd'])).rejects.toThrow(/no agent is named "c"; no row is for d/);
    await expect(by(numbered(4))).rejects.toThrow('3 values for 4 agents');
  });

  test('an agent with no rows is named', async () => {
    await expect(load('x,y\n1,2\n3,4\n', {}, three)).rejects.toThrow('agent 2 would have no rows');
  });
});

describe('agreement', () => {
  test('scales are those of all rows together', async () => {
    const { rows } = await load(plane, { split: 'sorted' }, { agents: numbered(7) });
    const mean = (f) => rows.flat().reduce((sum, row) => sum + f(row), 0) / 60;
    for (const i of [0, 1]) {
      expect(mean((row) => row[i])).toBeCloseTo(0, 12);
      expect(mean((row) => row[i] * row[i])).toBeCloseTo(1, 12);
    }
    expect(mean((row) => row[2])).toBe(1);
  });

  test('columns are matched by name', async () => {
    const { rows } = await loadEach(['a,b,y\n1,2,3\n', 'Y,B,A\n6,5,4\n'], { ...RAW, target: 'y' });
    expect(rows).toEqual([[[1, 2, 3]], [[4, 5, 6]]]);
  });

  test.each([
    ['a,c,y\n4,5,6\n', {}, /agent 1 \(1\.csv\) differ.*lacks "b" and also has "c"/],
    ['z,a,b\n4,5,6\n', {}, /target columns differ \(agent 0: "y"; agent 1: "b"\)/],
    ['a,b,y\n4,5,6\n', { split: 'round-robin' }, /agent 0: digest.*agent 1: digest.*split: none/],
  ])('disagreement is refused: %j', async (other, fields, message) => {
    await expect(loadEach(['a,b,y\n1,2,3\n', other], fields)).rejects.toThrow(message);
  });

  test('LIBSVM agents agree on M, from index 0 if any has it', async () => {
    const { rows } = await loadEach(['1 1:2\n', '-1 0:5 3:4\n'], RAW, { cost: logistic });
    expect(rows).toEqual([[[0, 2, 0, 0, 1]], [[5, 0, 0, 4, -1]]]);
  });

  test.each([
    ['-1', '+1'],
    ['0', '1.0'],
    ['2', '10'],
    ['B', 'M'],
    ['no', 'Yes'],
    ['none', 'some'],
  ])('%s is −1 and %s is +1, though each agent holds one class', async (low, high) => {
    const files = [`x,y\n1,${high}\n2,${high}\n`, `x,y\n3,${low}\n`];
    expect(targets(await loadEach(files, {}, { cost: logistic }))).toEqual(['1 1', '-1']);
    const told = await loadEach(files, { positive: low }, { cost: logistic });
    expect(targets(told)).toEqual(['-1 -1', '1']);
  });

  test('three labels need `positive`, and one is too few', async () => {
    const classify = (fields, text = SITES) =>
      load(text, { target: 1, ...fields }, { cost: logistic });
    await expect(classify()).rejects.toThrow(/3 labels \("a", "b", "c"\).*data\.positive/);
    await expect(classify({ positive: 'd' })).rejects.toThrow('no row has the label "d"');
    await expect(classify({}, 'y,x\na,1\na,2\n')).rejects.toThrow('only the label "a"');
    expect(targets(await classify({ positive: 'A' }))).toEqual(['-1 1 -1 -1 1 -1 -1']);
  });

  test.each([
    ['PatientID', (r) => `p${r}`],
    ['when', (r) => `2024-03-01T10:${r}`],
    ['time', (r) => 1.7e9 + 60.5 * r],
    ['No.', (r) => r + 1],
    ['index', (r) => (7 * r) % 60],
    ['Month', (r) => `${1990 + r}-01`],
    ['period', (r) => `Jan ${1990 + r}`],
    ['remarks', () => ''],
    ['level', () => 0.1],
  ])('%s is not learned from unless it is listed', async (name, cell) => {
    const text = lines([`${name},a,b,y`, ...PLANE.map((row, r) => [cell(r), ...row])]);
    const { plan, rows } = await load(text, {}, three);
    expect(rows).toEqual((await load(plane, {}, three)).rows);
    expect(plan.notes.join()).toMatch(`"${name}"`);
    if (typeof cell(0) === 'string') return;
    expect((await load(text, { features: [name] })).plan.coordinates[0]).toBe(name);
  });

  const before = (name, cell) =>
    lines([`${name},a,b,y`, ...PLANE.map((row, r) => [cell(r), ...row])]);
  const id = (r) => 800_000 + ((r * 7919) % 10_007);

  test.each([
    ['t', (r) => 1.7e9 + 60.5 * r],
    ['n', (r) => r + 1],
    ['rank', (r) => (7 * r) % 60],
    ['price', id],
    ['time', (r) => r / 10],
    ['NO', (r) => (r * r) % 7],
    ['sensor', (r) => Math.sin(9 * r)],
    ['name', (r) => `n${r}`],
  ])('%s could be a feature or not, so the features must be listed', async (name, cell) => {
    await expect(load(before(name, cell), {}, three)).rejects.toThrow(
      new RegExp(`^data.features: the column "${name}" may be`),
    );
    expect((await load(before(name, cell), { features: ['a', 'b'] })).plan.dimension).toBe(3);
  });

  test.each([
    ['year', (r) => 1960 + r],
    ['dose', (r) => 5 * r],
  ])('%s is a feature, though it rises', async (name, cell) => {
    expect((await load(before(name, cell), {}, three)).plan.coordinates[0]).toBe(name);
  });

  test('with no header, large distinct integers are an ID only just before the target', async () => {
    const text = lines(PLANE.map((row, r) => [id(r), ...row]));
    expect((await load(text, { target: 2 })).plan.dimension).toBe(3);
    await expect(load(text)).rejects.toThrow(/"column 1" may be an ID/);
  });

  test("a column of ones is kept as the user's own intercept", async () => {
    const { rows } = await load('one,x,y\n1,1,5\n1,3,6\n', { intercept: false });
    expect(rows[0][0]).toEqual([1, -1, 5]);
  });

  test('bearings are found by name, in 2D or 3D, and a zero direction is refused', async () => {
    const bearings = (text) => load(text, {}, { cost: bearing });
    const flat = await bearings('time,sx,sy,CX,CY\n0,1,2,3,4\n');
    expect([flat.plan.dimension, flat.rows[0]]).toEqual([2, [[3, 4, 1, 2]]]);
    expect(model.modelInFileUnits(flat.plan, [0, 0])).toBeUndefined();
    expect((await bearings('1,2,3,4,5,6\n')).plan.dimension).toBe(3);
    await expect(bearings('cx,cy,sx,sy\n1,1,0,0\n')).rejects.toThrow('direction is zero');
    await expect(bearings('cx,cy,sx\n1,1,1\n')).rejects.toThrow('needs the columns');
    const space = await bearings('1,2,3,4,5,6\n');
    const data = fileDataSchema.parse({ kind: 'file', path: '{agent}' });
    const setting = { data, cost: bearing, agents: ['a', 'b'] };
    expect(() => mergeSchemas([...flat.summaries, ...space.summaries], setting)).toThrow('agent b');
  });

  test.each([leastSquares, bearing])('defaults for $name can be resolved again', (cost) => {
    const resolve = (data) => resolveTableData(fileDataSchema.parse(data), cost);
    const once = resolve({ kind: 'file', path: '{agent}.csv' });
    expect(once).toMatchObject({ split: 'none', intercept: cost !== bearing });
    expect(resolve(once)).toEqual(once);
    expect(() => resolve({ ...once, positive: 1 })).toThrow('data.positive');
  });
});

describe('the model', () => {
  function sumOf(cost, table, w, rows) {
    const rowLoss = new LinearLoss(cost, {}, w.length, []);
    return scoreSum({ rowLoss, table, data: { width: w.length + 1 } }, w, rows, () => {});
  }

  test("comes back in the file's units, and is scored on rows that it never saw", async () => {
    const { plan, parts, summaries } = await load(plane, { holdout: 0.25 }, three);
    const [a, b] = plan.features;
    const w = [3 * a.scale, -0.5 * b.scale, 7 + 3 * a.shift - 0.5 * b.shift];
    const problem = { table: plan, cost: { kind: 'least-squares' } };
    expect(model.modelInFileUnits(problem, Float64Array.from(w), new Catalogue())).toEqual({
      target: 'y',
      coefficients: [
        { column: 'a', value: expect.closeTo(3, 10) },
        { column: 'b', value: expect.closeTo(-0.5, 10) },
      ],
      intercept: expect.closeTo(7, 10),
    });
    const heldOut = Float64Array.from(parts.flatMap((it) => [...it.holdout]));
    const sum = await sumOf(leastSquares, plan, Float64Array.from(w.with(2, w[2] - 4)), heldOut);
    expect(scoreOf(plan, sum, 15)).toBeCloseTo(4, 10);
    const ys = parts.flatMap((it) => [...it.training, ...it.holdout].filter((_, i) => i % 4 === 3));
    expect(ys.sort()).toEqual(PLANE.map((row) => row[2]).sort());
    expect(model.describeTable(plan, summaries, three.agents)).toContain(
      'Rows: 45 (by agent, 0: 15, 1: 15, 2: 15)',
    );
  });

  test('the seed alone picks the held-out rows', async () => {
    const held = async (options) =>
      (await load(plane, { holdout: 0.3 }, { ...three, ...options })).parts;
    expect(await held({ apart: true })).toEqual(await held());
    expect(await held({ seed: 2 })).not.toEqual(await held());
  });

  test('accuracy counts signs', async () => {
    const table = { labels: { positive: 'a', negative: 'b' } };
    const rows = Float64Array.of(1, 1, -1, -1, 2, -1, 3, 1);
    expect(scoreOf(table, await sumOf(logistic, table, Float64Array.of(1), rows), 4)).toBe(0.75);
  });
});
