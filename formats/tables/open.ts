/** Opens a file as a table: the sniffer settles its layout, and the reader of its format follows that. */
import type { FileSettings } from '../../core/data/file-settings.js';
import { formatWithoutLines, sniffLayout } from '../sniff/layout.js';
import type { Sniffed } from '../sniff/sniffed.js';
import { checkUnpacked } from '../text.js';
import { arffTable } from './arff.js';
import { delimitedTable } from './delimited.js';
import { jsonLinesTable } from './json-lines.js';
import { leafTable } from './leaf.js';
import { indicesOf, libsvmTable } from './libsvm.js';
import { checkWidth, TABLE_LIMITS } from './limits.js';
import type { OpenFile, StoredTable } from './table.js';
import { headOf, storedText, type Head } from './text-table.js';

type Reader = (file: OpenFile, head: Head) => Promise<StoredTable> | StoredTable;

/** These need no setting but their format, and find their own first rows. */
const SELF_DESCRIBING = {
  arff: arffTable,
  leaf: leafTable,
  parquet: async (file: OpenFile) => (await import('./parquet.js')).parquetTable(file),
};
type Format = NonNullable<FileSettings['format']>;
const describesItself = (format?: Format): format is keyof typeof SELF_DESCRIBING =>
  format !== undefined && format in SELF_DESCRIBING;

const READERS: Record<Exclude<Format, keyof typeof SELF_DESCRIBING>, Reader> = {
  delimited: (file, head) =>
    storedText(delimitedTable(head.lines, file.settings, file.shown), head, file),
  'json-lines': (file, head) =>
    storedText(jsonLinesTable(head.lines, file.settings, file.shown), head, file),
  libsvm: async (file, head) =>
    storedText(libsvmTable(await indicesOf(file), file.settings, file.shown), head, file),
};

async function sniffAndOpen(file: OpenFile): Promise<Sniffed & { table: StoredTable }> {
  const { path, shown, settings: given } = file;
  let format = await formatWithoutLines(file);
  if (!describesItself(format)) {
    const head = await headOf(path, shown);
    const { settings, notes } = sniffLayout(head.lines, given, shown);
    format = settings.format!;
    if (!describesItself(format)) {
      const table = await READERS[format]({ ...file, settings: { ...given, ...settings } }, head);
      return { table, settings, notes };
    }
  }
  return { table: await SELF_DESCRIBING[format](file), settings: { format }, notes: [] };
}

export async function openTable(file: OpenFile): Promise<Sniffed & { table: StoredTable }> {
  await checkUnpacked(file.path, file.shown, TABLE_LIMITS.fileBytes);
  const opened = await sniffAndOpen(file);
  checkWidth(opened.table.columns.length, file.shown);
  return opened;
}
