import type { Cells } from '../../core/data/row-set.js';
import type { Moments } from '../../core/data/table-types.js';
import type { MaybeYield } from '../../core/maybe-yield.js';

/** Numbers visited between turns of the event loop. */
const STRIDE = 1 << 18;

/** Of the first `columns` of some rows, by Welford's update, which is exact for a constant column and stable far from zero. */
export async function momentsOf(
  rows: Int32Array,
  columns: number,
  cellsOf: (row: number) => Cells,
  maybeYield: MaybeYield,
): Promise<Moments[]> {
  const means = new Float64Array(columns);
  const squares = new Float64Array(columns);
  const add = (cells: Cells, count: number) => {
    for (let i = 0; i < columns; i++) {
      const gap = cells[i] - means[i];
      means[i] += gap / count;
      squares[i] += gap * (cells[i] - means[i]);
    }
  };
  const stride = Math.ceil(STRIDE / columns);
  for (let r = 0; r < rows.length; r++) {
    add(cellsOf(rows[r]), r + 1);
    if (r % stride === 0) await maybeYield();
  }
  return Array.from(means, (mean, i) => ({ mean, squares: squares[i] }));
}

/** One column over all agents' training rows. */
export interface Pooled {
  mean: number;
  deviation: number;
}

/** Chan's update, in agent order. A constant column keeps exactly zero squares. */
export function pool(parts: (Moments & { rows: number })[]): Pooled {
  let { rows, mean, squares } = parts[0];
  for (const part of parts.slice(1)) {
    const gap = part.mean - mean;
    const share = part.rows / (rows + part.rows);
    squares += part.squares + gap * gap * rows * share;
    mean += gap * share;
    rows += part.rows;
  }
  return { mean, deviation: Math.sqrt(squares / rows) };
}
