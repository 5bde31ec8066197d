import { countOf, placesUpTo, readerOf, type RowSet } from '../data/row-set.js';
import { addTwiceScaled, dot } from '../vector.js';
import type { StoredLoss } from './exact.js';
import type { Layer } from './layers.js';
import { isVerySparse, Network } from './network.js';
import { CALL, type RowLoss } from './row-loss.js';

/** A multiplication in the kernels takes about this share of the time of one in JavaScript. */
export const KERNEL_PRICE = 1 / 6;

/** The loss of `softmax` or `mlp`. A row's target is its class's place among the classes. */
export class ClassifierLoss implements RowLoss {
  readonly network: Network;
  readonly slopes: number;
  /** Of `softmax`, which has no other. */
  private readonly only?: Layer;
  private readonly width: number;

  constructor(private readonly layers: Layer[]) {
    this.network = new Network(layers);
    this.only = layers.length === 1 ? layers[0] : undefined;
    this.slopes = this.only?.units ?? this.network.dimension;
    this.width = layers[0].span + 1;
  }

  sum(w: Float64Array, wAt: number, rows: Float64Array, at: number, count: number): number {
    return this.network.pass(w, wAt, rows.subarray(at), placesUpTo(count)).loss;
  }

  gradient(
    out: Float64Array,
    w: Float64Array,
    wAt: number,
    rows: Float64Array,
    at: number,
    count: number,
  ) {
    this.network.pass(w, wAt, rows.subarray(at), placesUpTo(count), out);
  }

  private probabilities(w: Float64Array, wAt: number, rows: Float64Array, at: number) {
    const { units, span } = this.only!;
    const scores = new Float64Array(units).map((_, c) => dot(rows, at, w, wAt + c * span, span));
    const highest = Math.max(...scores);
    const odds = scores.map((score) => Math.exp(score - highest));
    const total = odds.reduce((a, b) => a + b);
    return odds.map((it) => it / total);
  }

  takeSlopes(
    out: Float64Array,
    outAt: number,
    w: Float64Array,
    wAt: number,
    rows: Float64Array,
    at: number,
  ) {
    if (!this.only) return this.gradient(out.subarray(outAt), w.subarray(wAt), 0, rows, at, 1);
    out.set(this.probabilities(w, wAt, rows, at), outAt);
    out[outAt + rows[at + this.only.span]]--;
  }

  addSlopes(
    out: Float64Array,
    outAt: number,
    scale: number,
    slopes: Float64Array,
    rows: Float64Array,
    at: number,
  ) {
    if (!this.only) return addTwiceScaled(out, outAt, 1, scale, slopes, 0, slopes.length);
    const { span } = this.only;
    slopes.forEach((slope, c) =>
      addTwiceScaled(out, outAt + c * span, scale, slope, rows, at, span),
    );
  }

  /** (diag p − p pᵀ) ⊗ h hᵀ. No solver asks for that of `mlp`, which is not convex. */
  addHessian(out: Float64Array, w: Float64Array, rows: Float64Array, at: number) {
    const { units, span } = this.only!;
    const p = this.probabilities(w, 0, rows, at);
    for (let c = 0, to = 0; c < units; c++)
      for (let i = 0; i < span; i++)
        for (let d = 0; d < units; d++, to += span) {
          const scale = p[c] * (Number(c === d) - p[d]) * rows[at + i];
          if (scale !== 0) addTwiceScaled(out, to, 1, scale, rows, at, span);
        }
  }

  work(rows: RowSet) {
    const { dimension } = this.network;
    const [{ units, span }] = this.layers;
    const count = countOf(rows, this.width);
    const first = isVerySparse(rows)
      ? 6 * rows.values.length * units
      : count * span * (2 + 4 * units * KERNEL_PRICE);
    const rest = 4 * (dimension - units * span) * KERNEL_PRICE + CALL * this.layers.at(-1)!.units;
    return { gradient: first + count * rest, hessian: count * dimension * dimension };
  }

  /** The same loss on rows where they are kept. */
  on(rows: RowSet): StoredLoss {
    const read = readerOf(rows, this.width);
    return {
      work: this.work(rows),
      mean: (w, at, places, out) =>
        this.network.pass(w, at, rows, places, out).loss / places.length,
      addGradient: (w, at, step, places) => void this.network.pass(w, at, rows, places, w, step),
      mostAtOnce: isVerySparse(rows) ? 0 : this.network.block,
      addHessians: (out, w, places) =>
        places.forEach((row) => this.addHessian(out, w, read(row), 0)),
    };
  }
}
