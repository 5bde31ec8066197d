/** Finds the settings of a text file of targets. It has one for each of an array's `rows`, which tells its header. */
import { InputError } from '../../core/errors.js';
import type { FileSettings } from '../../core/experiment/table-schema.js';
import type { Line } from '../arrays/label-text.js';
import { Dialect } from '../tables/dialect.js';
import { isNumeric, isWhole, marksMissing, Numbers } from '../tables/numbers.js';
import { isTargetName } from './target.js';

/** How many of the first `cells` are a title and a header. */
function headLength(cells: string[], rows: number): number {
  const isWord = (cell: string, head: number) => !isNumeric(cell) && !cells.includes(cell, head);
  const head = cells.length - rows;
  if (head > 0 && head <= 10 && cells.slice(0, head).every((it) => isWord(it, head))) return head;
  // Where the count does not tell, a header is like none of the targets.
  const [first] = cells;
  const numeric = cells.filter(isNumeric).length > cells.length / 2;
  const standsOut = isTargetName(first) || numeric !== isNumeric(first);
  return Number(standsOut && !cells.includes(first, 1) && !marksMissing(first));
}

/** `lines` are those that are not empty. */
export function sniffLabelText(lines: Line[], rows: number, given: FileSettings, shown: string) {
  const unquoted = lines.at(-1)!.text.replace(/"[^"]*"/g, '');
  const { delimiter = /[;\t]/.exec(unquoted)?.[0] ?? ',' } = given;
  const dialect = new Dialect(delimiter);
  const cut = lines.map(({ text }) => dialect.cells(text));
  // Beside a target there may be a row's number, as pandas and R write it.
  const last = cut.slice(-Math.max(1, cut.length - 10));
  const numbers = new Set(last.map(([first]) => first).filter(isWhole));
  const { target = numbers.size === last.length && last.some((it) => it[1]) ? 2 : 1 } = given;
  const cells = cut.map((it) => it[Number(target) - 1] ?? '');
  const head = headLength(cells, rows);
  if (given.header === undefined && head === 0 && cells.length === rows + 1 && cells[0] === '0')
    throw new InputError(
      `${shown} has one line too many. If its first, "0", is the header that pandas writes, set data.header: true`,
    );
  const { header = lines[head - 1]?.line ?? false } = given;
  const decimal = new Numbers(cells.slice(0, 1000), '.', given.decimal).mark;
  return { ...given, delimiter, target, header, decimal, sniff: false };
}
