/** The targets of an array's rows, from a text file. Only its place ties a target to its row, so no line may slip. */
import { InputError } from '../../core/errors.js';
import type { FileSettings } from '../../core/experiment/table-schema.js';
import { sniffLabelText } from '../sniff/label-text.js';
import { Dialect, isFiller } from '../tables/dialect.js';
import { linesOf } from '../tables/lines.js';
import { quoted } from '../tables/names.js';

export type Line = { text: string; line: number };

/** An empty line is a missing target, unless there are `rows` targets without it. */
export async function labelsInText(path: string, shown: string, rows: number, given: FileSettings) {
  const all: Line[] = [];
  for await (const texts of linesOf(path, shown))
    for (const text of texts) all.push({ text, line: all.length + 1 });
  const isEntry = ({ text }: Line) => !isFiller(text) || text === '""';
  const entries = all.filter(isEntry);
  if (entries.length === 0) return { targets: [], settings: given };
  const settings = given.sniff === false ? given : sniffLabelText(entries, rows, given, shown);

  const { delimiter = ',', target = 1, header = false } = settings;
  if (typeof target !== 'number') throw new InputError(`give the target of ${shown} as a number`);
  const dialect = new Dialect(delimiter);
  const below = all.slice(header === true ? entries[0].line : Number(header), entries.at(-1)!.line);
  const gaps = below.filter(isEntry).length !== rows;
  const body = below.filter((it) => isEntry(it) || (gaps && /^[\s,;]*$/.test(it.text)));
  const targets = body.map(({ text }) => {
    const [cell = '', ...more] = dialect.cells(text).slice(target - 1);
    if (!more.some(Boolean) && !/^[\d.e+-]+(\s+[\d.e+-]+)+$/.test(cell)) return cell;
    throw new InputError(`${shown} needs one target on each line, and it has ${quoted(text)}`);
  });
  return { targets, settings };
}
