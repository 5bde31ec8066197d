import type { Combination, OpenExchange } from '../delivery/codec.js';
import { addTwiceScaled } from '../vector.js';
import type { Packer } from './packer.js';
import { PublicCopies } from './public-copies.js';

/**
 * Where links change, each arc l → k has a public copy v̂_lk of its own. Over this round's arcs, a push is
 * v + γ (Σ_l a_kl v̂_lk − Σ_l a_lk v̂_kl), which keeps the sum over agents. So is a mix whose weights are
 * balanced, and any other is v + γ Σ_l a_kl (v̂_lk − v).
 */
export class ArcCopies extends PublicCopies {
  override readonly perArc = true;

  constructor(
    packer: Packer,
    degree: number,
    gamma: number,
    private readonly balanced: boolean,
  ) {
    super(packer, degree, gamma);
  }

  override combine(
    out: Float64Array,
    kind: Combination,
    field: number,
    exchange: OpenExchange,
  ): void {
    const { layout, own, arcs } = exchange;
    const start = layout.starts[field];
    const width = layout.widths[field];
    const weightOf = kind === 'mix' ? 'pull' : 'push';
    const keepsSum = kind === 'push' || this.balanced;
    out.fill(0);
    for (let trial = 0, at = 0; at < out.length; trial++, at += width) {
      const add = (weight: number, v: Float64Array) =>
        addTwiceScaled(out, at, 1, weight, v, start + at, width);
      for (const arc of arcs.inbound) {
        if (!exchange.hears(arc.j, trial)) continue;
        add(arc[weightOf], this.copyOf(layout, arc.j));
        if (!keepsSum) add(-arc.pull, own);
      }
      for (const arc of keepsSum ? arcs.outbound : [])
        if (exchange.reaches(arc.j, trial))
          add(-arc[weightOf], this.copyOf(layout, this.degree + arc.j));
    }
    for (let i = 0; i < out.length; i++) out[i] = own[start + i] + this.gamma * out[i];
  }
}
