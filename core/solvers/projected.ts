/** The minimizer of a convex cost in a ball or a box, with or without λ ‖w‖₁. */
import type { Projection } from '../agent/domain.js';
import type { MaybeYield } from '../maybe-yield.js';
import type { L1 } from '../objectives/l1.js';
import { dot } from '../vector.js';
import { inner, moved, norm, type SearchPoint, type SmoothFunction } from './line-search.js';

const NEWTON_STEPS = 50;
const ITERATIONS = 200_000;
/** The multiplications that minimizing one quadratic model may take. */
const MODEL_WORK = 3e9;
const PATIENCE = 200;
const TRIES = 60;

type Gradient = (w: Float64Array) => Promise<Float64Array> | Float64Array;

const distance = (a: Float64Array, b: Float64Array) => norm(moved(a, -1, b));

export class ProjectedSolver {
  constructor(
    private readonly objective: SmoothFunction,
    private readonly projection: Projection,
    private readonly l1: L1 | undefined,
    /** Whether it may ask for Hessians. */
    private readonly dense: boolean,
    private readonly maybeYield: MaybeYield,
  ) {}

  private projected(w: Float64Array): Float64Array {
    this.projection.project(w, 0);
    return w;
  }

  /** In a box, or a ball about 0, shrinking and then projecting is the proximal step of both together. */
  private step(w: Float64Array, gradient: Float64Array, curvature: number): Float64Array {
    const next = moved(w, -1 / curvature, gradient);
    this.l1?.prox(next, 1 / curvature);
    return this.projected(next);
  }

  /** A step whose `curvature` is no less than the cost's along it. It is raised from the one given. */
  private async safeStep(gradientAt: Gradient, from: Float64Array, curvature: number) {
    const slope = await gradientAt(from);
    for (let tries = 1; ; tries++) {
      const w = this.step(from, slope, curvature);
      const move = moved(w, -1, from);
      const met = inner(moved(await gradientAt(w), -1, slope), move) / inner(move, move);
      if (met <= curvature || norm(move) === 0 || tries === TRIES) return { w, move, curvature };
      curvature = Math.max(2 * curvature, Number.isFinite(met) ? met : 0);
    }
  }

  /** Beck and Teboulle's accelerated steps, which start again whenever their momentum points uphill. */
  private async accelerated(
    gradientAt: Gradient,
    from: Float64Array,
    curvature: number,
    iterations: number,
  ): Promise<Float64Array> {
    let w = from;
    let ahead = from;
    let best = { w, residual: Infinity, at: 0 };
    for (let i = 0, streak = 0; i < iterations; i++) {
      const next = await this.safeStep(gradientAt, ahead, 0.9 * curvature);
      curvature = next.curvature;
      const residual = curvature * norm(next.move);
      if (residual < best.residual) best = { w: next.w, residual, at: i };
      if (norm(next.move) <= Number.EPSILON * norm(next.w)) return next.w;
      if (i > 2 * best.at + PATIENCE) break;
      const progress = moved(next.w, -1, w);
      streak = inner(next.move, progress) < 0 ? 0 : streak + 1;
      w = next.w;
      ahead = this.projected(moved(w, streak / (streak + 3), progress));
      await this.maybeYield();
    }
    return best.w;
  }

  /** Minimizes one quadratic model after another, which takes few questions of the agents. */
  private async newton(from: Float64Array, curvature: number): Promise<Float64Array> {
    const n = from.length;
    const iterations = Math.min(ITERATIONS, MODEL_WORK / (2 * n * n));
    let w = from;
    for (let i = 0, last = Infinity; i < NEWTON_STEPS; i++) {
      const point = { w, ...(await this.objective(w, true)) };
      const model: Gradient = (at) => {
        const move = moved(at, -1, point.w);
        return point.gradient.map((g, row) => g + dot(point.hessian!, row * n, move, 0, n));
      };
      const goal = await this.accelerated(model, w, curvature, iterations);
      const size = distance(goal, w);
      w = await this.descend(point, goal);
      const settled = size <= 1e-9 * norm(goal) && size >= last / 2;
      if (w === point.w || settled || size <= 1e-14 * norm(goal)) break;
      last = size;
    }
    return w;
  }

  /** The first of ever nearer points on the way to `goal` that is no higher, but for rounding. */
  private async descend(from: SearchPoint, goal: Float64Array): Promise<Float64Array> {
    const whole = (value: number, w: Float64Array) => value + (this.l1?.value(w) ?? 0);
    const before = whole(from.value, from.w);
    const way = moved(goal, -1, from.w);
    for (let length = 1; length > Number.EPSILON; length /= 2) {
      const w = length === 1 ? goal : moved(from.w, length, way);
      const { value } = await this.objective(w, false);
      if (whole(value, w) <= before + 1e-12 * Math.abs(before)) return w;
    }
    return from.w;
  }

  /** A minimizer, with the slope that is left there, or undefined if it found none. `near` is where it starts. */
  async solve(near: Float64Array): Promise<{ w: Float64Array; residual: number } | undefined> {
    const gradientAt: Gradient = async (w) => (await this.objective(w, false)).gradient;
    const from = this.projected(near.slice());
    const centre = this.projected(new Float64Array(near.length));
    const force = Math.max(norm(await gradientAt(from)), norm(await gradientAt(centre)));
    const guess = force / this.projection.radius || 1;
    const { curvature } = await this.safeStep(gradientAt, from, guess);
    const w = this.dense
      ? await this.newton(from, curvature)
      : await this.accelerated(gradientAt, from, curvature, ITERATIONS);
    // At a kink the steps shrink to nothing, so the verdict is by a step of a fixed length.
    const typical = force / (norm(w) || this.projection.radius) || 1;
    const residual = typical * distance(this.step(w, await gradientAt(w), typical), w);
    return residual <= 1e-9 * force ? { w, residual } : undefined;
  }
}
