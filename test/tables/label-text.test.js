import { join } from 'node:path';
import { expect, test } from 'vitest';
import { InputError } from '../../core/errors.ts';
import { Random } from '../../core/random.ts';
import { labelsInText } from '../../formats/arrays/label-text.ts';
import { folderWith } from './helpers.js';

const read = (text, rows, given = {}) =>
  labelsInText(join(folderWith({ y: text }), 'y'), 'y', rows, given);

test.each([
  ['a\nb\na\n', { header: false, target: 1 }],
  [',0\n0,a\n1,b\n2,a\n', { header: 1, target: 2 }],
  ['# trees\nkind\na\nb\na\n', { header: 2, target: 1 }],
  ['"";"x"\n"1";"a"\n"2";"b"\n"3";"a"\n', { header: 1, target: 2, delimiter: ';' }],
  ['Trees\n\nkind\n\na\n\nb\n\na\n', { target: 1 }],
])('%j gives settings that read it again', async (text, wanted) => {
  const { targets, settings } = await read(text, 3);
  expect([targets, settings]).toMatchObject([['a', 'b', 'a'], { ...wanted, sniff: false }]);
  expect((await read(text, 3, settings)).targets).toEqual(targets);
});

test.each([
  ['kind\na\n\nb\n', ['a', '', 'b']],
  ['\na\nb\n', ['', 'a', 'b']],
  [',label\n0,\n1,\n2,\n', ['', '', '']],
])('no other cell of %j takes the place of a missing target', async (text, targets) => {
  expect((await read(text, 3)).targets).toEqual(targets);
});

test('settings are followed where a guess would differ', async () => {
  expect((await read('label\n1\n2\n', 3, { sniff: false })).targets).toEqual(['label', '1', '2']);
  expect((await read('7,a\n7,b\n', 2, { target: 2 })).targets).toEqual(['a', 'b']);
});

test("pandas' header 0 does not make up for an empty line", () =>
  expect(read('0\n1\n\n2\n', 3)).rejects.toThrow('header that pandas writes'));

test('a line with several targets is refused, wherever it is', () =>
  expect(read(`1,2\n${'1\n'.repeat(20)}`, 21)).rejects.toThrow('one target on each line'));

test('any text gives targets or an InputError', async () => {
  const random = new Random([1]);
  const pieces = ['\n', '\n', '\r', ',', ';', '\t', '"', ' ', '#', '0', '1.5', 'a', 'label', 'EOF'];
  const piece = () => pieces[Math.floor(pieces.length * random.uniform())];
  for (let i = 0; i < 200; i++) {
    const text = Array.from({ length: i % 25 }, piece).join('');
    const found = await read(text, 1 + (i % 4)).catch((error) => error);
    expect(found instanceof InputError || Array.isArray(found.targets), text).toBe(true);
  }
});

test("pandas' series needs no setting where 0 is a label too", async () =>
  expect((await read(',0\n7,1\n2,0\n4,0\n', 3)).targets).toEqual(['1', '0', '0']));

test('targets beside the names of files get the line that reads them', async () => {
  const text = 'file,label\na.png,1\nb.png,0\n';
  await expect(read(text, 2)).rejects.toThrow(/`files: .*target"?: ?2/);
  expect((await read(text, 2, { target: 2 })).targets).toEqual(['1', '0']);
});
