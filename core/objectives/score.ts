/** How a model does on test rows. */
import type { LinearCost } from '../plugin.js';
import { dot } from '../vector.js';

export interface Scoring {
  /** Of one model over some rows. Sums over the holders of the rows add up. */
  sum(w: Float64Array, rows: Float64Array): number;
  score(sum: number, rows: number): number;
}

const overRows =
  (term: (prediction: number, y: number) => number): Scoring['sum'] =>
  (w, rows) => {
    const n = w.length;
    let sum = 0;
    for (let at = 0; at < rows.length; at += n + 1)
      sum += term(dot(rows, at, w, 0, n), rows[at + n]);
    return sum;
  };

/** Accuracy for classes, and RMSE for numbers. */
export const SCORINGS: Record<LinearCost['target'], Scoring> = {
  class: {
    sum: overRows((prediction, y) => Number(prediction > 0 === y > 0)),
    score: (right, rows) => right / rows,
  },
  number: {
    sum: overRows((prediction, y) => (prediction - y) * (prediction - y)),
    score: (squares, rows) => Math.sqrt(squares / rows),
  },
};
