import { checkSize } from '../../core/graph/simple.js';
import { fault, quoted } from './listing.js';
import { addEntry, type Matrix } from './matrix.js';

const BANNER =
  /^\s*%+MatrixMarket\s+matrix\s+(coordinate|array)\s+(pattern|(?:unsigned-)?integer|real|double)\s+(general|symmetric|skew-symmetric|hermitian)\b/i;

/** Where an array's values go: down each column, from `below` the diagonal if only half is given. */
function* arrayPlaces(size: number, below?: number): Generator<number[], void> {
  for (let j = 1; j <= size; j++)
    for (let i = below === undefined ? 1 : j + below; i <= size; i++) yield [i, j];
}

export function readMatrixMarket(text: string, shown: string): Matrix {
  const banner = BANNER.exec(text)?.map((word) => word.toLowerCase());
  if (!banner) {
    const example = '%%MatrixMarket matrix coordinate pattern symmetric';
    throw fault(shown, 1, `needs a real, integer or pattern matrix, such as "${example}".`);
  }
  const [sparse, symmetric] = [banner[1] === 'coordinate', banner[3] !== 'general'];
  const below = symmetric ? Number(banner[3] === 'skew-symmetric') : undefined;
  const [head, ...entries] = text.split(/\r\n?|\n/).flatMap((row, i) => {
    if (/^\s*(%|$)/.test(row)) return [];
    const numbers = row.trim().split(/\s+/).map(Number);
    if (numbers.every(Number.isFinite)) return [{ line: i + 1, numbers }];
    throw fault(shown, i + 1, `${quoted(row.trim())} is not a row of numbers.`);
  });
  if (head?.numbers.length !== (sparse ? 3 : 2) || !head.numbers.every(Number.isInteger)) {
    const sizes = sparse ? 'rows, columns and entries' : 'rows and columns';
    throw fault(shown, head?.line, `the first line after the comments must count the ${sizes}.`);
  }
  const [
    size,
    columns,
    stated = symmetric ? (size * (size + 1)) / 2 - below! * size : size * size,
  ] = head.numbers;
  if (size !== columns) throw fault(shown, head.line, `${size} × ${columns} is not square.`);
  checkSize(size, 0);
  if (entries.length !== stated) {
    throw fault(shown, head.line, `this promises ${stated} entries, but ${entries.length} follow.`);
  }
  const matrix: Matrix = { size, symmetric, entries: [] };
  const places = arrayPlaces(size, below);
  const outside = (k: number) => !Number.isInteger(k) || k < 1 || k > size;
  for (const { line, numbers } of entries) {
    const [i, j, value = 1] = sparse ? numbers : [...places.next().value!, ...numbers];
    if (outside(i) || outside(j)) {
      throw fault(shown, line, `an entry needs a row and a column from 1 to ${size}.`);
    }
    addEntry(matrix, i - 1, j - 1, value);
    if (symmetric && i !== j) addEntry(matrix, j - 1, i - 1, below ? -value : value);
  }
  return matrix;
}
