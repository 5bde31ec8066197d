import { dirichletOf, type FileData } from '../../core/experiment/table-schema.js';
import { Faults } from './faults.js';
import type { TextRecord } from './records.js';
import type { RowReader } from './row-reader.js';
import type { SplitKeys } from './source.js';

/** Of a text file. Reads every used cell if `thorough`; otherwise only what the split depends on. */
export async function readSplitKeys(
  reader: RowReader,
  scan: (visit: (record: TextRecord) => void) => Promise<unknown>,
  split: FileData['split'],
  thorough: boolean,
): Promise<SplitKeys> {
  const { table, selection } = reader;
  const faults = new Faults(reader.shown);
  const row = new Float64Array(reader.width);
  const keys: number[] = [];
  const places = new Map<string, number>();
  const byTarget = split === 'sorted' || dirichletOf(split) !== undefined;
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
    if (reader.sparse && (thorough || key === undefined)) {
      const read = reader.readSparse(text);
      if ('problem' in read) faults.add(line, read);
      key = 'problem' in read ? NaN : read.target;
    } else if (thorough || key === undefined) {
      const cells = table.cells(text);
      const fault = reader.read(cells, row);
      if (fault) faults.add(line, fault);
      key = fault ? NaN : keyColumn === undefined ? 0 : keyOf(cells[keyColumn]);
    }
    keys.push(key!);
  });
  return { keys, values: [...places.keys()], faults };
}
