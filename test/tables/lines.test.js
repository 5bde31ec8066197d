import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { Dialect } from '../../formats/tables/dialect.ts';
import { LineCutter } from '../../formats/tables/lines.ts';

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
