/** Finds how a text file is laid out. It goes by the contents, as names such as `a1a` and `wdbc.data` say nothing. */
import { InputError } from '../../core/errors.js';
import type { FileSettings } from '../../core/data/file-settings.js';
import type { ReadSettings } from '../tables/settings.js';
import { isFiller } from '../tables/dialect.js';
import { isLeaf } from '../tables/leaf.js';
import type { OpenFile } from '../tables/table.js';
import { storedAs } from '../text.js';
import { sniffDelimited } from './delimited.js';
import { lineFor, type Sniffed } from './sniffed.js';

/** The indices of a line that is a label and `index:value` pairs. */
function indicesIn(text: string, gaps: RegExp): number[] | undefined {
  const tokens = text.split('#', 1)[0].trim().split(gaps);
  const [label, ...rest] = tokens.filter((token) => token && !token.startsWith('qid:'));
  const pairs = rest.map((token) => /^(\d+):([^:]+)$/.exec(token) ?? []);
  const sound = pairs.length > 0 && pairs.every(([, , value]) => Number.isFinite(Number(value)));
  return sound && !label.includes(':') ? pairs.map(([, index]) => Number(index)) : undefined;
}

/** The formats that have no lines to go by. */
export async function formatWithoutLines(file: OpenFile): Promise<FileSettings['format']> {
  const { format, sniff } = file.settings;
  if (format || sniff === false) return format;
  if ((await storedAs(file.path, file.shown)).format === 'parquet') return 'parquet';
  return (await isLeaf(file)) ? 'leaf' : undefined;
}

export function formatOf(
  head: string[],
  given: ReadSettings,
  shown: string,
): NonNullable<FileSettings['format']> {
  if (given.format || given.sniff === false) return given.format ?? 'delimited';
  const lines = head.filter((text) => !isFiller(text)).slice(0, 20);
  if (/^\s*@(relation|attribute)\s/i.test(lines[0] ?? '')) return 'arff';
  if (/^\s*(\{|\[\s*([-\d"[{]|$))/.test(lines[0] ?? '')) return 'json-lines';
  // A sparse row may be a label alone.
  const longer = lines.filter((text) => /\S[\s,;|]+\S/.test(text));
  const most = (holds: (text: string) => unknown) =>
    longer.filter(holds).length > longer.length / 2;
  if (most((text) => indicesIn(text, /\s+/))) return 'libsvm';
  const rises = (text: string) =>
    indicesIn(text, /[\s,;]+/)?.every((index, i, all) => i === 0 || index > all[i - 1]);
  if (given.delimiter || !most(rises) || !rises(longer[0])) return 'delimited';
  throw new InputError(
    `${shown} could be LIBSVM with commas between its pairs, or hold times or ratios. ` +
      `Add to data ${lineFor('format', 'libsvm')}, or else ${lineFor('format', 'delimited')}`,
    'data.format',
  );
}

export function sniffLayout(head: string[], given: ReadSettings, shown: string): Sniffed {
  const format = formatOf(head, given, shown);
  if (format === 'delimited' && given.sniff !== false) return sniffDelimited(head, given, shown);
  return { settings: { format }, notes: [] };
}
