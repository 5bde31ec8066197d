import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { logistic } from '../../core/objectives/logistic.ts';
import { Random } from '../../core/random.ts';
import { AgentFiles } from '../../formats/shares/index.ts';
import { RowReader } from '../../formats/tables/row-reader.ts';
import { folderWith, lines, load, numbered } from './helpers.js';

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
  sorted: { fields: { split: 'sorted' } },
  classes: { cost: logistic, y: ['0', '1.0'], fields: { split: { dirichlet: 1 } } },
  'a category': { b: ['north', 'south'], fields: { split: 'contiguous' } },
  'unused columns': { fields: { features: ['b'] } },
  'a split column': { fields: { split: { column: 'b' } }, b: ['north', 'south', 'west'] },
};
const ODD = [
  ...['', 'NA', 'null', 'true', '1e100', '2e100', '1e-999', '9e79', '0x1f', '007', '+1', '-999'],
  ...['-9.99e2', '40.250', '1.', '.5', '1,5', '1.2.3', '"1"', ' 1', '1 2', '1;2', '-', '1e'],
];

/** Clean lines, and then `count` of which about a third have an odd cell. */
function linesOf({ header, line }, { b, y }, count) {
  const random = new Random(['judging']);
  const pick = (list) => list[Math.floor(random.uniform() * list.length)];
  const clean = (names) => (names ? pick(names) : (9 * random.normal()).toFixed(2));
  const cell = (names, odds) =>
    random.uniform() < odds ? pick(names ? ['NA'] : ODD) : clean(names);
  const rows = (length, odds) =>
    Array.from({ length }, () => line([null, b, null, y].map((names) => cell(names, odds))));
  return [...(header ? [header] : []), ...rows(30, 0), ...rows(count, 0.1)];
}

const agents = numbered(3);

describe.each(Object.entries(FORMATS))('%s', (_, format) => {
  const settings = Object.entries(SETTINGS).slice(0, format.plainOnly ? 4 : undefined);

  test.each(settings)(
    'nodes that each judge a part find what one process does: %s',
    async (_, setting) => {
      const text = linesOf(format, setting, 300).join('\n');
      const read = (missing, apart) =>
        load(text, { ...setting.fields, missing }, { cost: setting.cost, agents, apart });
      const together = await read('drop', false);
      expect(together.plan.notes.join()).toMatch(/Dropped \d+ of 3\d\d rows/);
      expect(await read('drop', true)).toEqual(together);
      const refusal = await read('refuse', false).catch((error) => error.message);
      expect(refusal).toMatch('rows cannot be used');
      await expect(read('refuse', true)).rejects.toThrow(refusal);
    },
  );

  test.each(['round-robin', 'none', 'sorted'])(
    '%s: as if dropped rows were not there',
    async (split) => {
      const clean = linesOf(format, {}, 0);
      const holed = clean.flatMap((text, i) =>
        i % 7 === 5 ? [text, format.line(['1', 'NaN', '2', '3'])] : text,
      );
      const options = { agents, apart: true };
      const dropped = await load(holed.join('\n'), { split, missing: 'drop' }, options);
      expect(dropped.rows).toEqual((await load(clean.join('\n'), { split }, options)).rows);
      expect(dropped.plan.notes.join()).toMatch(/Dropped 4 of 34 rows. The first: t.csv, line 7,/);
    },
  );
});

test.each([
  { apart: false, hole: '', parsed: 90 },
  { apart: true, hole: '1', parsed: 90 },
  { apart: true, hole: '', parsed: 90 + 89 },
])(
  'a row is judged once, and parsed again only for another node: %j',
  async ({ apart, hole, parsed }) => {
    const rows = numbered(90).map((r) => [r === '3' ? hole : Math.sin(r), r]);
    const read = vi.spyOn(RowReader.prototype, 'read');
    await load(lines(['a,y', ...rows]), { missing: 'drop' }, { agents, apart });
    expect(read).toHaveBeenCalledTimes(parsed);
    read.mockRestore();
  },
);

test("a repeated LIBSVM index is found in another agent's row", async () => {
  const text = '1 1:2 2:1\n2 1:3 01:4\n3 2:5 1:1\n4 1:7\n';
  const options = { agents: numbered(2), apart: true };
  const { rows } = await load(text, { missing: 'drop' }, options);
  expect(rows.map((share) => share.map((row) => row.at(-1)))).toEqual([[1, 4], [3]]);
});

test('a file that changes between two passes is refused', async () => {
  const path = join(folderWith({ t: 'a,y\n1,no\n2,yes\n4,no\n8,yes\n' }), 't');
  const data = { kind: 'file', path, split: 'contiguous', holdout: 0 };
  const open = (k) =>
    AgentFiles.open(
      { data, cost: logistic, agents: numbered(2) },
      [k],
      async (it) => it,
      () => {},
    );
  const files = [await open(0), await open(1)];
  const unusable = await Promise.all(files.map((it) => it.unusable()));
  appendFileSync(path, '9,no\n');
  await expect(files[0].shares({ seed: 1, unusable })).rejects.toThrow('changed while it was read');
});
