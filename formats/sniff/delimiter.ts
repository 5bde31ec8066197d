import { DELIMITERS, Dialect, isFiller, SEP_LINE } from '../tables/dialect.js';
import { isNumeric } from '../tables/numbers.js';

/** As in a table that is set with spaces, and has a tab before its last cell. */
const hasRunOfNumbers = (cells: string[]) =>
  cells.some((cell) => / .* /.test(cell) && cell.split(/ +/).every(isNumeric));

/** The first delimiter that cuts most lines, preferring one that lays numbers bare. */
export function findDialect(
  lines: string[],
  isMarkedRow: (text: string) => boolean = () => false,
): Dialect {
  const declared = lines.length > 0 && SEP_LINE.exec(lines[0]);
  if (declared) return new Dialect(declared[1]);
  const sample = lines.filter((text) => !isFiller(text) || isMarkedRow(text)).slice(0, 100);
  const tried = DELIMITERS.map((delimiter) => {
    const dialect = new Dialect(delimiter);
    const cut = sample
      .filter((text) => delimiter === ' ' || text.replace(/"[^"]*"/g, '').includes(delimiter))
      .map((text) => dialect.cells(text))
      .filter((cells) => cells.length > 1);
    const bare = cut.filter((cells) => cells.some(isNumeric)).length;
    const isSpacing = delimiter === '\t' && bare === 0 && cut.every(hasRunOfNumbers);
    return { dialect, cut: cut.length, bare, isSpacing };
  });
  // A number set off by spaces within a name does not make spaces the delimiter.
  const marked = tried
    .slice(0, -1)
    .some(({ cut, isSpacing }) => !isSpacing && cut > 0 && cut >= 0.9 * sample.length);
  const rivals = marked ? tried.slice(0, -1) : tried;
  const measure = rivals.some(({ bare }) => bare > sample.length / 4) ? 'bare' : 'cut';
  const best = Math.max(...rivals.map((it) => it[measure]));
  if (best === 0) return new Dialect(',');
  return rivals.find((it) => it[measure] > 0.6 * best)!.dialect;
}
