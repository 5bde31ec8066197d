/** How a model does on test rows. */
import { countOf, type RowSet } from '../data/row-set.js';
import { hasClasses, type TablePlan } from '../data/table-types.js';
import type { MaybeYield } from '../maybe-yield.js';
import { slicesOf } from './exact.js';
import type { Objective } from './objective.js';

/** Of equal scores, the first wins. */
function bestClass(scores: Float64Array, at: number, classes: number): number {
  let best = 0;
  for (let c = 1; c < classes; c++) if (scores[at + c] > scores[at + best]) best = c;
  return best;
}

/** The rows that a model gets right, or its squared errors. Sums over the holders of the rows add up. */
export async function scoreSum(
  { rowLoss, data: { width }, table }: Objective,
  w: Float64Array,
  rows: RowSet,
  maybeYield: MaybeYield,
): Promise<number> {
  const { outputs } = rowLoss;
  const { classes, labels } = table!;
  const count = countOf(rows, width);
  let sum = 0;
  for (const places of slicesOf(count, rowLoss.on(rows)?.work.gradient ?? count * width)) {
    const predicted = new Float64Array(places.length * outputs);
    rowLoss.predict(predicted, w, rows, places);
    for (let i = 0; i < places.length; i++) {
      const row = places[i];
      const y = rows instanceof Float64Array ? rows[(row + 1) * width - 1] : rows.targets[row];
      if (classes) sum += Number(bestClass(predicted, i * outputs, outputs) === y);
      else if (labels) sum += Number(predicted[i] > 0 === y > 0);
      else sum += (predicted[i] - y) * (predicted[i] - y);
    }
    await maybeYield();
  }
  return sum;
}

/** Accuracy for classes, and RMSE for numbers. */
export const scoreOf = (table: TablePlan, sum: number, rows: number) =>
  hasClasses(table) ? sum / rows : Math.sqrt(sum / rows);
