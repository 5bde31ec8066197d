/** Tables as text cells, which the terminal and the HTML report each lay out in their own way. */
import { ABSENT, formatValue } from './format.js';
import { nameOf, shortPath, sweptPaths, type Labelled } from './names.js';

export interface Column {
  header: string;
  unit?: string;
  /** Words are set to the left, numbers to the right. */
  words?: boolean;
  /** It says which row this is, so it is repeated when a table is split. */
  key?: boolean;
  cells: string[];
}

export interface ReportTable {
  title?: string;
  columns: Column[];
}

export type ColumnOf<Row> = Omit<Column, 'cells'> & {
  cell: (row: Row) => string | null | undefined | false;
};

/** Leaves out the columns that apply to no row. */
export function tableOf<Row>(
  rows: readonly Row[],
  columns: ColumnOf<Row>[],
  title?: string,
): ReportTable {
  return {
    title,
    columns: columns.flatMap(({ cell, ...column }) => {
      const cells = rows.map(cell);
      return cells.some(Boolean) ? { ...column, cells: cells.map((text) => text || ABSENT) } : [];
    }),
  };
}

/** The name, and a column for each swept field. `marked` points out a baseline outside the graph. */
export function keyColumns(runs: readonly Labelled[], marked = false): ColumnOf<Labelled>[] {
  const paths = sweptPaths(runs);
  return [
    {
      header: 'run',
      words: true,
      key: true,
      cell: (run) =>
        nameOf(run) + (marked && 'outsideGraph' in run && run.outsideGraph ? ' †' : ''),
    },
    ...paths.map((path) => ({
      header: shortPath(path, paths),
      key: true,
      cell: ({ parameters }: Labelled) => path in parameters && formatValue(parameters[path]),
    })),
  ];
}

/** Formats a value that may not apply. */
export function shown<T>(value: T | null | undefined, format: (value: T) => string) {
  return value == null ? undefined : format(value);
}
