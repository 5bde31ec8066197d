import { EigenvalueDecomposition, Matrix } from 'ml-matrix';
import type { MaybeYield } from '../maybe-yield.js';
import { lanczos, type Extremes, type Laplacian } from './lanczos.js';
import type { Graph } from './types.js';

/** The dense decomposition cannot pause, so it is kept to sizes that take milliseconds. */
const DENSE_AGENTS = 100;

/** `edgeWeights` is in the order of `graph.edges`. */
export function laplacianOf(graph: Graph, edgeWeights: number[]): Laplacian {
  return {
    size: graph.agents.length,
    low: Int32Array.from(graph.edges.map((edge) => edge[0])),
    high: Int32Array.from(graph.edges.map((edge) => edge[1])),
    weight: Float64Array.from(edgeWeights),
  };
}

export function denseExtremes({ size, low, high, weight }: Laplacian): Extremes {
  const matrix = Matrix.zeros(size, size);
  weight.forEach((a, i) => {
    const [k, l] = [low[i], high[i]];
    matrix.set(k, l, -a).set(l, k, -a);
    matrix.set(k, k, matrix.get(k, k) + a).set(l, l, matrix.get(l, l) + a);
  });
  const values = new EigenvalueDecomposition(matrix, { assumeSymmetric: true }).realEigenvalues;
  // With negative weights the zero of the constant vector need not be the smallest eigenvalue.
  const sizes = values.map(Math.abs);
  const rest = values.toSpliced(sizes.indexOf(Math.min(...sizes)), 1);
  return { least: Math.min(...rest), most: Math.max(...rest), settled: true };
}

/** The extreme eigenvalues of a weighted Laplacian, without the zero of the constant vector. */
export async function extremes(laplacian: Laplacian, maybeYield: MaybeYield): Promise<Extremes> {
  return laplacian.size <= DENSE_AGENTS ? denseExtremes(laplacian) : lanczos(laplacian, maybeYield);
}
