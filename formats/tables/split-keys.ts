import { dirichletOf } from '../../core/experiment/table-fields.js';
import type { FileData } from '../../core/experiment/table-schema.js';
import { Faults } from './faults.js';
import type { TextRecord } from './records.js';
import type { RowReader } from './row-reader.js';
import type { SplitKeys } from '../shares/source.js';

/** Of a text file. Judges every used cell if `thorough`; otherwise only what the split depends on. */
export async function readSplitKeys(
  reader: RowReader,
  scan: (visit: (record: TextRecord) => void) => Promise<unknown>,
  split: FileData['split'],
  thorough: boolean,
): Promise<SplitKeys> {
  const { table, selection } = reader;
  const faults = new Faults(reader.shown);
  const keys: number[] = [];
  const places = new Map<string, number>();
  const byTarget = split === 'sorted' || dirichletOf(split) !== undefined;
  const survey = reader.surveyor(byTarget);
  const keyColumn = byTarget ? selection.target : selection.split;

  function keyOf(value = ''): number | undefined {
    if (byTarget) return reader.target(value);
    const name = places.has(value) ? value : value.normalize();
    if (!places.has(name)) {
      if (reader.name(name) === undefined) return undefined;
      // A copy, as a slice would keep its whole batch of text alive.
      places.set(Buffer.from(name).toString(), places.size);
    }
    return places.get(name);
  }

  await scan(({ line, text }) => {
    let key: number | undefined = 0;
    if (!thorough && keyColumn !== undefined) key = keyOf(table.cell(text, keyColumn));
    if (thorough || key === undefined) {
      const row = survey(text);
      if ('problem' in row) {
        faults.add(line, row);
        key = NaN;
      } else if (keyColumn !== undefined) key = byTarget ? row.target : keyOf(row.split);
    }
    keys.push(key!);
  });
  return { keys, values: [...places.keys()], faults };
}
