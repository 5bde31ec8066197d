/** Version 1 kept its guesses about a table's columns in notes alone. This states them as settings. */
import type { FileData } from '../core/experiment/table-schema.js';
import { isFile, type Data, type Experiment } from '../core/experiment/types.js';

const NAME = '("(?:[^"\\\\]|\\\\.)*")';
const GUESSES = {
  ignore: [`^Left out ${NAME}: it looks like`],
  categories: [`^${NAME} is a category:`, `^Left out ${NAME}: its only value is`],
  numeric: [`^Dropped .*, column ${NAME}: ".*" is not a number\\.$`],
};

/** `notes` are those of all runs that have this data. */
export function withOldColumns(data: Data, notes: string[]): Data {
  if (!isFile(data)) return data;
  const stated = Object.entries(GUESSES).flatMap(([setting, patterns]) => {
    const quoted = patterns.flatMap((it) => notes.flatMap((note) => note.match(it)?.[1] ?? []));
    const columns = quoted.flatMap((text): string | number | [] => {
      const name: string = JSON.parse(text);
      const place = /^column (\d+)$|\(column (\d+)\)$/.exec(name);
      if (!place) return name.endsWith('…') ? [] : name;
      // Agents' files may differ in an unnamed column, which is still left out by its values.
      return setting === 'ignore' && data.path.includes('{agent}')
        ? []
        : Number(place[1] ?? place[2]);
    });
    const given = setting === 'categories' ? (data.categories ?? []) : [];
    return columns.length > 0 ? [[setting, [...new Set([...given, ...columns])]]] : [];
  });
  const upgraded: FileData = { ...data, ...Object.fromEntries(stated) };
  // Only a header left the first column unnamed, unless the target came next. It may have been a title.
  const isShort = upgraded.ignore?.includes(1) && data.target !== 2 && data.header === undefined;
  return isShort ? { ...upgraded, files: { [data.path]: { header: true } } } : upgraded;
}

/** The notes of a sweep over files or columns do not say which run they are of. */
export const readsOneTable = ({ sweep = {} }: Experiment) =>
  !Object.keys(sweep).some((path) => /^data($|\.(path|features|target|header|split\.))/.test(path));
