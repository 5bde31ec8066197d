import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { softmax } from '../../core/objectives/classifiers.ts';
import { damagedCopies, PLANE } from './formats.js';
import { lines, load, RAW } from './helpers.js';

const HEADER =
  '@relation r\n@attribute a real\n@attribute b integer\n@attribute y numeric\n@data\n';
const CLEAN = HEADER + lines(PLANE);
const sparse = (row) => `{${row.flatMap((x, i) => (x === 0 ? [] : `${i} ${x}`)).join(', ')}}`;

test.each(
  Object.entries({
    clean: CLEAN,
    packed: gzipSync(CLEAN),
    'from Windows': `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`,
    'in capitals': CLEAN.replace(/@\w+|real|integer/g, (word) => word.toUpperCase()),
    'with comments': `% It's a 5" pipe, {\n\n${'%\n'.repeat(2000)}${CLEAN.replaceAll('\n', " % it's\n%\n")}`,
    'with tabs': CLEAN.replace(/[ ,]/g, '\t'),
    'with spaces': CLEAN.replaceAll(',', ' , '),
    'with closing commas': HEADER + lines(PLANE.map((row) => `${row},`)),
    'with quotes': CLEAN.replace(/\b([aby]|\d[\d.]*)\b/g, "'$1'"),
    "with KEEL's ranges": CLEAN.replace('real', 'real [0.5, 5.5]').replace(
      '@data',
      '@inputs a, b\n@outputs y\n@data',
    ),
    sparse: HEADER + lines(PLANE.map(sparse)),
  }),
)('ARFF %s', async (_, text) => {
  const { rows, plan } = await load(text, RAW);
  expect(rows).toEqual([PLANE]);
  expect(plan.coordinates).toEqual(['a', 'b']);
});

const MIXED = String.raw`@RELATION 'Ann's pumps'
@ATTRIBUTE "flow, l/s" REAL
@ATTRIBUTE 'maker\'s code'{3, 1,2}
@ATTRIBUTE seen DATE "yyyy-MM-dd HH:mm"
@ATTRIBUTE place STRING
@ATTRIBUTE class {'a, b', "5\" %", '{c}'}
@DATA
1.5,1,"2020-01-05 10:00",'up stairs','a, b'
2.5,2,"2020-01-01 11:00",down,"5\" %"
{0 0.5, 3 down, 4 '{c}'}
{1 1, 3 'up stairs'}
`;

test('attributes are what the header declares, and a sparse row leaves out first values', async () => {
  const { rows, plan } = await load(MIXED, RAW, { cost: softmax });
  expect(plan.coordinates).toEqual([
    'flow, l/s',
    "maker's code=2",
    "maker's code=3",
    'place=up stairs',
  ]);
  expect(plan.classes).toEqual(['5" %', 'a, b', '{c}']);
  expect(rows[0].join(' ')).toBe('1.5,0,0,1,1 2.5,1,0,0,0 0.5,0,1,0,2 0,0,0,1,1');
});

test('a question mark is missing', async () => {
  const text = `${CLEAN}?,1,2\n{1 ?, 2 3}\n`;
  await expect(load(text)).rejects.toThrow(/line 12, column "a".*2 of 8/);
  expect((await load(text, { ...RAW, missing: 'drop' })).rows).toEqual([PLANE]);
});

test('a declared value is not missing, however it is spelt', async () => {
  const header = "@relation r\n@attribute in {EU, NA, '?', ?}\n@attribute y real\n@data\n";
  const { rows, plan } = await load(`${header}EU,1\nNA,2\n'?',3\n?,4\n`, {
    ...RAW,
    missing: 'drop',
  });
  expect(plan.coordinates).toEqual(['in=EU', 'in=NA']);
  expect(rows[0].join(' ')).toBe('1,0,1 0,1,2 0,0,3');
});

test('a header may be longer than the lines that other formats are told by', async () => {
  const names = Array.from({ length: 1500 }, (_, i) => `@attribute w${i} real\n`).join('');
  const text = `@relation r\n${names}@data\n{0 2, 1499 1}\n{1498 3}\n`;
  expect((await load(text, RAW)).rows[0].join(' ')).toBe('2,0,1 0,3,0');
});

test.each([
  [`${CLEAN}1,2\n`, /line 12: it has 2 values, and the header has 3/],
  [`${CLEAN}1,2,'3\n`, /a quote that does not close/],
  [`${CLEAN}1,2,3, {5}\n`, /a weight in braces/],
  [`${CLEAN}{3 1}\n`, /an index below 3/],
  [`${CLEAN}{1 1, 1 2}\n`, /the index 1 twice/],
  [`${CLEAN}{1 1\n`, /closing brace/],
  [
    CLEAN.replace('integer', '{0,1,2,4}'),
    /line 7: "5" is not among the values of the attribute "b"/,
  ],
  [CLEAN.replace('integer', 'relational'), /line 3: the attribute "b" has the type "relational"/],
  [CLEAN.replace('integer', '{0,1'), /does not close/],
  [CLEAN.replace('@data\n', ''), /line 5: an ARFF header has only/],
  [HEADER, /has no rows/],
])('bad ARFF %# is refused', (text, reason) => expect(load(text)).rejects.toThrow(reason));

test('damaged ARFF gives rows or an InputError', () =>
  damagedCopies(MIXED.replace(/class .*/, 'y string').replace(/,['"][a5][,\\].*/g, ',1'), 300));
