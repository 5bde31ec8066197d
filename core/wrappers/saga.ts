import type { Feedback } from '../agent/feedback.js';
import type { Objective } from '../objectives/objective.js';
import { copy, copyScaled } from '../vector.js';
import type { Estimator, Need, Sleeps } from './types.js';

export const needs: Need[] = ['table', 'not online'];

/** For a drawn row j: ∇f_j(w) − φ_j + (1/n) Σ φ, where φ_j is the last gradient of that row. */
export function saga(
  objective: Objective,
  feedback: Feedback,
  trials: number,
  sleeps: Sleeps,
): Estimator {
  const { rowLoss, dimension, data } = objective;
  const { width } = data;
  const [n, size, span] = [data.count!, feedback.size, rowLoss.slopes];
  const table = new Float64Array(trials * n * span);
  const sums = new Float64Array(trials * dimension);
  const [fresh, change] = [new Float64Array(size * span), new Float64Array(span)];

  return {
    state: [table, sums],
    gradient(out, w) {
      const { rows, places } = feedback.read();
      feedback.count();
      for (let trial = 0, at = 0; trial < trials; trial++, at += dimension) {
        copyScaled(out, at, 1 / n, sums, at, dimension);
        if (sleeps(trial)) continue;
        const rowAt = (i: number) => feedback.rowsAt(trial) + i * width;
        const tableAt = (i: number) => (trial * n + places[trial * size + i]) * span;
        const addChange = (to: Float64Array, scale: number, i: number) => {
          for (let s = 0, old = tableAt(i); s < span; s++)
            change[s] = fresh[i * span + s] - table[old + s];
          rowLoss.addSlopes(to, at, scale, change, rows, rowAt(i));
        };
        for (let i = 0; i < size; i++) {
          rowLoss.takeSlopes(fresh, i * span, w, at, rows, rowAt(i));
          addChange(out, 1 / size, i);
        }
        // Only now, since a batch can have a row twice.
        for (let i = 0; i < size; i++) {
          addChange(sums, 1, i);
          copy(table, tableAt(i), fresh, i * span, span);
        }
      }
      objective.completeGradient(out, w);
    },
  };
}
