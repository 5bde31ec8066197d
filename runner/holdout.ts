/** Settles how rows are held out where each agent has a whole file, so that none learns from a held-out or validation row. */
import type { Setup } from '../formats/agent-data/queries.js';
import { allRowsOf, type ShardSummary } from '../core/data/table-types.js';
import { setsRowsAside, sharedDraws } from '../core/data/test-rows.js';
import { isFile } from '../core/experiment/types.js';
import type { MaybeYield } from '../core/maybe-yield.js';
import { sha256 } from '../system/digest.js';
import type { Backend } from './backend.js';

export type HoldoutRule = Pick<Setup, 'holdoutDraws' | 'holdoutByKey'>;

/** The keys that one pass compares, which bounds a message and the time between turns of the event loop. */
const KEYS_AT_ONCE = 1_000_000;

/** Whether any two of the lists have a key in common. */
function intersect(lists: Float64Array[]): boolean {
  const seen = new Set<number>();
  for (const keys of lists) {
    if (keys.some((key) => seen.has(key))) return true;
    for (const key of keys) seen.add(key);
  }
  return false;
}

/** `summaries` are those of a `setup` that has no rule yet. */
export async function holdoutRuleOf(
  setup: Setup,
  summaries: ShardSummary[],
  backend: Backend,
  maybeYield: MaybeYield,
): Promise<HoldoutRule> {
  const { data } = setup;
  if (!isFile(data) || !setsRowsAside(data) || data.split !== 'none') return {};
  const holdoutDraws = sharedDraws(summaries.map(({ rowsDigest }) => rowsDigest));
  const distinct = [...summaries.keys()].filter((k) => (holdoutDraws?.[k] ?? k) === k);
  if (distinct.length === 1) return { holdoutDraws };

  const rows = summaries.reduce((sum, it) => sum + allRowsOf(it), 0);
  const parts = Math.ceil(rows / KEYS_AT_ONCE);
  const digests = summaries.map(() => '');
  let overlap = false;
  for (let part = 0; part < parts; part++) {
    const answers = await backend.ask(setup, { kind: 'row-keys', part, parts });
    const keys = answers.map(({ vectors }) => vectors[0]);
    keys.forEach((own, k) => (digests[k] += sha256(own).toString('hex')));
    overlap ||= intersect(distinct.map((k) => keys[k]));
    await maybeYield();
  }
  return overlap ? { holdoutByKey: true, holdoutDraws: sharedDraws(digests) } : { holdoutDraws };
}
