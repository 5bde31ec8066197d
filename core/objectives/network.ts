/** The forward and the backward pass of `softmax` and `mlp`, a block of rows at a time. */
import {
  countOf,
  isPacked,
  isSparse,
  readCells,
  readRow,
  type RowSet,
  type SparseRows,
} from '../data/row-set.js';
import { matrixSpace, multiply } from '../kernels/matrix-space.js';
import type { MatrixSpace } from '../kernels/workspace.js';
import { exp, log1p } from '../math.js';
import type { Work } from '../solvers/types.js';
import { sizeOf, type Layer } from './layers.js';
import { CALL } from './row-loss.js';
import { addOwn, addShared, ownDot, sharedDot } from './sparse-loss.js';

/** A multiplication in the kernels takes about this share of the time of one in JavaScript. */
export const KERNEL_PRICE = 1 / 6;
const BLOCK = { rows: 128, numbers: 1 << 20 };
/** Under this share of nonzeros, the first layer is quicker entry by entry than in the kernels. */
const SPARSE_SHARE = 0.1;

/** A pass never waits, so all the agents of a thread can use one. */
let shared: MatrixSpace | undefined;

/** A layer, with the places of its matrices in the workspace. */
interface Placed extends Layer {
  weights: number;
  transposed: number;
  gradient: number;
  /** A row for each of the block's: what the layer is given, and the loss's slopes in that. */
  inputs: number;
  slopes: number;
  /** What it gives, and then the slopes in that. */
  outputs: number;
}

const isVerySparse = (rows: RowSet): rows is SparseRows =>
  isSparse(rows) && rows.values.length < SPARSE_SHARE * rows.targets.length * rows.absent.length;

export class NeuralNetwork {
  readonly dimension: number;
  private readonly layers: Placed[];
  /** The rows that it takes at once, which follow from the layers alone. */
  private readonly block: number;
  /** Where those of packed rows go. */
  private readonly shifts: number;
  private readonly scales: number;
  private readonly size: number;
  private readonly labels: Int32Array;

  constructor(layers: Layer[]) {
    this.dimension = sizeOf(layers);
    const perRow = layers.reduce((sum, { units, span }) => sum + units + span, 0);
    const block = (this.block = Math.min(BLOCK.rows, Math.ceil(BLOCK.numbers / perRow)));
    let size = 0;
    // Each starts on a line of the cache, and has room for a row's target after it.
    const place = (count: number) => [size, (size += 8 * Math.ceil((count + 1) / 8))][0];
    this.layers = layers.map(({ at, units, span, biased }) => {
      const [weights, transposed, gradient] = [0, 1, 2].map(() => place(units * span));
      const [inputs, slopes, outputs] = [span, span, units].map((width) => place(block * width));
      return { at, units, span, biased, weights, transposed, gradient, inputs, slopes, outputs };
    });
    [this.shifts, this.scales] = [place(layers[0].span), place(layers[0].span)];
    this.size = size;
    this.labels = new Int32Array(block);
  }

  /** Of a pass over all `rows`. */
  work(rows: RowSet): Work {
    const { dimension } = this;
    const [{ units, span }] = this.layers;
    const count = countOf(rows, span + 1);
    const first = isVerySparse(rows)
      ? 6 * rows.values.length * units
      : count * span * (2 + 4 * units * KERNEL_PRICE);
    const rest = 4 * (dimension - units * span) * KERNEL_PRICE + CALL * this.layers.at(-1)!.units;
    return { gradient: first + count * rest, hessian: count * dimension * dimension };
  }

  /**
   * The mean loss on the rows at `places`. With an `out` of zeros, it writes their mean gradient there. With
   * `step` too, it writes the model plus `step` times that, for one block of rows that are not very sparse.
   */
  pass(
    w: Float64Array,
    rows: RowSet,
    places: Int32Array,
    out?: Float64Array,
    step?: number,
  ): number {
    const { space, inKernels, entries } = this.load(w, rows, out);
    const { numbers } = space;
    const result = step === undefined ? 'gradient' : 'weights';
    if (out && result === 'gradient')
      for (const { gradient, units, span } of inKernels)
        numbers.fill(0, gradient, gradient + units * span);
    let loss = 0;
    for (let done = 0; done < places.length; done += this.block) {
      const some = places.subarray(done, done + this.block);
      this.forward(space, rows, some, entries);
      loss = this.addLosses(loss, numbers, some.length, 1 / places.length);
      if (!out) continue;
      this.backward(space, some.length);
      entries?.backward(some);
      for (const { [result]: to, outputs, inputs, units, span } of inKernels)
        space.addTransposedProduct(to, outputs, inputs, units, some.length, span, step);
    }
    entries?.end();
    for (const { at, [result]: from, units, span } of inKernels)
      out?.set(numbers.subarray(from, from + units * span), at);
    return loss / places.length;
  }

  /** Adds `step` times the gradient to `w`. False where that takes two passes. */
  descend(w: Float64Array, rows: RowSet, places: Int32Array, step: number): boolean {
    if (isVerySparse(rows) || places.length > this.block) return false;
    this.pass(w, rows, places, w, step);
    return true;
  }

  /** Writes the last layer's outputs for each of the rows at `places`. */
  predict(w: Float64Array, rows: RowSet, places: Int32Array, out: Float64Array): void {
    const { space, entries } = this.load(w, rows);
    const { outputs, units } = this.layers.at(-1)!;
    for (let done = 0; done < places.length; done += this.block) {
      const some = places.subarray(done, done + this.block);
      this.forward(space, rows, some, entries);
      out.set(space.numbers.subarray(outputs, outputs + some.length * units), done * units);
    }
  }

