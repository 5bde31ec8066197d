/** The targets of an array's rows, from a text file. Only its place ties a target to its row, so no line may slip. */
import { InputError } from '../../core/errors.js';
import type { FileSettings } from '../../core/data/file-settings.js';
import { sniffLabelText } from '../sniff/label-text.js';
import { lineFor } from '../sniff/sniffed.js';
import { Dialect, isFiller } from '../tables/dialect.js';
import { linesOf } from '../tables/lines.js';
import { quoted } from '../tables/names.js';
import type { TextRecord } from '../tables/records.js';

/** An empty line is a missing target, unless there are `rows` targets without it. */
export async function labelsInText(path: string, shown: string, rows: number, given: FileSettings) {
  const all: TextRecord[] = [];
  for await (const texts of linesOf(path, shown))
    for (const text of texts) all.push({ text, line: all.length + 1 });
  const isEntry = ({ text }: TextRecord) => !isFiller(text) || text === '""';
  const lines = all
    .slice(0, all.findLastIndex(isEntry) + 1)
    .filter((it) => isEntry(it) || /^[\s,;]*$/.test(it.text));
  const settings = given.sniff === false || !lines[0] ? given : sniffLabelText(lines, rows, given);

  const { delimiter = ',', target = 1, header = false } = settings;
  if (typeof target !== 'number') throw new InputError(`give the target of ${shown} as a number`);
  const dialect = new Dialect(delimiter);
  const top = header === true ? (lines.find(isEntry)?.line ?? 0) : Number(header);
  const below = lines.filter(({ line }) => line > top);
  if (given.header === undefined && below.length === rows + 1 && below[0].text === '0')
    throw new InputError(
      `${shown} has one line too many. If its first, "0", is the header that pandas writes, set data.header: true`,
    );
  const entries = below.filter(isEntry);
  const targets = (entries.length === rows ? entries : below).map(({ text }) => {
    const [cell = '', ...more] = dialect.cells(text).slice(target - 1);
    if (!more.some(Boolean) && !/^[\d.e+-]+(\s+[\d.e+-]+)+$/.test(cell)) return cell;
    const last = { [shown]: { target: target + more.length } };
    const advice =
      more.length === 1
        ? `. If the last cell is the target, add to data ${lineFor('files', last)}`
        : '';
    throw new InputError(
      `${shown} needs one target on each line, and it has ${quoted(text)}${advice}`,
    );
  });
  return { targets, settings };
}
