/** Finds the settings of a text file of targets. It has one for each of an array's `rows`, which tells its header. */
import type { FileSettings } from '../../core/data/file-settings.js';
import type { CutRow } from '../tables/delimited.js';
import { Dialect } from '../tables/dialect.js';
import { isNumeric, isWhole, marksMissing, Numbers } from '../tables/numbers.js';
import type { TextRecord } from '../tables/records.js';
import { isTargetName } from './target.js';

/** The last line of a title and a header, whose cells at `place` are like no target. */
function headerLine(all: CutRow[], place: number, rows: number): number | false {
  const cells = all.map((it) => it.cells[place] ?? '').filter(Boolean);
  const numeric = cells.filter(isNumeric).length > cells.length / 2;
  const isOnce = (cell: string) => cells.indexOf(cell) === cells.lastIndexOf(cell);
  const isTitle = (cell = '') => !cell || (isOnce(cell) && !(numeric && isNumeric(cell)));
  const head = [all, all.filter((it) => it.cells.some(Boolean))]
    .map((lines) => lines.slice(0, -rows))
    .find((top) => top[0] && top.length <= 10 && top.every((it) => isTitle(it.cells[place])));
  if (head) return head.at(-1)!.line;
  const [first = ''] = cells;
  const standsOut = isTargetName(first) || numeric !== isNumeric(first);
  const { line } = all.find((it) => it.cells[place]) ?? all[0];
  return standsOut && !marksMissing(first) && isOnce(first) && line;
}

export function sniffLabelText(lines: TextRecord[], rows: number, given: FileSettings) {
  const unquoted = lines.at(-1)!.text.replace(/"[^"]*"/g, '');
  const { delimiter = /[;\t]/.exec(unquoted)?.[0] ?? ',' } = given;
  const dialect = new Dialect(delimiter);
  const cut = lines.map((it) => ({ ...it, cells: dialect.cells(it.text) }));
  // Beside a target there may be a row's number, as pandas and R write it.
  const last = cut.slice(-Math.max(1, cut.length - 10)).filter(({ cells }) => cells[0]);
  const counts = new Set(last.map(({ cells }) => cells[0]).filter(isWhole)).size === last.length;
  const paired = last.some(({ cells }) => cells[1]) || (!cut[0].cells[0] && cut[0].cells[1]);
  const place = Number(given.target ?? (counts && paired ? 2 : 1)) - 1;
  const sample = cut.slice(0, 1000).map(({ cells }) => cells[place] ?? '');
  const decimal = new Numbers(sample, '.').mark;
  // pandas writes ",0" over a series with no name.
  const header =
    place > 0 && cut[0].text === `${delimiter}0` ? cut[0].line : headerLine(cut, place, rows);
  return { delimiter, target: place + 1, header, decimal, ...given, sniff: false };
}