  /** Puts the weights in the workspace, except those of a first layer that reads sparse rows entry by entry. */
  private load(w: Float64Array, rows: RowSet, out?: Float64Array) {
    const space = (shared ??= matrixSpace()).reserve(this.size);
    const entries = isVerySparse(rows)
      ? new SparseLayer(this.layers[0], rows, w, space.numbers, out)
      : undefined;
    const inKernels = this.layers.slice(entries ? 1 : 0);
    for (const { at, units, span, weights, transposed } of inKernels) {
      space.numbers.set(w.subarray(at, at + units * span), weights);
      space.transpose(transposed, weights, units, span);
    }
    return { space, inKernels, entries };
  }

  /** Takes the rows through the first layer. */
  private readBlock(space: MatrixSpace, rows: RowSet, places: Int32Array): void {
    const { numbers } = space;
    const [{ inputs, outputs, transposed, units, span }] = this.layers;
    const { labels, shifts, scales } = this;
    const packed = isPacked(rows) && rows;
    if (packed) {
      numbers.set(packed.shifts, shifts);
      numbers.set(packed.scales, scales);
    }
    for (let r = 0, at = inputs; r < places.length; r++, at += span) {
      if (packed) {
        readCells(packed, places[r], numbers, at);
        space.standardize(at, shifts, scales, packed.scales.length);
      } else readRow(rows, span + 1, places[r], numbers, at);
      // The next row overwrites a target.
      labels[r] = packed ? packed.targets[places[r]] : numbers[at + span];
    }
    multiply(space, outputs, inputs, transposed, places.length, span, units);
  }

  private forward(
    space: MatrixSpace,
    rows: RowSet,
    places: Int32Array,
    entries?: SparseLayer,
  ): void {
    const { numbers } = space;
    const count = places.length;
    if (entries) entries.forward(places, this.labels);
    else this.readBlock(space, rows, places);
    for (let l = 1; l < this.layers.length; l++) {
      const { inputs, outputs, transposed, units, span } = this.layers[l];
      for (let r = 0, from = this.layers[l - 1].outputs, to = inputs; r < count; r++) {
        for (let i = 1; i < span; i++) {
          // ReLU with no branch, which a processor could not foresee.
          const x = numbers[from++];
          numbers[to++] = (x + Math.abs(x)) / 2;
        }
        numbers[to++] = 1;
      }
      multiply(space, outputs, inputs, transposed, count, span, units);
    }
  }

  /** Adds the rows' losses to `sum`, and turns the last layer's outputs into `share` times the loss's slopes in them. */
  private addLosses(sum: number, numbers: Float64Array, count: number, share: number): number {
    const { outputs, units } = this.layers.at(-1)!;
    for (let r = 0, at = outputs; r < count; r++, at += units) {
      const own = at + this.labels[r];
      let best = at;
      for (let i = at + 1; i < at + units; i++) if (numbers[i] > numbers[best]) best = i;
      const [highest, score] = [numbers[best], numbers[own]];
      let others = 0;
      for (let i = at; i < at + units; i++) {
        numbers[i] = exp(numbers[i] - highest);
        if (i !== best) others += numbers[i];
      }
      sum += highest - score + log1p(others);
      const scale = share / (1 + others);
      for (let i = at; i < at + units; i++) numbers[i] *= scale;
      numbers[own] -= share;
    }
    return sum;
  }

  /** Turns the outputs of the earlier layers into slopes too. */
  private backward(space: MatrixSpace, count: number): void {
    const { numbers } = space;
    for (let l = this.layers.length - 1; l > 0; l--) {
      const { slopes, outputs, weights, units, span } = this.layers[l];
      multiply(space, slopes, outputs, weights, count, units, span);
      for (let r = 0, from = slopes, to = this.layers[l - 1].outputs; r < count; r++, from++)
        for (let i = 1; i < span; i++, to++)
          numbers[to] = numbers[from++] * Number(numbers[to] > 0);
    }
  }
}

/** The first layer of one pass over sparse rows. Each unit is a linear model. */
class SparseLayer {
  private readonly shared: Float64Array;
  private readonly slopes: Float64Array;

  constructor(
    private readonly layer: Placed,
    private readonly rows: SparseRows,
    private readonly w: Float64Array,
    private readonly numbers: Float64Array,
    private readonly out?: Float64Array,
  ) {
    const { units, span } = layer;
    this.slopes = new Float64Array(units);
    this.shared = this.slopes.map((_, u) => sharedDot(rows, w, u * span));
  }

  forward(places: Int32Array, labels: Int32Array): void {
    const { rows, w, numbers, shared } = this;
    const { units, span, outputs } = this.layer;
    places.forEach((row, r) => (labels[r] = rows.targets[row]));
    for (let u = 0; u < units; u++)
      for (let r = 0; r < places.length; r++)
        numbers[outputs + r * units + u] = shared[u] + ownDot(rows, places[r], w, u * span);
  }

  backward(places: Int32Array): void {
    const { rows, out, numbers, slopes } = this;
    const { units, span, outputs } = this.layer;
    for (let u = 0; u < units; u++) {
      for (let r = 0; r < places.length; r++) {
        const slope = numbers[outputs + r * units + u];
        if (slope !== 0) addOwn(out!, u * span, slope, rows, places[r]);
        slopes[u] += slope;
      }
    }
  }

  end(): void {
    const { out, rows, layer } = this;
    if (out) this.slopes.forEach((sum, u) => addShared(out, u * layer.span, sum, rows));
  }
}
