/** Who holds the rows that models are scored on: those held out, or those of a test file. */
import type { ShardSummary } from './table-types.js';

/** How a row is known in every file that has it. */
export interface RowKey {
  /** The columns that are no part of it. */
  ignored: string[];
}

/** For each agent, the first that has the same digest. */
function firstAlike(digests: (string | undefined)[]): number[] {
  const first = new Map(digests.map((digest, k) => [digest, k] as const).reverse());
  return digests.map((digest) => first.get(digest)!);
}

/**
 * For `split: none`: whose draw picks each agent's held-out rows. Agents with the same rows take the
 * first one's, so that none learns from a row that another holds out. Undefined if all agents' differ.
 */
export function sharedDraws(digests: (string | undefined)[]): number[] | undefined {
  const draws = firstAlike(digests);
  return draws.some((first, k) => first !== k) ? draws : undefined;
}

export interface TestRows {
  /** The agents whose rows count, since rows that several hold count once. */
  holders: number[];
  count: number;
}

/** Undefined if there are none. */
export function testRowsOf(summaries: ShardSummary[] = [], draws?: number[]): TestRows | undefined {
  const digests = summaries.map(({ test }) => test?.digest);
  const firsts = digests[0] ? firstAlike(digests) : draws;
  const holders = [...summaries.keys()].filter((k) => (firsts?.[k] ?? k) === k);
  const count = holders.reduce(
    (sum, k) => sum + (summaries[k].test?.rows ?? summaries[k].heldOut),
    0,
  );
  return count > 0 ? { holders, count } : undefined;
}
