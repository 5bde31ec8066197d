import type { Moments, Rows, ShardSummary, TablePlan } from '../../core/data/table-types.js';
import type { MaybeYield } from '../../core/maybe-yield.js';
import type { Random } from '../../core/random.js';
import { arranger } from './arrange.js';
import { compareValues } from './categories.js';
import { labelKey } from './names.js';
import type { RowBuffer } from './row-buffer.js';
import type { RowReader } from './row-reader.js';
import type { TableFile } from './table-file.js';

/** One agent's part of a table. */
export interface Share {
  summary: ShardSummary;
  /** Makes new arrays on each call. */
  rows(plan: TablePlan): Rows;
}

/** Marks the share of the rows that is held out, leaving at least one to learn from. */
export function holdOut(count: number, share: number, random: Random): Uint8Array {
  const held = new Uint8Array(count);
  let wanted = Math.min(Math.round(share * count), count - 1);
  for (let row = 0; wanted > 0; row++) {
    if (random.uniform() * (count - row) >= wanted) continue;
    held[row] = 1;
    wanted--;
  }
  return held;
}

/** Welford's update, which is exact for a constant column and stable far from zero. */
async function momentsOf(
  buffer: RowBuffer,
  held: Uint8Array,
  columns: number,
  maybeYield: MaybeYield,
) {
  const means = new Float64Array(columns);
  const squares = new Float64Array(columns);
  let rows = 0;
  await buffer.eachYielding((block, at, row) => {
    if (held[row]) return;
    rows++;
    for (let i = 0; i < columns; i++) {
      const gap = block[at + i] - means[i];
      means[i] += gap / rows;
      squares[i] += gap * (block[at + i] - means[i]);
    }
  }, maybeYield);
  return {
    rows,
    moments: Array.from(means, (mean, i): Moments => ({ mean, squares: squares[i] })),
  };
}

/** In a buffer, a category's values are the numbers that its reader gave them. */
function categoriesOf(
  buffer: RowBuffer,
  held: Uint8Array,
  { codes, selection }: RowReader,
): ShardSummary['categories'] {
  const entries = codes.flatMap((values, i) => {
    if (!values) return [];
    const rows = new Uint32Array(values.size);
    buffer.each((block, at, row) => held[row] || rows[block[at + i]]++);
    const counts = [...values]
      .map(([value, code]): [string, number] => [value, rows[code]])
      .filter(([, count]) => count > 0)
      .sort(([a], [b]) => compareValues(a, b));
    return [[i, { counts, ...selection.categories.get(selection.features[i])! }] as const];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** For a two-class cost the buffer's targets are places in the file's `labels`. */
export async function makeShare(
  buffer: RowBuffer,
  held: Uint8Array,
  { labels, reader }: Pick<TableFile, 'labels' | 'reader'>,
  known: Omit<ShardSummary, 'rows' | 'heldOut' | 'moments' | 'labels'>,
  maybeYield: MaybeYield,
): Promise<Share> {
  const { rows, moments } = await momentsOf(buffer, held, known.columns.length, maybeYield);
  const categories = categoriesOf(buffer, held, reader);
  for (const i in categories) moments[Number(i)] = { mean: 0, squares: 0 };
  const codes = new Set<number>();
  if (labels.length > 0) buffer.each((block, at) => codes.add(block[at + buffer.width - 1]));
  const heldOut = buffer.count - rows;
  const summary = {
    ...known,
    rows,
    heldOut,
    moments,
    categories,
    labels: [...codes].map((i) => labels[i]),
  };
  return {
    summary,
    rows(plan) {
      const positives = plan.labels && (plan.positives ?? [plan.labels.positive]).map(labelKey);
      const signs = positives && labels.map((it) => (positives.includes(labelKey(it)) ? 1 : -1));
      const arrange = arranger(plan, summary.columns, signs, reader.codes);
      const parts = [rows, heldOut].map((count) => new Float64Array(count * plan.width));
      const done = [0, 0];
      buffer.each((block, at, row) => {
        arrange(block, at, parts[held[row]], done[held[row]]++ * plan.width);
      });
      return { training: parts[0], holdout: parts[1] };
    },
  };
}
