import { InputError } from '../../core/errors.js';
import { isAttached, unmarked, type Dialect } from './dialect.js';
import { isMissing, isNumeric } from './numbers.js';

/**
 * Tells a row that starts with #, % or // from a comment, in a table of `width` columns of which some are
 * `numeric`. Only a line of the rows' shape is in question: "#12" is then a name among names, and
 * "# 12" a number that was commented out.
 */
export function markedRows(dialect: Dialect, width: number, numeric: number[], shown: string) {
  const others = numeric.filter((place) => place > 0);
  const amongNumbers = others.length < numeric.length;
  return (text: string, line: number): boolean => {
    const cells = dialect.cells(text);
    const present = others.map((place) => cells[place] ?? '').filter((cell) => !isMissing(cell));
    const shaped =
      cells.length >= width &&
      cells.findLastIndex(Boolean) < width &&
      (others.length === 0 || present.filter(isNumeric).length >= Math.max(1, present.length / 2));
    if (!shaped) return false;
    if (amongNumbers && !(isAttached(text) && isNumeric(unmarked(cells[0])))) return false;
    if (!amongNumbers && isAttached(text)) return true;
    throw new InputError(
      `${shown}, line ${line} could be a row, or one that was commented out. Set comments to false to read ` +
        'such lines, or to true to skip them',
      'data.comments',
    );
  };
}
