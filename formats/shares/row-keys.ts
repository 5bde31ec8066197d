/**
 * A row's key is a hash of its cells and its target. It is the same in every file that has the row,
 * whatever the order of the rows and of the columns, and however the numbers are spelt.
 */
import { createHash } from 'node:crypto';
import { drawsOf, scrambled } from '../../core/draws.js';
import type { MaybeYield } from '../../core/maybe-yield.js';
import { labelKey, nameKey, shortest } from '../tables/names.js';
import type { RowStore } from './source.js';

const WORD = 2 ** 32;
/** A file that has a row more often than this has a common value, and not copies of one record. */
const MOST_COPIES = 8;

const single = new Float32Array(1);
const singleBits = new Int32Array(single.buffer);

/** Single precision lets files agree that were written with different numbers of digits. */
export function bitsOf(value: number): number {
  single[0] = value + 0;
  return singleBits[0];
}

const wordOf = (text: string) => createHash('sha256').update(text).digest().readInt32LE(0);

/** One key of 53 bits for each row. `columns` names the store's features. */
export async function keysOf(
  store: RowStore,
  { columns, labels }: { columns: string[]; labels: string[] },
  maybeYield: MaybeYield,
): Promise<Float64Array> {
  const lowSalts = Int32Array.from(columns, (name) => wordOf(`low ${nameKey(name)}`));
  const highSalts = Int32Array.from(columns, (name) => wordOf(`high ${nameKey(name)}`));
  const labelWords = labels.map((label) => wordOf(labelKey(label)));
  const categoryWords = store.codes?.map(
    (codes) => codes && [...codes.keys()].map(shortest).map(wordOf),
  );

  let low = 0;
  let high = 0;
  // Sums do not depend on the order of the columns, and a zero counts as an absent entry does.
  const add = (column: number, value: number) => {
    const words = categoryWords?.[column];
    if (value === 0 && !words) return;
    const word = scrambled(words ? words[value] : bitsOf(value));
    low = (low + scrambled(word ^ lowSalts[column])) | 0;
    high = (high + scrambled(word + highSalts[column])) | 0;
  };
  const keys = new Float64Array(store.count);
  const stride = Math.ceil(50_000 / columns.length);
  for (let row = 0; row < store.count; row++) {
    const target = store.targetOf(row);
    low = scrambled(labels.length > 0 ? labelWords[target] : bitsOf(target));
    high = scrambled(~low);
    store.visitCells(row, add);
    keys[row] = (high >>> 11) * WORD + (low >>> 0);
    if (row % stride === 0) await maybeYield();
  }
  return keys;
}

/** A uniform draw in [0, 1) for each row, which is the same for every agent that has the row. */
export function drawsByKey(keys: Float64Array, seed: number): Float64Array {
  const draw = drawsOf(seed, 'holdout');
  const sorted = keys.toSorted();
  // To hold out all copies of a common value, or none, would change the problem.
  const drawn = new Map<number, number>();
  for (let i = MOST_COPIES; i < sorted.length; i++)
    if (sorted[i] === sorted[i - MOST_COPIES]) drawn.set(sorted[i], 0);
  return keys.map((key) => {
    const copy = drawn.get(key);
    if (copy !== undefined) drawn.set(key, copy + 1);
    return draw(key % WORD, Math.floor(key / WORD), copy);
  });
}
