import { commentDoubt, fills, isLikeRow, type CutRow } from '../tables/delimited.js';
import { isAttached, isComment, unmarked, type Dialect } from '../tables/dialect.js';
import { isMissing, isNumeric } from '../tables/numbers.js';
import { numericColumns } from './header.js';

/** The same for 2020-01-03 and 1999-12-31, or for s1 and s30. */
const patternOf = (cell: string) => cell.replace(/\d+/g, '0').replace(/\p{L}+/gu, 'a');

/**
 * Whether the lines that start with #, % or // are comments, given the `rows` of a table of `width` columns.
 * Only a line of the rows' shape is in question. "#12" is then a name, unless the other rows' first cells
 * are like "12". "# 12" among numbers was commented out. Undefined if no line shows it.
 */
export function findComments(
  head: string[],
  dialect: Dialect,
  width: number,
  rows: CutRow[],
  shown: string,
): boolean | undefined {
  if (!head.some(isComment)) return undefined;
  const numeric = numericColumns(rows, width);
  const others = numeric.filter((place) => place > 0);
  const amongNumbers = others.length < numeric.length;
  const patterns = new Set(rows.slice(1).map(({ cells }) => patternOf(cells[0])));
  let comments: boolean | undefined;
  for (const [i, text] of head.entries()) {
    if (!isComment(text)) continue;
    const cells = dialect.cells(text);
    if (isLikeRow(text, cells, width)) comments ??= true;
    const present = others.map((place) => cells[place] ?? '').filter((cell) => !isMissing(cell));
    const numbers = others.length === 0 || present.filter(isNumeric).length > present.length / 2;
    if (!fills(cells, width) || !numbers) continue;
    const bare = unmarked(cells[0]);
    if (amongNumbers && !(isAttached(text) && (isNumeric(bare) || others.length > 1))) continue;
    if (amongNumbers || !isAttached(text) || patterns.has(patternOf(bare)))
      throw commentDoubt(shown, i + 1);
    comments = false;
  }
  return comments;
}
