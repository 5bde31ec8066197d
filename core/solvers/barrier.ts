import { log } from '../math.js';
import type { MaybeYield } from '../maybe-yield.js';
import { factor, solve } from './cholesky.js';
import type { Constraint } from './constraints.js';
import { diagonalOf } from './curvature.js';
import { inner, moved } from './line-search.js';
import type { Losses } from './losses.js';
import type { Scales } from './optimality.js';

/** A step may use up this much of any slack: more would leave the point creeping along a sphere. */
const SLACK_KEPT = 0.02;

/** Primal–dual Newton steps on Σ F_i − μ Σ log(slack), from a point inside every constraint. */
export class Barrier {
  mu: number;
  readonly multipliers: Float64Array;
  private slacks: Float64Array;
  /** 1 / the slack past which a wall pulls instead of pushing; 0 for a curved constraint. */
  private readonly tethers: Float64Array;
  private readonly normals: Float64Array[];
  private readonly matrix: Float64Array;

  constructor(
    public losses: Losses,
    private readonly scales: Scales,
    private readonly constraints: Constraint[],
    private readonly pinned: number[],
    private readonly maybeYield: MaybeYield,
  ) {
    this.slacks = this.slacksAt(losses.x);
    this.mu = scales.loss / Math.max(1, constraints.length);
    this.multipliers = this.slacks.map((slack) => this.mu / slack);
    // Where the losses are flat, a wall would push the point to the far side of a huge box.
    const reach = scales.loss / scales.force;
    this.tethers = this.slacks.map((slack, c) => (constraints[c].bend ? 0 : 0.1 / (slack + reach)));
    this.normals = constraints.map(({ index }) => new Float64Array(index.length));
    this.matrix = new Float64Array(losses.x.length * losses.x.length);
  }

  /** Factors the Newton matrix here. */
  async linearize(): Promise<void> {
    const { matrix, scales } = this;
    // Stands in for a coordinate with no curvature.
    const typical = (scales.force * scales.force) / scales.loss;
    const n = this.losses.x.length;
    // Losses may be flat along directions that no constraint closes.
    for (let damping = 0; damping < 1e6; damping = 100 * damping || 1e-13) {
      await this.assemble();
      const diagonal = diagonalOf(matrix, n).map((it) => it || typical);
      diagonal.forEach((it, i) => (matrix[i * (n + 1)] = it * (1 + damping)));
      const accept = (pivot: number, i: number) => pivot > 2e-15 * diagonal[i];
      if ((await factor(matrix, n, accept, this.maybeYield)) === n) return;
    }
    throw new Error('the comparator was not found: the losses are not convex and finite');
  }

  /** The step for the present μ, and twice the fall that it promises. */
  newtonStep(): { direction: Float64Array; decrement: number } {
    const downhill = this.losses.gradient.map((it) => -it);
    this.constraints.forEach(({ index }, c) => {
      const push = this.mu * (1 / this.slacks[c] - this.tethers[c]);
      for (let i = 0; i < index.length; i++) downhill[index[i]] -= push * this.normals[c][i];
    });
    for (const at of this.pinned) downhill[at] = 0;
    const direction = solve(this.matrix, downhill);
    return { direction, decrement: inner(downhill, direction) };
  }

  /** Backtracks until the barrier function falls. False if no step makes it. */
  async advance(
    { direction, decrement }: ReturnType<Barrier['newtonStep']>,
    evaluate: (x: Float64Array) => Promise<Losses>,
  ): Promise<boolean> {
    const { mu, multipliers, losses: from, slacks: before, tethers } = this;
    // A small loss far along a flat direction is what large terms leave when they cancel.
    const terms = from.size + this.scales.loss + this.scales.curvature * inner(from.x, from.x);
    const rounding = 1e-14 * terms;
    for (let length = 1; length > 1e-30; length *= length > 0.01 ? 0.6 : 0.1) {
      await this.maybeYield();
      const x = moved(from.x, length, direction);
      const slacks = this.slacksAt(x);
      if (!slacks.every((slack, c) => slack >= SLACK_KEPT * before[c])) continue;
      const losses = await evaluate(x);
      const eased = slacks.reduce(
        (sum, slack, c) => sum + log(slack / before[c]) - tethers[c] * (slack - before[c]),
        0,
      );
      const fall = from.value - losses.value + mu * eased;
      if (!(fall >= 0.01 * length * decrement - rounding)) continue;
      this.constraints.forEach(({ index }, c) => {
        let used = 0;
        for (let i = 0; i < index.length; i++) used += this.normals[c][i] * direction[index[i]];
        const newton = (mu + multipliers[c] * used) / before[c];
        const next = multipliers[c] + length * (newton - multipliers[c]);
        multipliers[c] = Math.max(next, (0.1 * mu) / slacks[c]);
      });
      [this.losses, this.slacks] = [losses, slacks];
      return true;
    }
    return false;
  }

  private slacksAt(x: Float64Array): Float64Array {
    return new Float64Array(this.constraints.map((constraint) => constraint.slack(x)));
  }

  /** The lower triangle of ∇²F + Σ λ ∇²c + Σ (λ / slack) ∇c ∇cᵀ. */
  private async assemble(): Promise<void> {
    const { matrix, constraints, multipliers } = this;
    const { x, hessians } = this.losses;
    const n = x.length;
    const m = n / hessians.length;
    matrix.fill(0);
    for (let row = 0; row < n; row++) {
      const i = row % m;
      const block = hessians[(row - i) / m];
      for (let j = 0; j <= i; j++) matrix[row * n + row - i + j] = block[i * m + j];
    }
    for (let c = 0; c < constraints.length; c++) {
      const { index } = constraints[c];
      const normal = this.normals[c];
      constraints[c].normal(normal, x);
      constraints[c].bend?.(matrix, n, multipliers[c]);
      const stiffness = multipliers[c] / this.slacks[c];
      for (let i = 0; i < index.length; i++) {
        const row = index[i] * n;
        for (let j = 0; j <= i; j++) matrix[row + index[j]] += stiffness * normal[i] * normal[j];
      }
      if (c % 256 === 255) await this.maybeYield();
    }
    for (const at of this.pinned) {
      for (let j = 0; j < n; j++) matrix[at * n + j] = matrix[j * n + at] = 0;
    }
  }
}
