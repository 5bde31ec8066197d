/** The targets of an array's rows, from a text file. Only its place ties a target to its row, so no line may slip. */
import { InputError } from '../../core/errors.js';
import type { FileData } from '../../core/experiment/table-schema.js';
import { Dialect, isFiller } from '../tables/dialect.js';
import { linesOf } from '../tables/lines.js';
import { quoted } from '../tables/names.js';
import { isNumeric, marksMissing } from '../tables/numbers.js';
import { isTargetName } from '../sniff/target.js';

const MOST_HEAD_LINES = 10;

/** An empty line is a missing target. Beside a target there may be a row's number, as pandas and R write it. */
function cellsOf(lines: string[], shown: string): string[] {
  const unquoted = lines.at(-1)!.replace(/"[^"]*"/g, '');
  const dialect = new Dialect(/[;\t]/.exec(unquoted)?.[0] ?? ',');
  const rows = lines.map((text) => (text.trim() === '' ? [''] : dialect.cells(text)));
  const body = rows.slice(-1 - Math.max(0, rows.length - 1 - MOST_HEAD_LINES));
  const numbers = body.map(([first]) => first).filter(Boolean);
  const numbered =
    body.some((cells) => cells[1]) &&
    numbers.every((it) => /^\d+$/.test(it)) &&
    new Set(numbers).size === numbers.length;
  const place = Number(numbered);
  const several = body.find(
    (cells) =>
      cells.slice(place + 1).some(Boolean) || /^[\d.e+-]+(\s+[\d.e+-]+)+$/.test(cells[place] ?? ''),
  );
  if (several)
    throw new InputError(
      `${shown} needs one target on each line, and it has ${quoted(several.join(', '))}`,
    );
  return rows.map((cells) => cells[place] ?? '');
}

/** Whether the first cell is like none of the others. */
function standsOut([first, ...rest]: string[]): boolean {
  if (rest.includes(first) || marksMissing(first)) return false;
  const numeric = rest.filter(isNumeric).length > rest.length / 2;
  return isTargetName(first) || numeric !== isNumeric(first);
}

/** Without its header, if that leaves as many as `rows`. Otherwise the caller refuses their number. */
export async function labelsInText(
  path: string,
  shown: string,
  rows: number,
  header: FileData['header'],
) {
  const all: string[] = [];
  for await (const lines of linesOf(path, shown)) for (const text of lines) all.push(text);
  const isBlank = (text: string) => /^[\s,;]*$/.test(text);
  const lines = all.filter((text) => !isFiller(text) || isBlank(text) || text === '""');
  while (lines.length > 0 && isBlank(lines.at(-1)!)) lines.pop();
  if (lines.length === 0) return [];

  const below = (cells: string[]) => {
    const head = cells.length - rows;
    if (header !== undefined) return cells.slice(Number(header));
    const rest = new Set(cells.slice(Math.max(1, head)));
    const isTitle = (cell: string) => cell === '' || (!isNumeric(cell) && !rest.has(cell));
    const titled = head > 0 && head <= MOST_HEAD_LINES && cells.slice(0, head).every(isTitle);
    return cells.slice(titled ? head : Number(standsOut(cells)));
  };
  const withGaps = below(cellsOf(lines, shown));
  const without = below(
    cellsOf(
      lines.filter((text) => !isBlank(text)),
      shown,
    ),
  );
  if (withGaps.length === rows + 1 && withGaps[0] === '0' && header === undefined)
    throw new InputError(
      `${shown} has one line too many. If its first, "0", is the header that pandas writes, set data.header: true`,
    );
  return withGaps.length !== rows && without.length === rows ? without : withGaps;
}
