/** LIBSVM's own tools count features from 1, and scikit-learn's from 0. A file alone does not always show which. */
import type { Indices } from '../../core/data/table-types.js';
import { InputError } from '../../core/errors.js';
import { listed } from '../../core/text.js';
import { lineFor } from './sniffed.js';

interface Read {
  source: string;
  rows: number | null;
  indices?: Indices;
}

/** A file could lack the index 0 by chance, unless this many of its rows are expected to have it. */
const EXPECTED = 2;

/** Asks where some files use the index 0, and another looks as if it counted from 1. */
export function checkFirstIndices(files: Read[]): void {
  const sparse = files.flatMap(({ indices, ...rest }) => (indices ? { ...indices, ...rest } : []));
  const fromZero = sparse.filter(({ lowest }) => lowest === 0);
  if (fromZero.length === 0) return;
  const highest = Math.max(...fromZero.map((it) => it.highest));
  const share = fromZero.reduce((sum, it) => sum + it.zeros, 0) / fromZero.length;
  const others = sparse.filter(
    (it) => it.lowest > 0 && (it.stated || it.highest !== highest || share * it.rows! >= EXPECTED),
  );
  if (others.length === 0) return;
  const [zero, one] = [fromZero, others].map((some) => [...new Set(some.map((it) => it.source))]);
  const own = Object.fromEntries(zero.map((path) => [path, { firstIndex: 0 }]));
  throw new InputError(
    `the index 0 is in ${listed(zero)}, and not in ${listed(one)}. If all count from 0, add to data ` +
      `${lineFor('firstIndex', 0)}. If the others count from 1, add ${lineFor('files', own)}`,
    'data.firstIndex',
  );
}
