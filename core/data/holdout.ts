/** Held-out rows: who holds which, and how the agents' models do on them. */
import type { Breathe } from '../breathe.js';
import type { FittedModel } from '../result.js';
import { dot } from '../vector.js';
import type { Survey, TablePlan } from './table-types.js';

/**
 * For `split: none`: whose draw picks each agent's held-out rows. Agents with the same rows take the
 * first one's, so that none learns from a row that another holds out. Undefined if all agents' differ.
 */
export function sharedDraws(surveys: Survey[]): number[] | undefined {
  const first = new Map(surveys.map(({ rowsDigest }, k) => [rowsDigest, k] as const).reverse());
  return first.size < surveys.length
    ? surveys.map(({ rowsDigest }) => first.get(rowsDigest)!)
    : undefined;
}

/** Whether an agent's held-out rows count, since rows that several hold count once. */
export const scoresRows = (k: number, draws?: number[]) => (draws?.[k] ?? k) === k;

export const heldOutRows = (surveys: Survey[], draws?: number[]) =>
  surveys.reduce((sum, { heldOut }, k) => sum + (scoresRows(k, draws) ? heldOut : 0), 0);

/** For each of the `models`, one after another: the rows that it gets right, or its squared errors' sum. */
export async function scoreHoldout(
  { dimension, width, labels }: TablePlan,
  holdout: Float64Array,
  models: Float64Array,
  breathe: Breathe,
): Promise<Float64Array> {
  const sums = new Float64Array(models.length / dimension);
  for (let k = 0; k < sums.length; k++) {
    for (let at = 0; at < holdout.length; at += width) {
      const prediction = dot(holdout, at, models, k * dimension, dimension);
      const y = holdout[at + dimension];
      sums[k] += labels ? Number(prediction > 0 === y > 0) : (prediction - y) * (prediction - y);
    }
    const pause = breathe();
    if (pause) await pause;
  }
  return sums;
}

/** `sums` has each model's score over all `rows`. */
export function holdoutSummary(
  { labels }: TablePlan,
  sums: Float64Array,
  rows: number,
): FittedModel['holdout'] {
  const mean = (score: (sum: number) => number) =>
    sums.reduce((total, sum) => total + score(sum), 0) / sums.length;
  return labels
    ? { rows, accuracy: mean((right) => right / rows) }
    : { rows, rmse: mean((squares) => Math.sqrt(squares / rows)) };
}
