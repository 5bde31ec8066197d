import { InputError } from '../errors.js';
import type { Spectrum, WeightedGraph } from '../graph/types.js';
import type { MaybeYield } from '../maybe-yield.js';
import { Random } from '../random.js';
import { inner } from '../solvers/line-search.js';
import { addScaled } from '../vector.js';
import { brokenAtConsensus, sizeOf, SYMBOLS, valueAt } from './polynomial.js';
import { formOf, type TheoryInput } from './scope.js';

const GRID = 4096;
/** Agents and edges visited in the search for a negative eigenvalue. */
const WORK = 50_000_000;

async function apply(
  polynomial: number[],
  graph: WeightedGraph,
  v: Float64Array,
  maybeYield: MaybeYield,
) {
  const { neighbours, weights } = graph;
  let sum = new Float64Array(v.length);
  for (const coefficient of polynomial.toReversed()) {
    const last = sum;
    sum = last.map((own, k) => {
      let mixed = weights.self[k] * own + coefficient * v[k];
      neighbours[k].forEach((l, i) => (mixed += weights.neighbours[k][i] * last[l]));
      return mixed;
    });
    await maybeYield();
  }
  return sum;
}

async function hasNegativeEigenvalue(
  polynomial: number[],
  graph: WeightedGraph,
  maybeYield: MaybeYield,
) {
  const { agents, edges, arcs, lambda2, lambdaMin } = graph as WeightedGraph & Spectrum;
  if (agents.length === 1 || arcs) return false;
  const rounding = 1e-10 * sizeOf(polynomial);
  const negative = (x: number) => valueAt(polynomial, x) < -rounding;
  if (negative(lambdaMin) || negative(lambda2)) return true;
  const between = (_: unknown, i: number) => lambdaMin + ((lambda2 - lambdaMin) * i) / GRID;
  if (!Array.from({ length: GRID }, between).some(negative)) return false;

  // It dips between the extremes, where A may have no eigenvalue. If it has one there, conjugate
  // gradients meet a direction of negative curvature before they can converge.
  const random = new Random([0, 'unified form']);
  const residual = new Float64Array(agents.length).map(() => random.normal());
  const direction = residual.slice();
  const affordable = WORK / (polynomial.length * (agents.length + 2 * edges.length));
  const steps = Math.min(10 * agents.length, affordable);
  for (let step = 0, squares = inner(residual, residual); step < steps && squares > 1e-24; step++) {
    const image = await apply(polynomial, graph, direction, maybeYield);
    addScaled(image, image, rounding, direction);
    const curvature = inner(direction, image);
    if (curvature < 0) return true;
    addScaled(residual, residual, -squares / curvature, image);
    const next = inner(residual, residual);
    addScaled(direction, residual, next / squares, direction);
    squares = next;
  }
  return false;
}

/** Refuses `uda` polynomials that break the conditions of the unified form on this graph. */
export async function checkUnifiedForm(input: TheoryInput, maybeYield: MaybeYield): Promise<void> {
  const { experiment, algorithm, graph } = input;
  if (algorithm.name !== 'uda') return;
  const form = formOf(input)!;
  const path = `algorithms.${experiment.algorithms.findIndex((it) => it.label === algorithm.label)}`;
  const broken = brokenAtConsensus(form);
  if (broken) {
    const detail = `the unified form needs ${broken.condition}, but these coefficients sum to ${broken.found}`;
    throw new InputError(detail, `${path}.${broken.key}`);
  }
  for (const key of ['dual', 'penalty'] as const) {
    if (!(await hasNegativeEigenvalue(form[key], graph, maybeYield))) continue;
    throw new InputError(
      `${SYMBOLS[key]} has a negative eigenvalue on this graph: the polynomial must not be negative ` +
        `at any eigenvalue of A, here from ${graph.lambdaMin!.toFixed(4)} to 1`,
      `${path}.${key}`,
    );
  }
}
