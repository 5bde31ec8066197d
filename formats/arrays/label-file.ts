/** The targets of an array's rows, from a file of their own. */
import { InputError } from '../../core/errors.js';
import type { FileData } from '../../core/data/table-schema.js';
import { counted } from '../../core/text.js';
import { nameOfCell } from '../tables/names.js';
import { Numbers, truthOf } from '../tables/numbers.js';
import { ArrayReader } from './array-reader.js';
import { asLabel, byteSize, holdsText, textOf } from './cells.js';
import { labelsInText } from './label-text.js';

/** An array, or a text file with its real path. */
export type Labels = ArrayReader | { path: string; shown: string };

async function fromArray(array: ArrayReader, classes: boolean): Promise<(number | string)[]> {
  const { header, shown, columns } = array;
  const refusal = () =>
    new InputError(
      `${shown} has the shape (${header.shape.join(', ')}). It needs one target in each row${classes ? ', or a single 1 among zeros' : ''}`,
    );
  if (columns > 1 && (header.shape.length > 2 || holdsText(header) || !classes)) throw refusal();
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
      targets[row] = columns > 1 ? column + i : classes ? asLabel(value, header) : value;
      found++;
    }
  });
  if (found < array.rows) throw refusal();
  return targets;
}

/** As many as `of` has rows. Text that is a number is given as that number, unless a class would lose its name by that. */
export async function readLabelFile(
  source: Labels,
  { header, files }: FileData,
  of: ArrayReader,
  classes: boolean,
) {
  const { shown } = source;
  const given = { ...(header !== undefined && { header }), ...files?.[shown] };
  const { targets, settings } =
    source instanceof ArrayReader
      ? { targets: await fromArray(source, classes), settings: undefined }
      : await labelsInText(source.path, shown, of.rows, given);
  if (targets.length !== of.rows)
    throw new InputError(
      `${shown} has ${counted(targets.length, 'target')}, and ${of.shown} has ${counted(of.rows, 'row')}`,
    );
  const numbers = new Numbers([], '.', settings?.decimal);
  const read = targets.map((it) => {
    if (typeof it === 'number') return it + 0;
    const value = numbers.read(it);
    if (!classes) return value ?? truthOf(it) ?? it;
    const name = nameOfCell(it, value);
    return name === String(value) ? value! : name;
  });
  return { targets: read, settings: settings && { [shown]: settings } };
}
