/** What hyparquet gives of a file, within the limits, and with its failures as the file's fault. */
import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { brotliDecompressSync, gunzipSync } from 'node:zlib';
import { parquetMetadataAsync, parquetRead, parquetSchema } from 'hyparquet';
import type {
  AsyncBuffer,
  ColumnMetaData,
  Compressors,
  DecodedArray,
  FileMetaData,
  SchemaElement,
} from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import { z } from 'zod';
import { InputError, messageOf } from '../../core/errors.js';
import type { MaybeYield } from '../../core/maybe-yield.js';
import { counted } from '../../core/text.js';
import { TABLE_LIMITS } from './limits.js';
import { checkChunks, checkPages, extentOf } from './parquet-pages.js';
import type { DeclaredRole } from './table.js';

/** A column as the file has it. It may hold lists or records. */
export interface Field {
  name: string;
  declared?: DeclaredRole;
}

/** Rows of one row group. */
export interface RowRange {
  start: number;
  end: number;
  chunks: ColumnMetaData[];
}

/** Node's own are faster, and gzip's checks its sum. */
const CODECS: Compressors = {
  ...compressors,
  GZIP: (bytes, length) => gunzipSync(bytes, { maxOutputLength: length + 1 }),
  BROTLI: (bytes, length) => brotliDecompressSync(bytes, { maxOutputLength: length + 1 }),
};

const CELLS_AT_ONCE = 200_000;

const pandasSchema = z.object({
  /** A plain range of numbers is described here, and not stored. */
  index_columns: z.array(z.unknown()),
  columns: z.array(
    z.object({ field_name: z.unknown(), pandas_type: z.unknown(), numpy_type: z.unknown() }),
  ),
});

const isTime = ({ type, converted_type, logical_type }: SchemaElement) =>
  type === 'INT96' || /^(DATE|TIME)/.test(logical_type?.type ?? converted_type ?? '');

