import { projectionOn } from '../agent/domain.js';
import type { Domain } from './domain-schema.js';
import type { MaybeYield } from '../maybe-yield.js';
import { L1 } from '../objectives/l1.js';
import { Random } from '../random.js';
import { listed } from '../text.js';
import { addScaled } from '../vector.js';
import { curvatureOf, diagonalOf } from './curvature.js';
import { offsetOf, withGauge, type Gauge } from './gauge.js';
import { lbfgs } from './lbfgs.js';
import {
  inner,
  lineSearch,
  moved,
  norm,
  type SmoothFunction,
  type SearchPoint,
} from './line-search.js';
import { ProjectedSolver } from './projected.js';
import { flatAt, orthantWise, proximalNewton, residualOf } from './proximal.js';
import { NoOptimum, OutOfBudget, type Oracle, type Work } from './types.js';

/** Past either of these no Hessian is asked for. */
export const NEWTON_DIMENSION = 512;
const HESSIAN_ENTRIES = 30_000_000;
const NEWTON_ITERATIONS = 200;

/** Newton's steps on a cost that is not quadratic, as a rule. */
const USUAL_STEPS = 10;
/** What asking an agent takes, in multiplications, however little it has to do. */
const QUESTION = 2e5;

export interface SolverOptions {
  agents: number;
  dimension: number;
  quadratic: boolean;
  l2: number;
  /** The coordinates that `l2` leaves out, unless the loss is known to curve along them. */
  unheld?: number[];
  gauge?: Gauge;
  domain?: Domain;
  /** Its λ, and the coordinates that it leaves out. The oracle gives the cost without it. */
  l1?: { lambda: number; biases: number[] };
  /** Their names, for messages. */
  coordinates?: string[];
  /** Of all agents together, and the multiplications after which the solver gives up. */
  work?: Work;
  budget?: number;
}

/** w°, the minimizer of the mean of the agents' costs. Throws NoOptimum unless it is unique, and found. */
export async function findOptimum(
  oracle: Oracle,
  options: SolverOptions,
  maybeYield: MaybeYield,
): Promise<Float64Array> {
  const { domain, dimension, gauge } = options;
  const objective = (gauge?: Gauge) => {
    const mean = meanCost(oracle, options, maybeYield);
    return gauge ? withGauge(mean, gauge) : mean;
  };
  if (!domain) return unconstrained(objective(gauge), options, maybeYield);

  // A cost that has no minimizer of its own, as on separable classes, may have one in the domain.
  const free = await unconstrained(objective(gauge), options, maybeYield).catch((error) => {
    if (!(error instanceof NoOptimum) || error instanceof OutOfBudget) throw error;
  });
  if (free && !projectionOn(domain, dimension).project(free.slice(), 0)) return free;
  const near = free ?? new Float64Array(dimension);
  const found = await constrained(objective(gauge), near, options, maybeYield);
  if (!gauge || Math.abs(offsetOf(gauge, found)) <= 1e-9 * norm(found)) return found;
  // The boundary moves the intercepts' sum, so it must settle that sum too.
  return constrained(objective(), found, { ...options, unheld: gauge.places }, maybeYield);
}

function takesHessians(options: SolverOptions): boolean {
  const { agents, dimension } = options;
  const steps = options.quadratic ? 1 : USUAL_STEPS;
  return (
    dimension <= NEWTON_DIMENSION &&
    agents * dimension * dimension <= HESSIAN_ENTRIES &&
    steps * priceOf(options, true) <= (options.budget ?? Infinity)
  );
}

/** Strong convexity bounds the distance to w° by the slope that is left. */
const isCertain = ({ l2, unheld = [] }: SolverOptions, residual: number, w: Float64Array) =>
  l2 > 0 && unheld.length === 0 && residual <= 1e-9 * l2 * norm(w);

/** A second start, about as far from `w` as that is from 0, and whether an end is the same point as `w`. */
function secondStart(w: Float64Array) {
  const random = new Random([0, 'optimum']);
  const size = norm(w) || 1;
  return {
    aside: w.map((it) => it + (size / Math.sqrt(w.length)) * random.normal()),
    agrees: (end: Float64Array) => norm(moved(end, -1, w)) <= 1e-7 * size,
  };
}

async function constrained(
  objective: SmoothFunction,
  near: Float64Array,
  options: SolverOptions,
  maybeYield: MaybeYield,
): Promise<Float64Array> {
  const projection = projectionOn(options.domain!, options.dimension);
  const dense = takesHessians(options);
  const solver = new ProjectedSolver(objective, projection, l1In(options), dense, maybeYield);
  const found = await solver.solve(near);
  if (found) {
    if (isCertain(options, found.residual, found.w)) return found.w;
    const { aside, agrees } = secondStart(found.w);
    const again = await solver.solve(aside);
    if (again && agrees(again.w)) return found.w;
  }
  if (options.gauge && options.l2 > 0)
    throw new NoOptimum(
      'the cost has no unique minimizer in the domain: the intercepts, which l2 spares, can shift together; set cost.l2Intercept: true',
      'cost.l2Intercept',
    );
  throw new NoOptimum(
    'no unique minimizer was found in the domain. The columns may be dependent or on very ' +
      `unlike scales, the rows too few, or the classes separable; ${remedy(options.l2)}`,
    'cost.l2',
  );
}

