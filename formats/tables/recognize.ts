import { InputError } from '../../core/errors.js';
import type { TableData } from '../../core/experiment/table-schema.js';
import { delimitedTable } from './delimited-table.js';
import { isFiller } from './dialect.js';
import { jsonLinesTable } from './json-lines.js';
import { libsvmTable, looksLikeLibsvm, type IndexRange } from './libsvm.js';
import { TABLE_LIMITS } from './limits.js';
import type { Table } from './table.js';

/** By the contents, as names such as `a1a` and `wdbc.data` say nothing. */
export function formatOf(head: string[], data: TableData): Table['format'] {
  if (data.format) return data.format;
  const lines = head.filter((text) => !isFiller(text)).slice(0, 20);
  if (/^\s*(\{|\[\s*([-\d"[{]|$))/.test(lines[0] ?? '')) return 'json-lines';
  // A sparse row may be a label alone.
  const longer = lines.filter((text) => /\S[\s,;|]+\S/.test(text));
  return longer.filter(looksLikeLibsvm).length > longer.length / 2 ? 'libsvm' : 'delimited';
}

function checkWidth(columns: number, shown: string): void {
  if (columns <= TABLE_LIMITS.columns) return;
  const [has, limit] = [columns, TABLE_LIMITS.columns].map((n) => n.toLocaleString('en-US'));
  throw new InputError(`${shown} is too wide: it has ${has} columns, and the limit is ${limit}`);
}

/** The table that starts with the lines `head`. Only LIBSVM needs `indices`. */
export function recognize(
  head: string[],
  indices: IndexRange,
  data: TableData,
  shown: string,
): Table {
  if (head.some((text) => text.includes('\0'))) throw new InputError(`${shown} is not UTF-8 text`);
  const format = formatOf(head, data);
  if (format !== 'delimited' && head.every(isFiller)) throw new InputError(`${shown} has no rows`);
  if (format === 'libsvm') {
    // A listed feature that this file never mentions is zero throughout.
    const listed = (data.features ?? []).map(Number).filter(Number.isInteger);
    const highest = listed.reduce((a, b) => Math.max(a, b), indices.highest);
    const lowest = listed.includes(0) ? 0 : indices.lowest;
    checkWidth(highest - lowest + 2, shown);
    return libsvmTable({ ...indices, lowest, highest }, shown);
  }
  const table =
    format === 'delimited'
      ? delimitedTable(head, data, shown)
      : jsonLinesTable(head, !data.features, shown);
  checkWidth(table.columns.length, shown);
  return table;
}
