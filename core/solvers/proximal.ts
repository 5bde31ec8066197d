/** The minimizer of a smooth convex cost plus λ ‖w‖₁. */
import type { MaybeYield } from '../maybe-yield.js';
import { softThreshold, type L1 } from '../objectives/l1.js';
import { addTwiceScaled } from '../vector.js';
import { curvatureOf, diagonalOf } from './curvature.js';
import { QuasiNewton } from './lbfgs.js';
import { inner, moved, norm, type SearchPoint, type SmoothFunction } from './line-search.js';
import { OutOfBudget } from './types.js';

const NEWTON_STEPS = 100;
/** Of one step's model: rounds of a few sweeps and one solve, and the multiplications for all of them. */
const MODEL = { rounds: 2000, sweeps: 5, work: 3e9 };
const QUASI_NEWTON = { iterations: 20_000, patience: 200 };
const HALVINGS = 50;

/** The smallest subgradient of the whole cost. It is zero exactly at a minimizer. */
export const residualOf = ({ w, gradient }: Pick<SearchPoint, 'w' | 'gradient'>, { weights }: L1) =>
  gradient.map((g, i) =>
    w[i] === 0 ? softThreshold(g, weights[i]) : g + Math.sign(w[i]) * weights[i],
  );

const partOf = (matrix: Float64Array, n: number, kept: number[]) =>
  new Float64Array(kept.length * kept.length).map(
    (_, at) => matrix[kept[Math.floor(at / kept.length)] * n + kept[at % kept.length]],
  );

/** Of the Hessian on some coordinates. */
function curvatureOn(
  hessian: Float64Array,
  n: number,
  kept: number[],
  damping: number,
  maybeYield: MaybeYield,
) {
  const part = partOf(hessian, n, kept);
  return curvatureOf(part, diagonalOf(part, kept.length), damping, maybeYield);
}

/**
 * Coordinates along which a minimizer could move at no cost, if there are any. Only those whose slope
 * is as large as λ can be nonzero in any minimizer, so it is unique if the Hessian is regular on them.
 */
export async function flatAt(
  { w, gradient, hessian }: SearchPoint,
  { weights }: L1,
  maybeYield: MaybeYield,
) {
  const kept = [...w.keys()].filter(
    (i) => w[i] !== 0 || Math.abs(gradient[i]) >= weights[i] * (1 - 1e-9),
  );
  return (await curvatureOn(hessian!, w.length, kept, 0, maybeYield)).flat?.map((i) => kept[i]);
}

/** The minimizer of the quadratic model at a point, plus λ ‖w‖₁. */
async function minimizeModel(
  point: SearchPoint,
  l1: L1,
  maybeYield: MaybeYield,
): Promise<Float64Array> {
  const { weights } = l1;
  const [w, gradient, hessian] = [point.w.slice(), point.gradient.slice(), point.hessian!];
  const n = w.length;
  const move = (i: number, to: number) => {
    if (to !== w[i]) addTwiceScaled(gradient, 0, 1, to - w[i], hessian, i * n, n);
    w[i] = to;
  };
  for (let round = 0, work = 0; round < MODEL.rounds && work < MODEL.work; round++) {
    // Coordinate descent finds which are nonzero, but crawls where columns are alike.
    for (let sweep = 0; sweep < MODEL.sweeps; sweep++)
      for (let i = 0; i < n; i++) {
        const curvature = hessian[i * n + i];
        if (curvature > 0)
          move(i, softThreshold(w[i] - gradient[i] / curvature, weights[i] / curvature));
      }
    // With their signs fixed, one solve ends the matter, unless a coordinate reaches 0 on the way.
    for (let share = 0; share < 1 && work < MODEL.work;) {
      const free = [...w.keys()].filter((i) => w[i] !== 0 || weights[i] === 0);
      work += (free.length * free.length * free.length) / 3 + MODEL.sweeps * n * free.length;
      // Damping turns a flat direction into a long step, which ends where a coordinate drops out.
      const curvature = await curvatureOn(hessian, n, free, 1e-11, maybeYield);
      if (curvature.flat) break;
      const residual = residualOf({ w, gradient }, l1);
      const step = curvature.newtonStep(Float64Array.from(free, (i) => residual[i]));
      const reaches = free.map((i, j) => (weights[i] * w[i] * step[j] < 0 ? -w[i] / step[j] : 2));
      share = Math.min(1, ...reaches);
      free.forEach((i, j) => move(i, reaches[j] <= share ? 0 : w[i] + share * step[j]));
    }
    await maybeYield();
    if (w.every((x, i) => x !== 0 || Math.abs(gradient[i]) <= weights[i] * (1 + 1e-12))) break;
  }
  return w;
}

