/** The first two moments of mixing weights A that are drawn anew in each iteration. */
import type { Schedule } from '../experiment/types.js';
import type { WeightedGraph } from '../graph/types.js';
import { addScaled, addTwiceScaled } from '../vector.js';

/** Its matrices are K × K, row after row. */
export class RandomMixing {
  readonly agents: number;
  /** No weight is negative, so mixing cannot make the largest error larger. */
  readonly isConvex: boolean;
  /** Agent k takes `weight` of the difference from l, in the share `chance` of iterations. */
  private readonly arcs: { k: number; l: number; weight: number }[];
  private readonly chance: number;
  /** An arc is there when its opposite is. */
  private readonly paired: boolean;
  /** Only one edge is there at a time, where otherwise each is drawn alone. */
  private readonly exclusive: boolean;

  constructor({ agents, neighbours, weights, edges, arcs }: WeightedGraph, schedule?: Schedule) {
    this.agents = agents.length;
    this.exclusive = schedule?.kind === 'gossip';
    this.isConvex = [weights.self, ...weights.neighbours].flat().every((it) => it >= 0);
    this.paired = !arcs && schedule?.kind !== 'drops';
    this.arcs = neighbours.flatMap((all, k) =>
      all.map((l, j) => ({ k, l, weight: this.exclusive ? 0.5 : weights.neighbours[k][j] })),
    );
    if (this.exclusive) this.chance = 1 / edges.length;
    else if (schedule?.kind === 'drops') this.chance = 1 - schedule.rate;
    else this.chance = schedule?.kind === 'random-links' ? schedule.p : 1;
  }

  /** Multiplications in one call of each method. */
  get work(): number {
    return this.agents * (3 * this.arcs.length + 12 * this.agents);
  }

  /** (Ā − I) Y, from differences, so that it is 0 where the agents agree. */
  private change(y: Float64Array): Float64Array {
    const { agents: n, chance } = this;
    const out = new Float64Array(n * n);
    for (const { k, l, weight } of this.arcs) {
      const share = chance * weight;
      for (let i = 0; i < n; i++) out[k * n + i] += share * (y[l * n + i] - y[k * n + i]);
    }
    return out;
  }

  /** Ā Y. */
  mean(y: Float64Array): Float64Array {
    const out = this.change(y);
    addScaled(out, out, 1, y);
    return out;
  }

  transposed(y: Float64Array): Float64Array {
    const { agents: n } = this;
    const out = new Float64Array(n * n);
    for (let k = 0; k < n; k++) for (let l = 0; l < n; l++) out[k * n + l] = y[l * n + k];
    return out;
  }

  /** E[A Y Aᵀ], for a symmetric Y. */
  secondMoment(y: Float64Array): Float64Array {
    const { agents: n, chance, paired, exclusive } = this;
    const left = this.change(y);
    const right = this.transposed(left);
    const out = exclusive ? new Float64Array(n * n) : this.change(right);
    for (const part of [left, right, y]) addTwiceScaled(out, 0, 1, 1, part, 0, n * n);
    const variance = exclusive ? chance : chance * (1 - chance);
    for (const { k, l, weight } of this.arcs) {
      const apart = y[k * n + k] - 2 * y[k * n + l] + y[l * n + l];
      const term = variance * weight * weight * apart;
      out[k * n + k] += term;
      if (paired) out[k * n + l] -= term;
    }
    return out;
  }
}
