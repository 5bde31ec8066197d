/** Who holds the rows that models are scored on: those held out, those of a test file, or validation rows. */
import type { ShardSummary } from './table-types.js';

/** Test rows are for the score that is reported, and validation rows for choosing among runs. */
export type Purpose = 'test' | 'validation';

/** Whether the seed picks some of a file's rows, which no agent may then learn from. */
export const setsRowsAside = ({
  holdout,
  validation = 0,
}: {
  holdout: number;
  validation?: number;
}) => holdout > 0 || validation > 0;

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
export function testRowsOf(
  summaries: ShardSummary[] = [],
  draws?: number[],
  purpose: Purpose = 'test',
): TestRows | undefined {
  const digests = purpose === 'test' ? summaries.map(({ test }) => test?.digest) : [];
  const firsts = digests[0] ? firstAlike(digests) : draws;
  const holders = [...summaries.keys()].filter((k) => (firsts?.[k] ?? k) === k);
  const rowsOf = ({ test, heldOut, validationRows = 0 }: ShardSummary) =>
    purpose === 'test' ? (test?.rows ?? heldOut) : validationRows;
  const count = holders.reduce((sum, k) => sum + rowsOf(summaries[k]), 0);
  return count > 0 ? { holders, count } : undefined;
}
