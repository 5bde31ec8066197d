import { EigenvalueDecomposition, Matrix } from 'ml-matrix';
import { denseWeights } from '../graph/directed.js';
import type { WeightedGraph } from '../graph/types.js';
import type { MaybeYield } from '../maybe-yield.js';
import { inner, moved } from '../solvers/line-search.js';
import { addScaled } from '../vector.js';
import { PairBasis } from './pair-basis.js';
import { sizeOf, valueAt } from './polynomial.js';
import { problemOf, type Constants } from './problem.js';
import { formOf, startsApart, type TheoryInput } from './scope.js';

/** The values of Ā, B² and C on one eigenvector of A. */
export interface Mode {
  combine: number;
  dual: number;
  penalty: number;
}

/** All of the recursion but the step, in A's eigenvectors. Mode 0 is the centroid. */
export interface ModalModel extends Constants {
  modes: Mode[];
  basis: PairBasis;
  /**
   * The mean iterate is a sum of multiples of these drives: w₀ − w° for mode 0, W° in every other mode
   * and, if the agents start apart, as many again for their starts.
   */
  drives: number;
  /** The inner products of the drives, by pair. */
  gram: Float64Array;
  /** Σ_k ‖w_k° − w°‖². */
  spread: number;
}

const decomposed = new WeakMap<WeightedGraph, { values: number[]; basis: PairBasis }>();

/** From the largest eigenvalue down. All the runs on a graph share one decomposition. */
function decompose(graph: WeightedGraph) {
  if (!decomposed.has(graph)) {
    const { length } = graph.agents;
    // On a directed graph only a baseline comes here, and it needs no more than the centroid's mode.
    const matrix = graph.arcs ? Matrix.ones(length, length).div(length) : denseWeights(graph);
    const found = new EigenvalueDecomposition(matrix, { assumeSymmetric: true });
    const vectors = found.eigenvectorMatrix.transpose().to2DArray().reverse();
    vectors[0].fill(1 / Math.sqrt(vectors.length));
    const values = found.realEigenvalues.toReversed();
    decomposed.set(graph, { values, basis: new PairBasis(vectors) });
  }
  return decomposed.get(graph)!;
}

function modesOf(input: TheoryInput, eigenvalues: number[]): Mode[] {
  const { combine, dual, penalty } = formOf(input)!;
  const { hub } = input.catalogue.algorithm(input.algorithm.name);
  return eigenvalues.map((eigenvalue, i) => {
    if (i === 0) return { combine: 1, dual: 0, penalty: 0 };
    const x = hub ? 0 : eigenvalue;
    // A root of B² must be exact: the least dual term would remove the bias in the limit.
    const root = Math.abs(valueAt(dual, x)) <= 1e-14 * sizeOf(dual);
    return {
      combine: valueAt(combine, x),
      dual: root ? 0 : valueAt(dual, x),
      penalty: valueAt(penalty, x),
    };
  });
}

/** The modes of a run's unified form, and their eigenvectors. */
export function spectrumOf(input: TheoryInput) {
  const { values, basis } = decompose(input.graph);
  return { modes: modesOf(input, values), vectors: basis.vectors };
}

/** For a run that `whyNoPrediction` lets through. */
export async function modelOf(input: TheoryInput, maybeYield: MaybeYield): Promise<ModalModel> {
  const { experiment, graph } = input;
  const { local, startOf, constants } = problemOf(input);
  const agents = graph.agents.length;
  const { values, basis } = decompose(graph);

  // Taken from the first model, so that equal models differ by exactly zero.
  const first = local(0);
  const inModes = async (ofAgent: (k: number) => Float64Array) => {
    const origin = ofAgent(0);
    const modes = values.map(() => new Float64Array(origin.length));
    for (let k = 1; k < agents; k++) {
      const offset = moved(ofAgent(k), -1, origin);
      modes.forEach((mode, i) => addScaled(mode, mode, basis.vectors[i][k], offset));
      await maybeYield();
    }
    return modes;
  };
  const drives = await inModes(local);
  const starts = startsApart(experiment) ? await inModes(startOf) : [];
  const origin = startOf(0);
  drives[0] = drives[0].map(
    (it, j) => Math.sqrt(agents) * (origin[j] - first[j]) - (it - (starts[0]?.[j] ?? 0)),
  );
  // The starts' mean is in the first drive.
  starts[0]?.fill(0);
  // Under a hub, all start at that mean.
  if (!input.catalogue.algorithm(input.algorithm.name).hub) drives.push(...starts);

  const gram = new Float64Array((drives.length * (drives.length + 1)) / 2);
  let spread = 0;
  for (let i = 0, pair = 0; i < drives.length; i++) {
    for (let j = 0; j <= i; j++) gram[pair++] = inner(drives[i], drives[j]);
    if (i > 0 && i < agents) spread += gram[pair - 1];
    await maybeYield();
  }
  return {
    ...constants,
    modes: modesOf(input, values),
    basis,
    drives: drives.length,
    gram,
    spread,
  };
}
