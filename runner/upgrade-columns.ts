/** Version 1 kept its guesses about a table's columns in notes alone. This states them as settings. */
import type { FileData } from '../core/data/table-schema.js';
import { isFile, type Data, type Experiment } from '../core/experiment/types.js';
import type { Result } from '../core/result.js';
import type { StoredPrepared } from './prepared.js';

const NAME = '("(?:[^"\\\\]|\\\\.)*")';
const GUESSES = {
  ignore: [`^Left out ${NAME}: it looks like`],
  categories: [`^${NAME} is a category:`, `^Left out ${NAME}: its only value is`],
  numeric: [`^Dropped .*, column ${NAME}: ".*" is not a number\\.$`],
};

/** What shows how a table was read: the notes of all runs that have it, and the columns of their model. */
export interface OldReading {
  notes: string[];
  columns: string[];
}

export const UNKNOWN_READING: OldReading = { notes: [], columns: [] };

export function readingInResult({ notes, model, runs }: Result): OldReading {
  const fitted = model ?? runs.find((run) => run.model)?.model;
  const coefficients = (fitted?.classes?.[0] ?? fitted)?.coefficients ?? [];
  return { notes, columns: coefficients.map(({ column }) => column) };
}

export const readingInProblems = (problems: StoredPrepared['problems']): OldReading => ({
  notes: problems.flatMap((it) => it.notes),
  columns: problems.at(0)?.setup.table?.features.map(({ column }) => column) ?? [],
});

/** A note names only the first cell that was dropped, and any column of numbers may have had words. */
function mayHaveHadWords({ notes, columns }: OldReading): string[] {
  if (!notes.some((note) => note.startsWith('Dropped '))) return [];
  const repeated = new Set(columns.map((name) => /^(.*) \(column \d+\)$/.exec(name)?.[1]));
  return columns.filter((name) => !name.includes('=') && !repeated.has(name));
}

export function withOldColumns(data: Data, reading: OldReading): Data {
  if (!isFile(data)) return data;
  const { notes } = reading;
  const stated = Object.entries(GUESSES).flatMap(([setting, patterns]) => {
    const quoted = patterns.flatMap((it) => notes.flatMap((note) => note.match(it)?.[1] ?? []));
    const names = quoted.map((text): string => JSON.parse(text));
    const all = setting === 'numeric' ? names.concat(mayHaveHadWords(reading)) : names;
    const columns = all.flatMap((name): string | number | [] => {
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
