import { createHash } from 'node:crypto';
import { countOf, isSparse, readerOf, type RowSet } from '../../core/data/row-set.js';
import type { MaybeYield } from '../../core/maybe-yield.js';

/** Of rows as their cost sees them, or '' for none. Rows that would swell if written out are taken as they are kept. */
export async function fingerprintOf(rows: RowSet, width: number, maybeYield: MaybeYield) {
  const count = countOf(rows, width);
  if (count === 0) return '';
  const hash = createHash('sha256');
  if (rows instanceof Float64Array) hash.update(rows);
  else if (isSparse(rows) && !rows.wide) {
    const read = readerOf(rows, width);
    for (let row = 0; row < count; row++) {
      hash.update(read(row));
      if (row % 256 === 0) await maybeYield();
    }
  } else
    for (const part of Object.values(rows))
      if (ArrayBuffer.isView(part)) hash.update(part as Uint8Array);
  return hash.digest().toString('hex', 0, 8);
}
