import type { BatchSampler, Estimator } from '../agent/batch-sampler.js';
import { copy, copyScaled } from '../vector.js';
import { builtIn } from './types.js';

/** For a drawn row j: ∇f_j(w) − φ_j + (1/n) Σ φ, where φ_j is the last gradient of that row. */
function estimator(sampler: BatchSampler): Estimator {
  const { objective, size, trials } = sampler;
  const { rowLoss, dimension, data } = objective;
  const n = data.count!;
  const span = rowLoss.slopes;
  const table = new Float64Array(trials * n * span);
  const sums = new Float64Array(trials * dimension);
  const fresh = new Float64Array(size * span);
  const change = new Float64Array(span);

  return {
    state: { table, sums },
    gradient(out, w) {
      const { rows } = sampler;
      for (let trial = 0, at = 0; trial < trials; trial++, at += dimension) {
        copyScaled(out, at, 1 / n, sums, at, dimension);
        if (sampler.sleeps(trial)) continue;
        const rowAt = (i: number) => sampler.rowsAt(trial) + i * data.width;
        const tableAt = (i: number) => (trial * n + sampler.placeOf(trial, i)) * span;
        const addChange = (to: Float64Array, scale: number, i: number) => {
          for (let s = 0, old = tableAt(i); s < span; s++)
            change[s] = fresh[i * span + s] - table[old + s];
          rowLoss.addSlopes(to, at, scale, change, rows, rowAt(i));
        };
        for (let i = 0; i < size; i++) {
          rowLoss.takeSlopes(fresh, i * span, w, at, rows, rowAt(i));
          addChange(out, 1 / size, i);
        }
        // The table changes only now, since a batch can have a row twice.
        for (let i = 0; i < size; i++) {
          addChange(sums, 1, i);
          copy(table, tableAt(i), fresh, i * span, span);
        }
      }
      objective.completeGradient(out, w);
    },
  };
}

export const saga = builtIn<object>({
  name: 'saga',
  description: "Keeps each row's last gradient, to remove the noise.",
  option: { key: 'estimator', schema: ({ z }) => z.enum(['saga']), parameters: () => ({}) },
  needs: ['table', 'row gradients'],
  stacks: true,
  // A full batch has no noise to remove.
  isIdle: ({ experiment }) => experiment.batch === 'full',
  theoryNeeds: 'plain gradients, not an estimator',
  estimator,
});
