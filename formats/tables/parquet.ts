/** A Parquet file as a table. It is decoded a row group at a time, and only in the columns that are used. */
import { isUtf8 } from 'node:buffer';
import { InputError } from '../../core/errors.js';
import { bytesOf } from '../text.js';
import { checkWidth, headSize, TABLE_LIMITS } from './limits.js';
import { quoted } from './names.js';
import { flatten, namesOf, shapeOf } from './nested.js';
import { beforeRounding, Numbers } from './numbers.js';
import { ParquetFile, type Field } from './parquet-file.js';
import type { Cell, OpenFile, StoredTable } from './table.js';

/** A row's place among the values of each field. A field that is not used has none. */
interface Row {
  values: (ArrayLike<unknown> | undefined)[];
  at: number;
}

const BINARY = '(binary data)';
const ROWS_BETWEEN_YIELDS = 2000;

function cellOf(value: unknown): Cell {
  if (typeof value === 'number') return Number.isNaN(value) ? '' : value;
  if (typeof value === 'string') return value.trim();
  if (typeof value === 'bigint')
    return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (value instanceof Date) return value.toJSON() ?? '';
  // Some writers do not mark their strings as such.
  if (value instanceof Uint8Array)
    return isUtf8(value) && !value.includes(0) ? Buffer.from(value).toString().trim() : BINARY;
  return String(value ?? '');
}

const asName = (cell: Cell) =>
  typeof cell === 'number' && !Number.isInteger(cell) ? beforeRounding(cell) : cell;

async function firstValues(parquet: ParquetFile, fields: Field[]) {
  const values = fields.map((): unknown[] => []);
  let wanted = headSize(parquet.leaves);
  for (const group of parquet.groups) {
    if (wanted === 0) break;
    const count = Math.min(wanted, group.end - group.start);
    const columns = await parquet.read(fields, { ...group, end: group.start + count });
    columns.forEach((column, i) => values[i].push(...Array.from(column)));
    wanted -= count;
  }
  return values;
}

export async function parquetTable(file: OpenFile): Promise<StoredTable<Row>> {
  const { path, shown, settings, maybeYield } = file;
  const parquet = await ParquetFile.open(path, shown, maybeYield);
  const { fields } = parquet;
  const first = await firstValues(parquet, fields);
  const shapes = first.map((values) => shapeOf(values, shown));
  const names = fields.map(({ name }, i) => namesOf(shapes[i], name));
  const columns = names.flat();
  checkWidth(columns.length, shown);
  // Its lists have only the cells that are not 0, so a place in them is no feature.
  const sparse = fields.find(({ name }, i) =>
    ['size', 'indices.1', 'values.1'].every((part) => names[i].includes(`${name}.${part}`)),
  );
  if (sparse && !settings.features)
    throw new InputError(
      `the column ${quoted(sparse.name)} of ${shown} holds Spark's sparse vectors. Save it through pyspark.ml.functions.vector_to_array, or list the other features`,
      'data.features',
    );
  const fieldAt = names.flatMap((own, i) => own.map(() => i));
  const starts = new Map(fieldAt.map((field, place) => [field, place] as const).reverse());

  // A 32-bit float holds only the nearest number to a mark such as -999.9.
  const marks = new Map(settings.missingValues?.map((it) => [Math.fround(Number(it)), Number(it)]));
  const marked = (value: unknown) => cellOf(marks.get(value as number) ?? value);
  const toCell = marks.size > 0 ? marked : cellOf;

  /** False if the field has more than its columns. */
  const put = ({ values, at }: Row, field: number, row: Cell[]) =>
    flatten(values[field]?.[at], shapes[field], row, toCell);

  function cells(row: Row, named: number[] = []): Cell[] | string {
    const found: Cell[] = [];
    for (let field = 0; field < fields.length; field++) {
      if (!put(row, field, found))
        return `its ${quoted(fields[field].name)} has more items than in the first rows`;
    }
    for (const place of named) found[place] = asName(found[place]);
    return found;
  }

  const rows = first[0].map((_, at) => ({ values: first, at }));
  const opening = cells(rows[0]);
  const binary = typeof opening === 'string' ? -1 : opening.indexOf(BINARY);
  if (binary >= 0 && !settings.features && !settings.ignore)
    throw new InputError(
      `the column ${quoted(columns[binary])} of ${shown} holds binary data, such as encoded images. Decode it into a list of numbers, or list the other features`,
      'data.features',
    );

  return {
    format: 'parquet',
    columns,
    named: true,
    numbers: new Numbers([], '.', '.'),
    declared: new Map(
      fieldAt.flatMap((field, place) => {
        const { declared } = fields[field];
        return declared ? [[place, declared]] : [];
      }),
    ),
    head: { rows, whole: rows.length === parquet.rows },
    unit: 'row',
    cells,
    cell(row, place, named) {
      const field = fieldAt[place];
      const own: Cell[] = [];
      if (!put(row, field, own)) return undefined;
      const cell = own[place - starts.get(field)!];
      return named?.includes(place) ? asName(cell) : cell;
    },
    async scan(visit, hash, places = [...columns.keys()]) {
      const used = [...new Set(places.map((place) => fieldAt[place]))];
      for (const group of parquet.groups) {
        const values: Row['values'] = fields.map(() => undefined);
        const read = await parquet.read(
          used.map((field) => fields[field]),
          group,
        );
        used.forEach((field, i) => (values[field] = read[i]));
        for (let at = 0; at < group.end - group.start; at++) {
          visit({ values, at }, group.start + at + 1);
          if (at % ROWS_BETWEEN_YIELDS === 0) await maybeYield();
        }
      }
      if (!hash) return;
      for await (const piece of bytesOf(path, shown, TABLE_LIMITS.fileBytes, ['parquet']))
        hash.update(piece);
    },
  };
}
