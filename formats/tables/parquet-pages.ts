/** hyparquet trusts a file's sizes: on damaged ones it can loop without end, or fail where nothing catches it. */
import { crc32 } from 'node:zlib';
import { parquetSchema, type ColumnMetaData, type FileMetaData, type SchemaTree } from 'hyparquet';
import { parquetHeader } from 'hyparquet/src/column.js';

function check(holds: boolean, fault: string): asserts holds {
  if (!holds) throw new Error(fault);
}

const isUpTo = (count: number | bigint | undefined, most: number | bigint) =>
  Number.isInteger(Number(count)) && count! >= 0 && count! <= most;

const leavesOf = ({ children, path }: SchemaTree): string[][] =>
  children.length > 0 ? children.flatMap(leavesOf) : [path];

/** Where the pages of one column in one row group are. */
export function extentOf(chunk: ColumnMetaData) {
  const start = Number(chunk.dictionary_page_offset || chunk.data_page_offset);
  return { start, end: start + Number(chunk.total_compressed_size) };
}

/** Each row group has each column once, within the file. */
export function checkChunks(metadata: FileMetaData, fileBytes: number): void {
  const leaves = leavesOf(parquetSchema(metadata)).map((path) => JSON.stringify(path));
  check(new Set(leaves).size === leaves.length, 'two columns have one name');
  for (const { columns, num_rows } of metadata.row_groups) {
    check(columns.length === leaves.length && num_rows >= 0, 'a row group is not whole');
    columns.forEach(({ meta_data: chunk }, i) => {
      check(
        chunk !== undefined && JSON.stringify(chunk.path_in_schema) === leaves[i],
        'a column is unknown',
      );
      const { start, end } = extentOf(chunk);
      check(isUpTo(end, fileBytes) && isUpTo(start, end), 'a column lies outside the file');
    });
  }
}

/** Each page stays within what its chunk announces, and has its sum if the writer gave one. */
export function checkPages(bytes: ArrayBuffer, chunk: ColumnMetaData): void {
  const reader = { view: new DataView(bytes), offset: 0 };
  let values = 0;
  while (reader.offset < bytes.byteLength - 1) {
    const header = parquetHeader(reader);
    const { compressed_page_size: stored, uncompressed_page_size: size, crc } = header;
    const { data_page_header: first, data_page_header_v2: second } = header;
    const count = (first ?? second)?.num_values;
    const sound =
      isUpTo(stored, bytes.byteLength - reader.offset) &&
      isUpTo(size, chunk.total_uncompressed_size) &&
      (header.type === 'DICTIONARY_PAGE'
        ? isUpTo(header.dictionary_page_header?.num_values, 8 * size)
        : isUpTo(count, Number(chunk.num_values) - values)) &&
      (!second ||
        (isUpTo(second.num_nulls, second.num_values) &&
          isUpTo(second.definition_levels_byte_length, stored) &&
          isUpTo(second.repetition_levels_byte_length, stored)));
    check(sound, 'a page has impossible sizes');
    const page = new Uint8Array(bytes, reader.offset, stored);
    check(crc === undefined || crc >>> 0 === crc32(page), 'a page fails its checksum');
    values += count ?? 0;
    reader.offset += stored;
  }
}
