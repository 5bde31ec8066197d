import { InputError } from '../../core/errors.js';
import { isAttached, unmarked, type Dialect } from '../tables/dialect.js';
import { numericColumns, type CutRow } from './header.js';
import { isMissing, isNumeric } from '../tables/numbers.js';

/** The same for 2020-01-03 and 1999-12-31, or for s1 and s30. */
const patternOf = (cell: string) => cell.replace(/\d+/g, '0').replace(/\p{L}+/gu, 'a');

/**
 * Tells a row that starts with #, % or // from a comment, given the `rows` of a table of `width` columns.
 * Only a line of the rows' shape is in question. "#12" is then a name, unless the other rows' first cells
 * are like "12". "# 12" among numbers was commented out.
 */
export function markedRows(dialect: Dialect, width: number, rows: CutRow[], shown: string) {
  const numeric = numericColumns(rows, width);
  const others = numeric.filter((place) => place > 0);
  const amongNumbers = others.length < numeric.length;
  const firsts = rows.slice(1).map(({ cells }) => cells[0]);
  const patterns = new Set(firsts.map(patternOf));
  return (text: string, line: number): boolean => {
    const cells = dialect.cells(text);
    const present = others.map((place) => cells[place] ?? '').filter((cell) => !isMissing(cell));
    const shaped =
      cells.length >= width &&
      cells.findLastIndex(Boolean) < width &&
      (others.length === 0 || present.filter(isNumeric).length > present.length / 2);
    if (!shaped) return false;
    const bare = unmarked(cells[0]);
    if (amongNumbers && !(isAttached(text) && (isNumeric(bare) || others.length > 1))) return false;
    if (!amongNumbers && isAttached(text) && !patterns.has(patternOf(bare))) return true;
    throw new InputError(
      `${shown}, line ${line} could be a row, or one that was commented out. Set comments to false to read ` +
        'such lines, or to true to skip them',
      'data.comments',
    );
  };
}
