/** Opens a file as a table: the sniffer settles its layout, and the reader of its format follows that. */
import type { FileSettings } from '../../core/experiment/table-schema.js';
import { sniffLayout } from '../sniff/layout.js';
import type { Sniffed } from '../sniff/sniffed.js';
import { checkUnpacked } from '../text.js';
import { delimitedTable } from './delimited.js';
import { jsonLinesTable } from './json-lines.js';
import { indicesOf, libsvmTable } from './libsvm.js';
import { checkWidth, TABLE_LIMITS } from './limits.js';
import type { OpenFile, StoredTable } from './table.js';
import { headOf, storedText, type Head } from './text-table.js';

type Reader = (file: OpenFile, head: Head) => Promise<StoredTable> | StoredTable;

const READERS: Record<NonNullable<FileSettings['format']>, Reader> = {
  delimited: (file, head) =>
    storedText(delimitedTable(head.lines, file.settings, file.shown), head, file),
  'json-lines': (file, head) =>
    storedText(jsonLinesTable(head.lines, file.settings, file.shown), head, file),
  libsvm: async (file, head) =>
    storedText(libsvmTable(await indicesOf(file), file.settings, file.shown), head, file),
};

export async function openTable(file: OpenFile): Promise<Sniffed & { table: StoredTable }> {
  const { path, shown, settings: given } = file;
  await checkUnpacked(path, shown, TABLE_LIMITS.fileBytes);
  const head = await headOf(path, shown);
  const { settings, notes } = sniffLayout(head.lines, given, shown);
  const table = await READERS[settings.format!](
    { ...file, settings: { ...given, ...settings } },
    head,
  );
  checkWidth(table.columns.length, shown);
  return { table, settings, notes };
}
