import { createHash } from 'node:crypto';
import { describe, expect, test, vi } from 'vitest';
import { fileDataSchema } from '../../core/experiment/table-schema.ts';
import { leastSquares } from '../../core/objectives/least-squares.ts';
import { logistic } from '../../core/objectives/logistic.ts';
import { Random } from '../../core/random.ts';
import { Dialect } from '../../formats/tables/dialect.ts';
import { LineCutter } from '../../formats/tables/lines.ts';
import { recognize } from '../../formats/tables/recognize.ts';
import { RowReader } from '../../formats/tables/row-reader.ts';
import { load, numbered } from './helpers.js';

const KEYS = ['a', 'b', 'c', 'y'];
const commas = (text) => text.replaceAll('.', ',');
const FORMATS = {
  CSV: { header: KEYS.join(), line: (cells) => cells.join() },
  padded: { header: KEYS.join('\t'), line: (cells) => `${cells.join(' \t ')}\t` },
  spaced: { header: KEYS.join(' '), line: (cells) => ` ${cells.join('  ')}` },
  quoted: { header: KEYS.join(';'), line: (cells) => commas(`"${cells.join('";"')}"`) },
  'commas twice': { header: KEYS.join(), line: (cells) => `"${cells.map(commas).join('", "')}"` },
  LIBSVM: { line: ([a, b, c, y]) => `${y} 1:${a} 2:${b} 5:${c}`, plainOnly: true },
  'JSON Lines': {
    line: (cells) => {
      const [a, b, c, y] = cells.map((it) => (/^[a-z]+$/.test(it) ? `"${it}"` : it));
      return `{"a": ${a}, "b": ${b},"c":${c},"y":${y}}`;
    },
  },
};
const SETTINGS = {
  numbers: {},
  'missing values': { fields: { missingValues: [-999, 40.25] } },
  classes: { cost: logistic, y: ['0', '1.0'] },
  'a category': { b: ['north', 'south'] },
  'unused columns': { fields: { features: ['b'] } },
  'a split column': { fields: { split: { column: 'b' } }, b: ['north', 'south'] },
};
const ODD = [
  ...['', 'NA', 'null', 'true', 'Total', '1e100', '2e100', '1e-999', '9e79', '0x1f', '007', '+1'],
  ...['-999', '-999.0', '-9.99e2', '-998.99999999999999999', '40.250', '1.', '.5', '1,5', '1.2.3'],
  ...['1'.repeat(102), '"1"', '"', '""', '1"', ' 1', '1 2', '1;2', '1 # 2', '-', '1e', '\u00a01'],
];

/** Clean lines, and then `count` of which about half have an odd cell. */
function linesOf({ header, line }, { b, y }, count) {
  const random = new Random(['skim']);
  const pick = (list) => list[Math.floor(random.uniform() * list.length)];
  const cell = (names) => (names ? pick(names) : (9 * random.normal()).toFixed(2));
  const row = (odds) =>
    line([null, b, null, y].map((names) => (random.uniform() < odds ? pick(ODD) : cell(names))));
  const head = [...(header ? [header] : []), ...Array.from({ length: 30 }, () => row(0))];
  return { head, rest: Array.from({ length: count }, () => row(0.15)) };
}

function readerOf(head, { fields, cost = leastSquares }) {
  const data = fileDataSchema.parse({ kind: 'file', path: 't', ...fields });
  const table = recognize(head, { lowest: 1, highest: 5, rising: true }, data, 't');
  return new RowReader(table, head, { data, cost }, 't', (label) => label.length);
}

function outcome(read) {
  try {
    return read();
  } catch (error) {
    return error.message;
  }
}

describe.each(Object.entries(FORMATS))('%s', (_, format) => {
  const settings = Object.entries(SETTINGS).slice(0, format.plainOnly ? 3 : undefined);

  test.each(settings)('a survey finds what reading finds: %s', (_, setting) => {
    const { head, rest } = linesOf(format, setting, 1500);
    const [full, quick] = [readerOf(head, setting), readerOf(head, setting)];
    const row = new Float64Array(full.width);
    const inFull = [vi.spyOn(quick.table, 'cells'), vi.spyOn(quick, 'readSparse')];
    for (const withTarget of [false, true]) {
      const survey = quick.surveyor(withTarget);
      const read = (text) => full.read(full.table.cells(text), row) ?? (withTarget && row.at(-1));
      const surveyed = (text) => {
        const found = survey(text);
        return 'problem' in found ? found : withTarget && found.target;
      };
      const all = (judge) => rest.map((text) => [text, outcome(() => judge(text))]);
      expect(all(surveyed)).toEqual(all(read));
      expect(quick.codes).toEqual(full.codes);

      for (const spy of inFull) spy.mockClear();
      head.slice(1).forEach(survey);
      expect(inFull.flatMap((spy) => spy.mock.calls).length).toBeLessThan(8);
    }
  });

  test.each(['round-robin', 'none', 'sorted'])(
    '%s: as if dropped rows were not there',
    async (split) => {
      const { head } = linesOf(format, {}, 0);
      const holed = head.flatMap((text, i) =>
        i % 7 === 5 ? [text, format.line(['1', 'NaN', '2', '3'])] : text,
      );
      const options = { agents: numbered(3), apart: true };
      const dropped = await load(holed.join('\n'), { split, missing: 'drop' }, options);
      expect(dropped.rows).toEqual((await load(head.join('\n'), { split }, options)).rows);
      expect(dropped.plan.notes.join()).toMatch(/Dropped 4 of 34 rows. The first: t.csv, line 7,/);
    },
  );
});

test("a repeated LIBSVM index is found in another agent's row", async () => {
  const text = '1 1:2 2:1\n2 1:3 01:4\n3 2:5 1:1\n4 1:7\n';
  const options = { agents: numbered(2), apart: true };
  const { rows } = await load(text, { missing: 'drop' }, options);
  expect(rows.map((share) => share.map((row) => row.at(-1)))).toEqual([[1, 4], [3]]);
});

test('a table of many columns is skimmed', () => {
  const text = Array(100_000).fill('-1.5').join();
  expect(new Dialect(',').skim(Array(100_000).fill('number'), '.', [])(text)).toEqual([]);
});

test.each([
  ['1,"a"', false],
  ['1,5"', false],
  ['1,"', true],
  ['1, "', true],
  ['1,"a""', true],
  ['"a\n"', false],
])('whether %j leaves a quote open', (text, open) => {
  expect(new Dialect(',').isOpen(text)).toBe(open);
});

test('lines and their digest depend neither on line endings nor on where pieces end', () => {
  const expected = ['a,b', '', '\ufeffé,1', '2,3'];
  const digest = createHash('sha256')
    .update(`${expected.join('\n')}\n`)
    .digest('hex');
  for (const ending of ['\n', '\r\n', '\r']) {
    for (const size of [1, 2, 3, 5, 99]) {
      const bytes = Buffer.from(`\ufeff${expected.join(ending)}${size % 2 ? ending : ''}`);
      const hash = createHash('sha256');
      const cutter = new LineCutter('t', hash);
      const lines = [];
      for (let at = 0; at < bytes.length; at += size)
        lines.push(...cutter.push(bytes.subarray(at, at + size)));
      expect([[...lines, ...cutter.end()], hash.digest('hex')]).toEqual([expected, digest]);
    }
  }
});

test('a character that ASCII cuts short is refused', () => {
  const cutter = new LineCutter('t');
  for (const bytes of [[97], [0xc3], []]) cutter.push(Uint8Array.from(bytes));
  expect(() => cutter.push(Uint8Array.of(97))).toThrow('not UTF-8');
});
