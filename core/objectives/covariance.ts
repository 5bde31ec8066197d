import { readerOf } from '../data/row-set.js';
import { matrixSpace } from '../kernels/matrix-space.js';
import type { MaybeYield } from '../maybe-yield.js';
import type { Objective } from './objective.js';

const BLOCK = 128;

/** Of the gradient of one row that is drawn from an agent's table: M × M, row after row. */
export async function gradientCovariance(
  { rowLoss, data, weight, dimension: n }: Objective,
  w: Float64Array,
  maybeYield: MaybeYield,
): Promise<Float64Array> {
  const [read, count] = [readerOf(data.rows!, data.width), data.count!];
  const block = n * n;
  const space = matrixSpace().reserve(block + BLOCK * n);
  const [gradient, mean] = [new Float64Array(n), new Float64Array(n)];
  for (let first = 0; first < count; first += BLOCK) {
    const size = Math.min(BLOCK, count - first);
    for (let r = 0; r < size; r++) {
      rowLoss.gradient(gradient, w, 0, read(first + r), 0, 1);
      space.numbers.set(gradient, block + r * n);
      for (let i = 0; i < n; i++) mean[i] += gradient[i] / count;
    }
    space.addTransposedProduct(0, block, block, n, size, n);
    await maybeYield();
  }
  return space.numbers
    .slice(0, block)
    .map((sum, at) => weight * weight * (sum / count - mean[Math.floor(at / n)] * mean[at % n]));
}
