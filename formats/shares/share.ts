import { placesUpTo } from '../../core/data/row-set.js';
import type { Rows, ShardSummary, TablePlan } from '../../core/data/table-types.js';
import { InputError } from '../../core/errors.js';
import type { FileData } from '../../core/data/table-schema.js';
import type { MaybeYield } from '../../core/maybe-yield.js';
import { Random } from '../../core/random.js';
import { targetsOf } from './labels.js';
import { momentsOf } from './moments.js';
import { drawsByKey } from './row-keys.js';
import type { RowStore, Statistics } from './source.js';

/** One agent's part of a table. */
export interface Share {
  summary: ShardSummary;
  /** Arranges them anew on each call. */
  rows(plan: TablePlan): Rows;
  /** Of all its rows, held out or not. */
  keys(): Promise<Float64Array>;
}

/** What a row is marked for. */
const TRAINING = 0;
const HOLDOUT = 1;
const VALIDATION = 2;

/** Gives `mark` to a share of the training rows, leaving at least one to learn from. */
function setAside(marks: Uint8Array, mark: number, share: number, random: Random): void {
  let left = marks.reduce((count, it) => count + Number(it === TRAINING), 0);
  let wanted = Math.min(Math.round(share * left), left - 1);
  for (let row = 0; wanted > 0; row++) {
    if (marks[row] !== TRAINING || random.uniform() * left-- >= wanted) continue;
    marks[row] = mark;
    wanted--;
  }
}

/** The holdout is drawn first, so that `validation` leaves it as it is. `draw` says whose draw it is. */
export function marksByPlace(count: number, data: FileData, seed: number, draw: number) {
  const marks = new Uint8Array(count);
  setAside(marks, HOLDOUT, data.holdout, new Random([seed, 'holdout', draw]));
  if (data.validation)
    setAside(marks, VALIDATION, data.validation, new Random([seed, 'validation', draw]));
  return marks;
}

/** The same where agents' files overlap. A row's own key decides, so the shares hold only on average. */
export function marksByKey(keys: Float64Array, data: FileData, seed: number) {
  const { holdout, validation = 0, path } = data;
  const aside = holdout + validation * (1 - holdout);
  const marks = Uint8Array.from(drawsByKey(keys, seed), (draw) =>
    draw < holdout ? HOLDOUT : draw < aside ? VALIDATION : TRAINING,
  );
  if (marks.length === 0 || marks.includes(TRAINING)) return marks;
  throw new InputError(
    `takes every row of ${path}, since the agents' files overlap and all hold out the same rows. ` +
      'Lower it, or try another data.splitSeed',
    marks.includes(VALIDATION) ? 'data.validation' : 'data.holdout',
  );
}

/** For a cost on classes the store's targets are places in `labels`. */
export async function makeShare(
  store: RowStore,
  marks: Uint8Array,
  labels: string[],
  known: Omit<ShardSummary, keyof Statistics | 'rows' | 'heldOut' | 'labels'>,
  maybeYield: MaybeYield,
): Promise<Omit<Share, 'keys'>> {
  const [training, holdout, validation] = [TRAINING, HOLDOUT, VALIDATION].map((mark) =>
    placesUpTo(store.count).filter((row) => marks[row] === mark),
  );
  const byCode = new Map<number, number>();
  for (let row = 0; labels.length > 0 && row < store.count; row++) {
    const code = store.targetOf(row);
    byCode.set(code, (byCode.get(code) ?? 0) + Number(marks[row] === TRAINING));
  }
  const target = new Float64Array(1);
  const [targetMoments] =
    labels.length === 0 && known.target !== null
      ? await momentsOf(training, 1, (row) => target.fill(store.targetOf(row)), maybeYield)
      : [];
  const summary = {
    ...known,
    ...(await store.statistics(training, maybeYield)),
    ...(targetMoments && { targetMoments }),
    rows: training.length,
    heldOut: holdout.length,
    ...(validation.length > 0 && { validationRows: validation.length }),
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
        validation: store.arranged(validation, arrangement),
      };
    },
  };
}
