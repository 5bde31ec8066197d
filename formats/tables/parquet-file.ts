/** What hyparquet gives of a file, within the limits, and with its failures as the file's fault. */
import { createHash } from 'node:crypto';
import { brotliDecompressSync, gunzipSync } from 'node:zlib';
import { asyncBufferFromFile, parquetMetadataAsync, parquetScan, parquetSchema } from 'hyparquet';
import type { AsyncBuffer, Compressors, FileMetaData, SchemaElement } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import { z } from 'zod';
import { InputError, messageOf } from '../../core/errors.js';
import type { MaybeYield } from '../../core/maybe-yield.js';
import { bytesOf } from '../text.js';
import { TABLE_LIMITS } from './limits.js';
import type { Declared } from './table.js';

/** A column as the file has it. It may hold lists or records. */
export interface Field {
  name: string;
  declared?: Declared;
}

export interface Stretch {
  start: number;
  end: number;
}

/** Node's own are faster, and gzip's checks its sum. */
const CODECS: Compressors = {
  ...compressors,
  GZIP: (bytes, length) => gunzipSync(bytes, { maxOutputLength: length + 1 }),
  BROTLI: (bytes, length) => brotliDecompressSync(bytes, { maxOutputLength: length + 1 }),
};

const pandasSchema = z.object({
  /** A plain range of numbers is described here, and not stored. */
  index_columns: z.array(z.unknown()),
  columns: z.array(z.object({ field_name: z.unknown(), pandas_type: z.unknown() })),
});

const isTime = ({ type, converted_type, logical_type }: SchemaElement) =>
  type === 'INT96' || /^(DATE|TIME)/.test(logical_type?.type ?? converted_type ?? '');

/** pandas stores its index last, where it would be taken for the target, so here it comes first. */
function fieldsOf(metadata: FileMetaData): Field[] {
  const described = metadata.key_value_metadata?.find(({ key }) => key === 'pandas')?.value;
  const pandas = pandasSchema.safeParse(JSON.parse(described ?? 'null')).data;
  const index = new Set(pandas?.index_columns);
  const categories = new Set(
    pandas?.columns.filter((it) => it.pandas_type === 'categorical').map((it) => it.field_name),
  );
  const isIndex = (name: string) => index.has(name) || /^__index_level_\d+__$/.test(name);
  const fields = parquetSchema(metadata).children.map(({ element }): Field => {
    const { name } = element;
    if (isTime(element)) return { name, declared: 'a timestamp' };
    if (isIndex(name)) return { name, declared: 'an ID' };
    return { name, declared: categories.has(name) ? 'a category' : undefined };
  });
  return fields.sort((a, b) => Number(isIndex(b.name)) - Number(isIndex(a.name)));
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
  readonly groups: Stretch[] = [];
  readonly rows: number = 0;

  private constructor(
    private readonly path: string,
    private readonly shown: string,
    private readonly maybeYield: MaybeYield,
    private readonly file: AsyncBuffer,
    private readonly metadata: FileMetaData,
  ) {
    this.fields = fieldsOf(metadata);
    this.leaves = metadata.schema.filter(({ type }) => type).length;
    let values = 0;
    for (const { num_rows, columns } of metadata.row_groups) {
      const start = this.rows;
      this.rows += Number(num_rows);
      if (this.rows > start) this.groups.push({ start, end: this.rows });
      for (const { meta_data } of columns)
        values += Math.max(Number(meta_data?.num_values), Number(num_rows));
    }
    if (this.rows !== Number(metadata.num_rows)) throw new Error('its row counts differ');
    if (this.rows === 0 || this.fields.length === 0) throw new InputError(`${shown} has no rows`);
    // Text of the largest size holds no more.
    const most = TABLE_LIMITS.fileBytes / 2;
    if (!(values <= most))
      throw new InputError(
        `${shown} is too large: it holds more than the limit of ${most.toLocaleString('en-US')} cells`,
      );
  }

  static async open(path: string, shown: string, maybeYield: MaybeYield): Promise<ParquetFile> {
    try {
      const file = await asyncBufferFromFile(path);
      return new ParquetFile(path, shown, maybeYield, file, await parquetMetadataAsync(file));
    } catch (error) {
      throw damaged(error, shown);
    }
  }

  /** The values of each of the `fields`, in rows that lie within one group. */
  async read(fields: Field[], { start, end }: Stretch): Promise<ArrayLike<unknown>[]> {
    const { file, metadata, shown } = this;
    const refuse = (error: unknown) => Promise.reject(damaged(error, shown));
    const rows = { rowStart: start, rowEnd: end };
    const columns = fields.map(({ name }) => name);
    const options = { file, metadata, columns, compressors: CODECS, utf8: false };
    const scan = await parquetScan({ ...options, ...rows }).catch(refuse);
    const read = async (column: string) => {
      const values = await scan.readColumn({ column, ...rows });
      if (values.length !== end - start) throw new Error('a column lacks rows');
      return values;
    };
    const all = [];
    for (const column of columns) {
      all.push(await read(column).catch(refuse));
      await this.maybeYield();
    }
    return all;
  }

  async digest(): Promise<string> {
    const hash = createHash('sha256');
    for await (const piece of bytesOf(this.path, this.shown, TABLE_LIMITS.fileBytes, ['parquet']))
      hash.update(piece);
    return hash.digest('hex');
  }
}
