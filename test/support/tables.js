import Papa from 'papaparse';

/** Small tables that need no seed: `first` picks the rows, so two calls can give different ones. */
export function rowsOf(count, first = 0) {
  return Array.from({ length: count }, (_, i) => {
    const r = first + i;
    const [a, b] = [3 * Math.sin(r * 1.7), 10 + Math.cos(r * r)];
    return [a, b, 2 * a - b + 10 + Math.sin(r * r * 0.37) * 3];
  });
}

export const classesOf = (rows) => rows.map(([a, b, y]) => [a, b, y > 0 ? 'yes' : 'no']);
export const csvOf = (rows, header = 'a,b,y') =>
  `${[header, ...rows].filter(Boolean).join('\n')}\n`;

export const recordsOf = (csv) => Papa.parse(csv, { header: true, skipEmptyLines: true }).data;