/** The first of ever shorter steps that lowers the whole cost. Slopes decide once values have sunk into rounding. */
async function backtrack(
  objective: SmoothFunction,
  l1: L1,
  from: SearchPoint,
  at: (length: number) => Float64Array,
) {
  const before = from.value + l1.value(from.w);
  for (let tries = 0, length = 1; tries < HALVINGS; tries++, length /= 2) {
    const w = at(length);
    const step = moved(w, -1, from.w);
    if (step.every((x) => x === 0)) break;
    const penalty = l1.weights.reduce(
      (sum, it, i) => sum + it * (Math.abs(w[i]) - Math.abs(from.w[i])),
      0,
    );
    const promised = inner(from.gradient, step) + penalty;
    if (!(promised < 0)) continue;
    const point = { w, ...(await objective(w, false)) };
    const change = point.value + l1.value(w) - before;
    const byTrapezoid = (promised + inner(point.gradient, step) + penalty) / 2;
    if ((Math.abs(change) > 1e-11 * Math.abs(before) ? change : byTrapezoid) <= 1e-4 * promised)
      return point;
  }
  return undefined;
}

/** Proximal Newton steps. The point that it gives has its Hessian. */
export async function proximalNewton(
  objective: SmoothFunction,
  start: SearchPoint,
  l1: L1,
  quadratic: boolean,
  maybeYield: MaybeYield,
): Promise<SearchPoint> {
  let point = start;
  for (let i = 0, last = Infinity; i < NEWTON_STEPS; i++) {
    const [from, goal] = [point.w, await minimizeModel(point, l1, maybeYield)];
    const step = moved(goal, -1, from);
    const size = norm(step);
    if (size <= 1e-15 * norm(goal) || (size <= 1e-9 * norm(goal) && size >= last / 2)) break;
    const next = await backtrack(objective, l1, point, (it) =>
      it < 1 ? moved(from, it, step) : goal,
    );
    if (!next) break;
    point = quadratic
      ? { ...next, hessian: start.hessian }
      : { ...next, ...(await objective(next.w, true)) };
    last = size;
  }
  return point;
}

/** Orthant-wise L-BFGS, until the residual is `small` or stops shrinking, or the budget ends. Gives the best point. */
export async function orthantWise(
  objective: SmoothFunction,
  start: SearchPoint,
  l1: L1,
  small: number,
  maybeYield: MaybeYield,
) {
  const { weights } = l1;
  const memory = new QuasiNewton();
  let [point, residual] = [start, residualOf(start, l1)];
  let best = { point, size: norm(residual), at: 0 };
  const { iterations, patience } = QUASI_NEWTON;
  for (let i = 0; i < iterations && best.size > small && i - best.at < patience; i++) {
    const { w } = point;
    const signs = w.map((x, j) => Math.sign(x) || -Math.sign(residual[j]));
    const direction = memory.direction(residual, (j) => signs[j] !== 0 || weights[j] === 0);
    const within = (length: number) =>
      moved(w, length, direction).map((x, j) => (weights[j] > 0 && x * signs[j] <= 0 ? 0 : x));
    const next = await backtrack(objective, l1, point, within).catch((error) => {
      if (error instanceof OutOfBudget) return null;
      throw error;
    });
    if (next === null) return { ...best.point, cutShort: true };
    if (!next && !memory.forget()) break;
    if (!next) continue;
    memory.learn(point, next);
    [point, residual] = [next, residualOf(next, l1)];
    const [now, then] = [point, best.point].map((it) => it.value + l1.value(it.w));
    const size = norm(residual);
    if (size < best.size || now < then - 1e-12 * Math.abs(now)) best = { point, size, at: i };
    await maybeYield();
  }
  return { ...best.point, cutShort: false };
}
