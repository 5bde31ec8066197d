import fc from 'fast-check';
import { expect, test } from 'vitest';
import { InputError } from '../../core/errors.ts';
import { readCells } from '../../formats/delimited.ts';
import { LineCutter } from '../../formats/tables/lines.ts';
import { Numbers } from '../../formats/tables/numbers.ts';
import { load, RAW } from './helpers.js';

const check = (...parts) => fc.assert(fc.asyncProperty(...parts), { seed: 5, numRuns: 100 });
const value = fc.oneof(
  fc.integer({ min: -3, max: 3 }),
  fc.double({ min: -1e30, max: 1e30, noNaN: true }).map((x) => x + 0),
);
const table = fc
  .integer({ min: 2, max: 6 })
  .chain((n) => fc.array(fc.array(value, { minLength: n, maxLength: n }), { minLength: 1 }));
const ending = fc.constantFrom('\n', '\r\n', '\r', '\n\n');
const featuresOf = (rows) => rows[0].slice(1).map((_, i) => i + 1);
const read = async (text, rows) =>
  (await load(text, { ...RAW, features: featuresOf(rows) })).rows[0];

test('delimited text gives back its numbers in every dialect', () =>
  check(
    table,
    fc.constantFrom([',', '.'], [';', ','], ['\t', '.'], ['|', '.'], ['  ', '.'], [' , ', '.']),
    ending,
    fc.record({ header: fc.boolean(), quote: fc.boolean(), title: fc.boolean() }),
    async (rows, [delimiter, mark], end, { header, quote, title }) => {
      const cell = (x) => (quote ? `"${x}"` : `${x}`).replace('.', mark);
      const all = header ? [rows[0].map((_, i) => `x${i}`), ...rows] : rows;
      const text = all.map((row) => row.map(cell).join(delimiter)).join(end);
      expect(await read(title ? `Results${end}${text}` : text, rows)).toEqual(rows);
    },
  ));

test('LIBSVM gives back its numbers', () =>
  check(table, ending, async (rows, end) => {
    fc.pre(rows.some((row) => row[0] !== 0));
    const pairs = (row) => row.slice(0, -1).flatMap((x, i) => (x ? `${i + 1}:${x}` : []));
    const text = rows.map((row) => `${[row.at(-1), ...pairs(row)].join(' ')} # 9:9`).join(end);
    expect(await read(text, rows)).toEqual(rows);
  }));

test('JSON Lines gives back its numbers, whatever the order of later keys', () =>
  check(table, ending, fc.boolean(), async (rows, end, lists) => {
    const object = (row, r) => {
      const entries = row.map((x, i) => [`x${i}`, r % 3 === 2 ? String(x) : x]);
      return Object.fromEntries(r % 2 ? entries.reverse() : entries);
    };
    const text = rows.map((row, r) => JSON.stringify(lists ? row : object(row, r))).join(end);
    expect(await read(text, rows)).toEqual(rows);
  }));

test('readCells gives back quoted text', () => {
  const word = fc.string({ unit: fc.constantFrom(...'ab,;"\n é') }).map((it) => `x${it}x`);
  return check(fc.array(fc.tuple(word, fc.nat()), { minLength: 1 }), async (rows) => {
    const text = rows.map(([name, n]) => `${n},"${name.replaceAll('"', '""')}"\n`).join('');
    const cells = readCells(`sep=,\n${text}`, 'f').rows.map((row) => row.cells);
    expect(cells).toEqual(rows.map(([name, n]) => [String(n), name]));
  });
});

test('a number has the bits that the language gives it, under either mark', () => {
  const digits = fc.string({ unit: fc.constantFrom(...'0123456789'), maxLength: 10 });
  const property = fc.property(fc.constantFrom('', '-'), digits, digits, (sign, whole, part) => {
    const text = `${sign}${whole}.${part}`;
    const value = whole + part === '' ? undefined : Number(text) + 0;
    expect(new Numbers([], '.').read(text)).toBe(value);
    expect(new Numbers([], ',').read(text.replace('.', ','))).toBe(value);
  });
  fc.assert(property, { seed: 5, numRuns: 5000 });
});

test('lines do not depend on where the bytes are cut', () =>
  check(fc.string({ unit: fc.constantFrom(...'aé€😀\r\n') }), fc.nat(5), async (text, size) => {
    const bytes = Buffer.from(`${text}.`);
    const cutter = new LineCutter('f');
    const lines = [];
    for (let at = 0; at < bytes.length; at += size + 1) {
      lines.push(...cutter.push(bytes.subarray(at, at + size + 1)));
    }
    expect([...lines, ...cutter.end()]).toEqual(`${text}.`.split(/\r\n|\r|\n/));
  }));

test('any text gives finite rows or an InputError', () => {
  const unit = fc.constantFrom(...'12,,;: \n\n"#a{}[].-', '1,2\n', '1 1:1\n', '{"a":1,"b":2}\n');
  const property = fc.asyncProperty(fc.string({ unit, maxLength: 12 }), async (text) => {
    const outcome = await load(text, { missing: 'drop' }).catch((error) => error);
    if (outcome instanceof Error) expect(outcome).toBeInstanceOf(InputError);
    else expect(outcome.rows.flat(2).every(Number.isFinite)).toBe(true);
  });
  return fc.assert(property, { seed: 5, numRuns: 600 });
});
