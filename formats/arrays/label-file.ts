/** The targets of an array's rows, from a file of their own. */
import { InputError } from '../../core/errors.js';
import type { MaybeYield } from '../../core/maybe-yield.js';
import { counted } from '../../core/text.js';
import { isFiller } from '../tables/dialect.js';
import { linesOf } from '../tables/lines.js';
import { quoted } from '../tables/names.js';
import { ArrayReader } from './array-reader.js';
import { byteSize, holdsText, textOf } from './cells.js';

async function fromArray(array: ArrayReader): Promise<(number | string)[]> {
  const { header, shown, columns } = array;
  const refusal = () =>
    new InputError(
      `${shown} has the shape (${header.shape.join(', ')}). It needs one target in each row, or a single 1 among zeros`,
    );
  if (columns > 1 && (header.shape.length > 2 || holdsText(header))) throw refusal();
  const targets: (number | string)[] = [];
  if (holdsText(header)) {
    const size = byteSize(header);
    await array.scanBytes(1, (bytes) => {
      for (let at = 0; at < bytes.length; at += size)
        targets.push(textOf(bytes.subarray(at, at + size), header));
    });
    return targets;
  }
  let found = 0;
  await array.scan((row, column, cells, from, count) => {
    for (let i = 0; i < count; i++) {
      const value = cells[from + i];
      if (columns > 1 && value === 0) continue;
      if (columns > 1 && (value !== 1 || row in targets)) throw refusal();
      targets[row] = columns > 1 ? column + i : value;
      found++;
    }
  });
  if (found < array.rows) throw refusal();
  return targets;
}

/** One on each line, perhaps under a header. */
async function fromText(path: string, shown: string, rows: number): Promise<string[]> {
  const targets: string[] = [];
  for await (const lines of linesOf(path, shown)) {
    for (const text of lines.filter((it) => !isFiller(it)).map((it) => it.trim())) {
      const [, inQuotes] = /^"([^"]*)"$/.exec(text) ?? [];
      if (inQuotes === undefined && /[,;\t]/.test(text))
        throw new InputError(`${shown} needs one target on each line, and it has ${quoted(text)}`);
      targets.push(inQuotes ?? text);
    }
  }
  const [first] = targets;
  const headed =
    targets.length === rows + 1 && Number.isNaN(Number(first)) && !targets.includes(first, 1);
  return headed ? targets.slice(1) : targets;
}

/** As many as `of` has rows. Text that is a number is given as that number. */
export async function readLabelFile(
  path: string,
  shown: string,
  of: ArrayReader,
  maybeYield: MaybeYield,
) {
  const array = await ArrayReader.open(path, shown, maybeYield);
  const targets = array ? await fromArray(array) : await fromText(path, shown, of.rows);
  if (targets.length !== of.rows)
    throw new InputError(
      `${shown} has ${counted(targets.length, 'target')}, and ${of.shown} has ${counted(of.rows, 'row')}`,
    );
  return targets.map((it) => (it !== '' && Number.isFinite(Number(it)) ? Number(it) + 0 : it));
}
