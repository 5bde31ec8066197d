import { placesUpTo } from '../../core/data/row-set.js';
import type { Rows, ShardSummary, TablePlan } from '../../core/data/table-types.js';
import type { RowKey } from '../../core/data/test-rows.js';
import { InputError } from '../../core/errors.js';
import type { MaybeYield } from '../../core/maybe-yield.js';
import type { Random } from '../../core/random.js';
import { targetsOf } from './labels.js';
import { drawsByKey } from './row-keys.js';
import type { RowStore, Statistics } from './source.js';

/** One agent's part of a table. */
export interface Share {
  summary: ShardSummary;
  /** Arranges them anew on each call. */
  rows(plan: TablePlan): Rows;
  /** Of all its rows, held out or not. */
  keys(key: RowKey): Promise<Float64Array>;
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

/** The same where agents' files overlap. A row's own key decides, so the share holds only on average. */
export function holdOutByKey(keys: Float64Array, share: number, seed: number, shown: string) {
  const held = Uint8Array.from(drawsByKey(keys, seed), (draw) => Number(draw < share));
  if (held.length === 0 || held.includes(0)) return held;
  throw new InputError(
    `takes every row of ${shown}, since the agents' files overlap and all hold out the same rows. ` +
      'Lower it, or try another seed',
    'data.holdout',
  );
}

/** For a cost on classes the store's targets are places in `labels`. */
export async function makeShare(
  store: RowStore,
  held: Uint8Array,
  labels: string[],
  known: Omit<ShardSummary, keyof Statistics | 'rows' | 'heldOut' | 'labels'>,
  maybeYield: MaybeYield,
): Promise<Omit<Share, 'keys'>> {
  const [training, holdout] = [0, 1].map((mark) =>
    placesUpTo(store.count).filter((row) => held[row] === mark),
  );
  const byCode = new Map<number, number>();
  for (let row = 0; labels.length > 0 && row < store.count; row++) {
    const code = store.targetOf(row);
    byCode.set(code, (byCode.get(code) ?? 0) + 1 - held[row]);
  }
  const summary = {
    ...known,
    ...(await store.statistics(training, maybeYield)),
    rows: training.length,
    heldOut: holdout.length,
    labels: [...byCode.keys()].map((code) => labels[code]),
    labelRows: [...byCode.values()],
  };
  return {
    summary,
    rows(plan) {
      const arrangement = { plan, columns: summary.columns, targets: targetsOf(plan, labels) };
      return {
        training: store.arranged(training, arrangement),
        holdout: store.arranged(holdout, arrangement),
      };
    },
  };
}
