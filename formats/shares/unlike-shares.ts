/** Notices where rows come in a cycle that keeps step with round-robin, so that the agents' shares differ. */
import type { ShardSummary } from '../../core/data/table-types.js';
import { counted, listed } from '../../core/text.js';
import { quoted } from '../tables/names.js';
import { pool } from './moments.js';

/** A difference counts if knowing a row's agent removes this share of a column's entropy or variance. */
const LEAST_EFFECT = 0.05;
/** How far past chance it must lie, in standard deviations. A table may have many categories, so they need more. */
const FOR_TARGET = 4.2;
const FOR_CATEGORY = 5;

/** The quantile of χ² that lies `deviations` out, by Wilson and Hilferty. */
function chiSquared(freedom: number, deviations: number): number {
  const variance = 2 / (9 * freedom);
  return freedom * (1 - variance + deviations * Math.sqrt(variance)) ** 3;
}

/** The entropy of counts, times their sum. */
function information(counts: Iterable<number>): number {
  const some = [...counts].filter((count) => count > 0);
  const total = some.reduce((sum, count) => sum + count, 0);
  return some.reduce((sum, count) => sum + count * Math.log(total / count), 0);
}

/** The G-test of each agent's rows by value. */
function countsDiffer(shares: [value: string, rows: number][][], deviations: number): boolean {
  const totals = new Map<string, number>();
  for (const [value, rows] of shares.flat())
    if (rows > 0) totals.set(value, (totals.get(value) ?? 0) + rows);
  if (totals.size < 2) return false;
  const pooled = information(totals.values());
  const within = shares.reduce((sum, own) => sum + information(own.map(([, rows]) => rows)), 0);
  const freedom = (totals.size - 1) * (shares.length - 1);
  // Where an agent has only a row or two of a value, G runs up to a fifth above χ².
  const chance = chiSquared(freedom, deviations) + freedom / 5;
  return pooled - within > Math.max(LEAST_EFFECT * pooled, chance / 2);
}

/** An analysis of variance. Each mean is judged by its own share's variance if that is larger, so outliers do not decide. */
function meansDiffer(summaries: ShardSummary[]): boolean {
  const parts = summaries.map(({ rows, targetMoments }) => ({ rows: rows!, ...targetMoments! }));
  const { mean, deviation } = pool(parts);
  if (deviation === 0 || parts.some(({ rows }) => rows < 4)) return false;
  let between = 0;
  let rows = 0;
  for (const part of parts) {
    const variance = Math.max(deviation ** 2, part.squares / part.rows);
    between += (part.rows * (part.mean - mean) ** 2) / variance;
    rows += part.rows;
  }
  return between > Math.max(LEAST_EFFECT * rows, chiSquared(parts.length - 1, FOR_TARGET));
}

/** For the shares that round-robin has dealt from one file. */
export function noteOnCycles(summaries: ShardSummary[]): string[] {
  if (summaries.length < 2) return [];
  const [{ columns, categories = {}, targetMoments }] = summaries;
  const labelCounts = summaries.map(({ labels, labelRows }) =>
    labels.map((label, c): [string, number] => [label, labelRows![c]]),
  );
  const unlike: string[] = [];
  if (countsDiffer(labelCounts, FOR_TARGET)) unlike.push('labels');
  if (targetMoments && meansDiffer(summaries)) unlike.push('targets');
  for (const place of Object.keys(categories).map(Number)) {
    const counts = summaries.map((summary) => summary.categories?.[place]?.counts ?? []);
    if (countsDiffer(counts, FOR_CATEGORY)) unlike.push(`values of ${quoted(columns[place])}`);
  }
  if (unlike.length === 0) return [];
  return [
    `The rows come in a cycle, so round-robin gives the ${counted(summaries.length, 'agent')} very different ${listed(unlike, 4)}. ` +
      'For like shares, add to data: split: shuffled',
  ];
}