const l1In = ({ l1, dimension }: SolverOptions) => l1 && new L1(l1.lambda, dimension, l1.biases);

async function unconstrained(
  objective: SmoothFunction,
  options: SolverOptions,
  maybeYield: MaybeYield,
): Promise<Float64Array> {
  const { dimension } = options;
  const dense = takesHessians(options);
  const w = new Float64Array(dimension);
  const start = { w, ...(await objective(w, dense)) };
  if (![[start.value], start.gradient, start.hessian ?? []].every((v) => v.every(isFinite))) {
    throw new NoOptimum('the cost is not finite at w = 0, where its solver starts', 'data');
  }
  const l1 = l1In(options);
  if (!dense) return withoutHessian(objective, start, options, maybeYield, l1);
  if (l1) return checkedProximal(objective, start, options, maybeYield, l1);
  const method = options.quadratic ? refinedSolve : dampedNewton;
  return method(objective, start, options, maybeYield);
}

/** Of one evaluation, with the factoring of its Hessian. */
function priceOf({ agents, dimension: n, work }: SolverOptions, withHessian: boolean): number {
  const factoring = agents * n * n + (n * n * n) / 3;
  const asking = Math.min(agents, 8) * QUESTION + agents * 4 * n;
  return work ? asking + work.gradient + (withHessian ? work.hessian + factoring : 0) : 0;
}

export function meanCost(
  oracle: Oracle,
  options: SolverOptions,
  maybeYield: MaybeYield,
): SmoothFunction {
  const { agents, dimension } = options;
  let left = options.budget ?? Infinity;
  return async (w, withHessian) => {
    if ((left -= priceOf(options, withHessian)) < 0) throw new OutOfBudget();
    const gradient = new Float64Array(dimension);
    const hessian = withHessian ? new Float64Array(dimension * dimension) : undefined;
    let value = 0;
    for (const part of await oracle(new Array(agents).fill(w), withHessian)) {
      value += part.value / agents;
      addScaled(gradient, gradient, 1 / agents, part.gradient);
      if (hessian) addScaled(hessian, hessian, 1 / agents, part.hessian!);
      await maybeYield();
    }
    return { value, gradient, hessian };
  };
}

const remedy = (l2: number) => (l2 > 0 ? `raise cost.l2 above ${l2}` : 'set cost.l2, say to 0.001');

function dependent(flat: number[], { coordinates, l2 }: SolverOptions): NoOptimum {
  const names = listed(flat.map((i) => (coordinates ? `"${coordinates[i]}"` : `number ${i + 1}`)));
  const [one, many] = coordinates ? ['column', 'columns'] : ['coordinate', 'coordinates'];
  const cause =
    flat.length === 1
      ? `${one} ${names} has no effect on it`
      : `${many} ${names} are linearly dependent, or there are fewer distinct rows than unknowns`;
  const drop = coordinates ? `leave ${flat.length === 1 ? 'it' : 'one'} out, or ` : '';
  return new NoOptimum(
    `the cost has no unique minimizer: ${cause}; ${drop}${remedy(l2)}`,
    coordinates ? 'data.features' : 'cost.l2',
  );
}

/** One Newton step, then more with the same factor while they still remove rounding. */
async function refinedSolve(
  objective: SmoothFunction,
  start: SearchPoint,
  options: SolverOptions,
  maybeYield: MaybeYield,
) {
  const hessian = start.hessian!;
  const curvature = await curvatureOf(hessian, diagonalOf(hessian, start.w.length), 0, maybeYield);
  if (curvature.flat) throw dependent(curvature.flat, options);
  let { w, gradient } = start;
  for (let last = Infinity, first = 0; ;) {
    const step = curvature.newtonStep(gradient);
    const decrement = -inner(gradient, step);
    if (!(decrement < last / 4)) return w;
    w = moved(w, 1, step);
    first ||= decrement;
    last = decrement;
    if (decrement <= 1e-28 * first) return w;
    ({ gradient } = await objective(w, false));
  }
}

