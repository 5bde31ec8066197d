/** How a model does on test rows. */
import { countOf, isSparse, readerOf, type RowSet } from '../data/row-set.js';
import { hasClasses, type TablePlan } from '../data/table-types.js';
import type { MaybeYield } from '../maybe-yield.js';
import { dot } from '../vector.js';
import { ClassifierLoss } from './classifier-loss.js';
import { slicesOf } from './exact.js';
import type { Objective } from './objective.js';
import { ownDot, sharedDot } from './sparse-loss.js';

/** Calls `visit` with each row's hᵀw and its target. */
function predict(w: Float64Array, rows: RowSet, visit: (prediction: number, y: number) => void) {
  const n = w.length;
  if (isSparse(rows)) {
    const shared = sharedDot(rows, w, 0);
    return rows.targets.forEach((y, row) => visit(shared + ownDot(rows, row, w, 0), y));
  }
  const read = readerOf(rows, n + 1);
  for (let row = 0, count = countOf(rows, n + 1); row < count; row++) {
    const [full, at] = rows instanceof Float64Array ? [rows, row * (n + 1)] : [read(row), 0];
    visit(dot(full, at, w, 0, n), full[at + n]);
  }
}

/** The rows that a model gets right, or its squared errors. Sums over the holders of the rows add up. */
export async function scoreSum(
  { rowLoss, data, table }: Objective,
  w: Float64Array,
  rows: RowSet,
  maybeYield: MaybeYield,
): Promise<number> {
  let sum = 0;
  if (rowLoss instanceof ClassifierLoss) {
    for (const places of slicesOf(countOf(rows, data.width), rowLoss.work(rows).gradient)) {
      sum += rowLoss.network.pass(w, 0, rows, places).right;
      await maybeYield();
    }
  } else if (table!.labels) predict(w, rows, (it, y) => (sum += Number(it > 0 === y > 0)));
  else predict(w, rows, (it, y) => (sum += (it - y) * (it - y)));
  return sum;
}

/** Accuracy for classes, and RMSE for numbers. */
export const scoreOf = (table: TablePlan, sum: number, rows: number) =>
  hasClasses(table) ? sum / rows : Math.sqrt(sum / rows);
