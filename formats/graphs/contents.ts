/** Opens a graph, position, delay or weight file. */
import { listed } from '../../core/text.js';
import { ArrayReader } from '../arrays/array-reader.js';
import { holdsText } from '../arrays/cells.js';
import { openArchive, type Archive } from '../arrays/npz.js';
import { checkFile, readText } from '../text.js';
import { fault, quoted } from './listing.js';
import type { Contents, Grid } from './matrix.js';
import { readJsonRows } from './node-link.js';

const MOST_BYTES = 32 * 1024 * 1024;

async function gridOf(array: ArrayReader): Promise<Grid> {
  const { header, rows, columns, shown } = array;
  const refusal = (detail: string) =>
    fault(shown, undefined, `its array of the shape (${header.shape.join(', ')}) ${detail}`);
  if (holdsText(header)) throw refusal('holds text, not numbers.');
  if (header.shape.length !== 2) throw refusal('needs two axes.');
  if (rows * columns * Float64Array.BYTES_PER_ELEMENT > MOST_BYTES)
    throw refusal('is too large. Save it as a sparse matrix, with scipy.io.mmwrite.');
  const grid = Array.from({ length: rows }, () => Array<number>(columns));
  await array.scan((row, column, values, from, count) => {
    for (let i = 0; i < count; i++) grid[row][column + i] = values[from + i];
  });
  return grid;
}

/** The only array, or else the only one with two axes. */
async function matrixIn({ shown, names, array }: Archive): Promise<ArrayReader> {
  if (names.length === 1) return array(names[0]);
  const matrices = [];
  for (const name of names) {
    // Scalars and objects, which no reader opens, may be saved beside it.
    const member = await array(name).catch(() => undefined);
    if (member?.header.shape.length === 2) matrices.push({ name, member });
  }
  if (matrices.length === 1) return matrices[0].member;
  const name = quoted(matrices[0]?.name ?? 'NAME');
  const advice = `Save one alone, as with: np.save("matrix.npy", np.load(${JSON.stringify(shown)})[${name}])`;
  throw fault(
    shown,
    undefined,
    `it must hold one matrix, and has ${listed(names.map(quoted))}. ${advice}`,
  );
}

export async function readContents(path: string, shown: string): Promise<Contents> {
  await checkFile(path, shown, MOST_BYTES);
  const archive = await openArchive(path, shown, () => {});
  const array = archive ? await matrixIn(archive) : await ArrayReader.open(path, shown, () => {});
  if (array) return gridOf(array);
  const text = await readText(path, shown, MOST_BYTES);
  return /^\s*\[\s*\[/.test(text) ? readJsonRows(text, shown) : text;
}