/** pandas stores its index last, where it would be taken for the target, so here it comes first. */
function fieldsOf(metadata: FileMetaData): Field[] {
  const described = metadata.key_value_metadata?.find(({ key }) => key === 'pandas')?.value;
  const pandas = pandasSchema.safeParse(JSON.parse(described ?? 'null')).data;
  const index = new Set(pandas?.index_columns);
  const types = new Map(pandas?.columns.map((it) => [it.field_name, it]));
  const isIndex = (name: string) => index.has(name) || /^__index_level_\d+__$/.test(name);
  const fields = parquetSchema(metadata).children.map(({ element }): Field => {
    const { name } = element;
    const { pandas_type, numpy_type } = types.get(name) ?? {};
    if (isTime(element) || /^period\[/.test(String(numpy_type)))
      return { name, declared: 'a timestamp' };
    if (isIndex(name)) return { name, declared: 'an ID' };
    return { name, declared: pandas_type === 'categorical' ? 'a category' : undefined };
  });
  return fields.sort((a, b) => Number(isIndex(b.name)) - Number(isIndex(a.name)));
}

/** A file may have many thousands of small chunks, and a stream for each takes longer than decoding it. */
const slicesOf = (path: string): AsyncBuffer => {
  const byteLength = statSync(path).size;
  return {
    byteLength,
    slice(start, end = byteLength) {
      const bytes = new Uint8Array(Math.min(end, byteLength) - start);
      const file = openSync(path, 'r');
      try {
        readSync(file, bytes, 0, bytes.length, start);
      } finally {
        closeSync(file);
      }
      return bytes.buffer;
    },
  };
};

/** The first `count` values of a column's pages. Numbers stay out of the heap, with NaN for null. */
function joined(pages: DecodedArray[], count: number): ArrayLike<unknown> {
  const numbers = new Float64Array(count);
  let others: unknown[] | undefined;
  let at = 0;
  for (const page of pages) {
    for (let i = 0; i < page.length && at < count; i++, at++) {
      const value: unknown = page[i] ?? null;
      if (others) others.push(value);
      else if (typeof value === 'number' || value === null) numbers[at] = value ?? NaN;
      else
        others = [
          ...Array.from(numbers.subarray(0, at), (it) => (Number.isNaN(it) ? null : it)),
          value,
        ];
    }
  }
  if (at < count) throw new Error('a column lacks rows');
  return others ?? numbers;
}

function damaged(error: unknown, shown: string): InputError {
  if (error instanceof InputError) return error;
  return new InputError(
    `cannot read ${shown}: its Parquet data is damaged, cut short or of a rare kind (${messageOf(error).slice(0, 100)})`,
  );
}

export class ParquetFile {
  readonly fields: Field[];
  /** The columns that hold single values, at any depth. */
  readonly leaves: number;
  readonly groups: RowRange[] = [];
  readonly rows: number = 0;
  private readonly checked = new Set<ColumnMetaData>();

  private constructor(
    private readonly shown: string,
    private readonly maybeYield: MaybeYield,
    private readonly file: AsyncBuffer,
    private readonly metadata: FileMetaData,
  ) {
    checkChunks(metadata, file.byteLength);
    this.fields = fieldsOf(metadata);
    this.leaves = metadata.schema.filter(({ type }) => type).length;
    let values = 0;
    let bytes = 0;
    for (const { num_rows, columns } of metadata.row_groups) {
      const start = this.rows;
      this.rows += Number(num_rows);
      const chunks = columns.map(({ meta_data }) => meta_data!);
      if (this.rows > start) this.groups.push({ start, end: this.rows, chunks });
      for (const chunk of chunks) {
        values += Math.max(Number(chunk.num_values), Number(num_rows));
        bytes += Math.abs(Number(chunk.total_uncompressed_size));
      }
    }
    if (Number.isNaN(values + bytes)) throw new Error('its sizes are missing');
    if (this.rows !== Number(metadata.num_rows)) throw new Error('its row counts differ');
    if (this.rows === 0 || this.fields.length === 0) throw new InputError(`${shown} has no rows`);
    // Text of the largest size holds no more cells.
    const { fileBytes } = TABLE_LIMITS;
    if (values > fileBytes / 2 || bytes > fileBytes)
      throw new InputError(
        `${shown} is too large: it holds more than the limit of ${counted(fileBytes / 2, 'cell')} or ${fileBytes / 1e6} MB`,
      );
  }

  static async open(path: string, shown: string, maybeYield: MaybeYield): Promise<ParquetFile> {
    try {
      const file = slicesOf(path);
      return new ParquetFile(shown, maybeYield, file, await parquetMetadataAsync(file));
    } catch (error) {
      throw damaged(error, shown);
    }
  }

  private async decode(columns: string[], { start, end }: RowRange): Promise<ArrayLike<unknown>[]> {
    const { file, metadata } = this;
    const pages = new Map(columns.map((name) => [name, [] as DecodedArray[]]));
    await parquetRead({
      file,
      metadata,
      columns,
      rowStart: start,
      rowEnd: end,
      compressors: CODECS,
      utf8: false,
      onChunk: ({ columnName, columnData }) => void pages.get(columnName)?.push(columnData),
    });
    return columns.map((name) => joined(pages.get(name)!, end - start));
  }

  private async check(chunks: ColumnMetaData[]): Promise<void> {
    const values = chunks.reduce((sum, chunk) => sum + Number(chunk.num_values), 0);
    if (values > TABLE_LIMITS.numbers)
      throw new InputError(
        `${this.shown} has a row group of more than ${counted(TABLE_LIMITS.numbers, 'cell')}. Save it with a smaller row_group_size`,
      );
    for (const chunk of chunks.filter((it) => !this.checked.has(it))) {
      const { start, end } = extentOf(chunk);
      checkPages(await this.file.slice(start, end), chunk);
      this.checked.add(chunk);
    }
  }

  /** The values of each of the `fields`, from the first row of a group on. */
  async read(fields: Field[], rows: RowRange): Promise<ArrayLike<unknown>[]> {
    const refuse = (error: unknown) => Promise.reject(damaged(error, this.shown));
    const names = fields.map(({ name }) => name);
    const wanted = new Set(names);
    await this.check(rows.chunks.filter((it) => wanted.has(it.path_in_schema[0]))).catch(refuse);
    const step = Math.ceil(CELLS_AT_ONCE / Math.max(rows.end - rows.start, 1000));
    const all = [];
    for (let at = 0; at < names.length; at += step) {
      all.push(...(await this.decode(names.slice(at, at + step), rows).catch(refuse)));
      await this.maybeYield();
    }
    return all;
  }
}
