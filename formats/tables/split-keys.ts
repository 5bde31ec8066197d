import type { FileData } from '../../core/experiment/table-schema.js';
import { Faults } from './faults.js';
import type { TableFile } from './table-file.js';

/** What must be known of every row before a share can be picked out. */
export interface SplitKeys {
  /** For each row: NaN if it is unusable, else its target or its place in `values`. */
  keys: number[];
  /** The split column's values. */
  values: string[];
  faults: Faults;
}

/** Reads every used cell if `thorough`; otherwise only what the split depends on. */
export async function readSplitKeys(
  file: TableFile,
  split: FileData['split'],
  thorough: boolean,
): Promise<SplitKeys> {
  const { reader } = file;
  const { table, selection } = reader;
  const faults = new Faults(reader.shown);
  const row = new Float64Array(reader.width);
  const keys: number[] = [];
  const places = new Map<string, number>();
  const keyColumn = split === 'sorted' ? selection.target : selection.split;

  function keyOf(value = ''): number | undefined {
    if (split === 'sorted') return reader.target(value);
    const name = places.has(value) ? value : value.normalize();
    if (!places.has(name)) {
      if (reader.name(name) === undefined) return undefined;
      // A copy, as a slice would keep its whole batch of text alive.
      places.set(Buffer.from(name).toString(), places.size);
    }
    return places.get(name);
  }

  await file.scan(({ line, text }) => {
    let key: number | undefined = 0;
    if (!thorough && keyColumn !== undefined) key = keyOf(table.cell(text, keyColumn));
    if (thorough || key === undefined) {
      const cells = table.cells(text);
      const fault = reader.read(cells, row);
      if (fault) faults.add(line, fault);
      key = fault ? NaN : keyColumn === undefined ? 0 : keyOf(cells[keyColumn]);
    }
    keys.push(key!);
  });
  return { keys, values: [...places.keys()], faults };
}
