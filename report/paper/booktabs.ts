import type { PaperTable } from './choose.js';
import { texFile, texNumbers, texText } from './tex.js';

const capital = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** A `tabular`, for the paper's own `table` with its caption. */
export function booktabsOf({ columns, footnote }: PaperTable): string {
  // In braces, since a row that starts with [ or * would be read as part of the line break before it.
  const row = (cells: string[]) => `  ${cells.map((cell) => `{${cell}}`).join(' & ')} \\\\`;
  const units = columns.some(({ unit }) => unit)
    ? [row(columns.map(({ unit }) => (unit ? `(${texText(unit)})` : '')))]
    : [];
  const rows = columns[0].cells.map((_, r) =>
    row(columns.map(({ words, cells }) => (words ? texText : texNumbers)(cells[r]))),
  );
  return texFile('booktabs', [
    ...(footnote ? [`% For the caption: ${texText(footnote)}`] : []),
    `\\begin{tabular}{@{}${columns.map(({ words }) => (words ? 'l' : 'r')).join('')}@{}}`,
    '  \\toprule',
    row(columns.map(({ header, key }, i) => texText(key && i > 0 ? header : capital(header)))),
    ...units,
    '  \\midrule',
    ...rows,
    '  \\bottomrule',
    '\\end{tabular}',
  ]);
}