async function dampedNewton(
  objective: SmoothFunction,
  start: SearchPoint,
  options: SolverOptions,
  maybeYield: MaybeYield,
) {
  const n = start.w.length;
  // A direction that is flat in the sum of all Hessians seen comes from the columns themselves.
  const seen = new Float64Array(n * n);
  let point = start;
  for (let iteration = 1, last = Infinity; ; iteration++) {
    const hessian = point.hessian!;
    addScaled(seen, seen, 1, hessian);
    // Separable classes show as curvature that fades against what it was. Under l2 it cannot fade.
    const reference = diagonalOf(options.l2 > 0 ? hessian : seen, n);
    for (const i of options.unheld ?? []) reference[i] = seen[i * (n + 1)];
    const exact = await curvatureOf(hessian, reference, 0, maybeYield);
    let usable = exact;
    for (let damping = 1e-10; usable.flat; damping *= 100) {
      if (damping > 1e10) throw new NoOptimum('the cost is not convex and finite', 'cost.kind');
      usable = await curvatureOf(hessian, reference, damping, maybeYield);
    }
    const step = usable.newtonStep(point.gradient);
    const decrement = -inner(point.gradient, step);
    const scale = Math.abs(point.value) + 1e-6 * Math.abs(start.value);
    const near = decrement <= 1e-10 * scale;
    const done = decrement <= 1e-28 * scale || (near && decrement >= last);
    if (done && !exact.flat) return moved(point.w, 1, step);
    const next = done ? point : await lineSearch(objective, point, step, 0.5);
    if (next === point || iteration === NEWTON_ITERATIONS) {
      if (exact.flat) throw await whyFlat(seen, options, maybeYield);
      if (near) return point.w;
      throw new NoOptimum(`Newton's method found no minimizer; ${remedy(options.l2)}`, 'cost.l2');
    }
    point = { w: next.w, ...(await objective(next.w, true)) };
    last = decrement;
  }
}

async function whyFlat(seen: Float64Array, options: SolverOptions, maybeYield: MaybeYield) {
  const { flat } = await curvatureOf(seen, diagonalOf(seen, options.dimension), 0, maybeYield);
  return flat ? dependent(flat, options) : levelsOff(options);
}

function levelsOff(options: SolverOptions): NoOptimum {
  if (options.l2 > 0 && options.unheld?.length)
    return new NoOptimum(
      'the cost has no unique minimizer: it levels off along the intercept, which l2 spares; set cost.l2Intercept: true',
      'cost.l2Intercept',
    );
  return new NoOptimum(
    'the cost has no unique minimizer: it levels off in some direction, as it does when the ' +
      `classes are separable, wholly or in part; ${remedy(options.l2)}`,
    'cost.l2',
  );
}

/** Throws unless the point meets the optimality conditions, to a billionth of the first gradient. */
function checkOptimal(point: SearchPoint, start: SearchPoint, l1: L1, { l2 }: SolverOptions): void {
  if (norm(residualOf(point, l1)) <= 1e-9 * norm(start.gradient)) return;
  throw new NoOptimum(
    `the proximal solver found no point that meets the optimality conditions; ${remedy(l2)}`,
    'cost.l2',
  );
}

async function checkedProximal(
  objective: SmoothFunction,
  start: SearchPoint,
  options: SolverOptions,
  maybeYield: MaybeYield,
  l1: L1,
) {
  const point = await proximalNewton(objective, start, l1, options.quadratic, maybeYield);
  checkOptimal(point, start, l1, options);
  const flat = await flatAt(point, l1, maybeYield);
  if (flat) throw dependent(flat, options);
  // An intercept runs off where all rows are of one class, and its slope and curvature fade together.
  const n = point.w.length;
  const faded = (i: number) => point.hessian![i * (n + 1)] < 1e-9 * start.hessian![i * (n + 1)];
  if (options.l1!.biases.some(faded)) throw levelsOff(options);
  return point.w;
}

/** Without a Hessian, the evidence for a unique minimizer is that two starts end at one point. */
async function withoutHessian(
  objective: SmoothFunction,
  start: SearchPoint,
  options: SolverOptions,
  maybeYield: MaybeYield,
  l1?: L1,
) {
  const { l2 } = options;
  const descend = (from: SearchPoint, small: number) =>
    l1
      ? orthantWise(objective, from, l1, small, maybeYield)
      : lbfgs(objective, from, small, maybeYield);
  const small = 1e-15 * norm(start.gradient);
  const found = await descend(start, small);
  const { w } = found;
  if (isCertain(options, norm(l1 ? residualOf(found, l1) : found.gradient), w)) return w;
  if (found.cutShort) throw new OutOfBudget();
  if (l1) checkOptimal(found, start, l1, options);
  const { aside, agrees } = secondStart(w);
  const second = { w: aside, ...(await objective(aside, false)) };
  const again = await descend(second, small || 1e-15 * norm(second.gradient));
  if (agrees(again.w)) return w;
  if (again.cutShort) throw new OutOfBudget();
  throw new NoOptimum(
    'no unique minimizer was found: two starts ended apart. The columns may be dependent or on ' +
      `very unlike scales, the rows too few, or the classes separable; ${remedy(l2)}`,
    'cost.l2',
  );
}
