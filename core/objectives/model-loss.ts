/** Calls a model, which sees one point and one batch, for the many points and rows that an agent keeps side by side. */
import { countOf, type RowSet } from '../data/row-set.js';
import { InputError } from '../errors.js';
import type { Parameters, Values } from '../parameters.js';
import type { Random } from '../random.js';
import type { Work } from '../solvers/types.js';
import { addScaled, addTwiceScaled, copy } from '../vector.js';
import type { Penalty } from './l1.js';
import { biasesOf, layersOf } from './layers.js';
import { ConsecutiveBatch, PickedBatch } from './model-batch.js';
import { CALL, type RowLoss, type StoredLoss } from './row-loss.js';
import type { DataShape, Model, ModelBatch, ModelState } from './types.js';

/** Up to this size, copying a point takes less time than making a view of it. */
const COPIED = 32;
/** The numbers that `x` may hold. More rows are taken in parts. */
const MOST_WRITTEN = 1 << 22;

/** A general cost has no target. */
export type AnyModel = Omit<Model, 'target'> & Partial<Pick<Model, 'target'>>;

export class ModelLoss implements RowLoss {
  readonly size: number;
  readonly biases: number[];
  readonly outputs: number;
  readonly slopes: number;
  readonly penalty?: Penalty;
  private readonly state: ModelState;
  private readonly consecutive: ConsecutiveBatch;
  private readonly picked: PickedBatch;
  /** Copies of a point and of its gradient, for a model that is small. */
  private readonly small?: { point: Float64Array; gradient: Float64Array };
  private unwanted?: Float64Array;

  constructor(
    private readonly model: AnyModel,
    private readonly values: Values<Parameters>,
    private readonly shape: DataShape,
    private readonly width: number,
  ) {
    this.state = model.init(shape, values);
    this.outputs = model.target === 'classes' ? shape.classes : 1;
    this.size = this.checkedSize();
    this.biases = this.checkedBiases();
    this.slopes = model.slopes ? this.outputs : this.size;
    this.consecutive = new ConsecutiveBatch(width);
    this.picked = new PickedBatch(width);
    if (this.size <= COPIED)
      this.small = { point: new Float64Array(this.size), gradient: new Float64Array(this.size) };
    if (model.prox) this.penalty = this.ownPenalty();
  }

  private refusal(detail: string): InputError {
    return new InputError(`the cost ${this.model.name} ${detail}.`, 'cost.kind');
  }

  private checkedSize(): number {
    const size = this.state?.size;
    if (!Number.isInteger(size) || size < 1)
      throw this.refusal(
        `must return { size } from init, with a whole number above 0, not ${size}`,
      );
    const coefficients = this.outputs * this.shape.features;
    if (this.model.linear && size !== coefficients)
      throw this.refusal(`declares linear: true, so its size must be ${coefficients}, not ${size}`);
    return size;
  }

  private checkedBiases(): number[] {
    const { biases } = this.state;
    if (!biases) return this.model.linear ? biasesOf(layersOf(this.shape, [this.outputs])) : [];
    const isPlace = (i: number) => Number.isInteger(i) && i >= 0 && i < this.size;
    if (!Array.isArray(biases) || !biases.every(isPlace))
      throw this.refusal(`must give its biases as a list of places from 0 to ${this.size - 1}`);
    return [...new Set(biases)].sort((a, b) => a - b);
  }

  private ownPenalty(): Penalty {
    const { model, state, values, size } = this;
    return {
      value: (w) => model.penalty!(w, state, values),
      prox: (v, stepSize) => {
        for (let at = 0; at < v.length; at += size)
          model.prox!(this.view(v, at), stepSize, state, values);
      },
    };
  }

  private view(all: Float64Array, at: number): Float64Array {
    return all.length === this.size ? all : all.subarray(at, at + this.size);
  }

  private pointAt(w: Float64Array, at: number): Float64Array {
    if (!this.small) return this.view(w, at);
    copy(this.small.point, 0, w, at, this.size);
    return this.small.point;
  }

  /** Gives room for the model to write the gradient that belongs at `at`. `deliver` then puts it there. */
  private zerosFor(out: Float64Array, at: number): Float64Array {
    if (!this.small) return this.view(out, at).fill(0);
    const { gradient } = this.small;
    for (let i = 0; i < gradient.length; i++) gradient[i] = 0;
    return gradient;
  }

  private deliver(out: Float64Array, at: number): void {
    if (this.small) copy(out, at, this.small.gradient, 0, this.size);
  }

  private checkedLoss(loss: number): number {
    if (typeof loss === 'number') return loss;
    throw this.refusal(`must return its loss as a number, not ${typeof loss}`);
  }

  /** With `out`, it also writes the gradient there at `at`. */
  private lossOn(batch: ModelBatch, w: Float64Array, at: number, out?: Float64Array): number {
    const { model, state, values } = this;
    const point = this.pointAt(w, at);
    if (!out && model.loss) return this.checkedLoss(model.loss(point, batch, state, values));
    const gradient = out
      ? this.zerosFor(out, at)
      : (this.unwanted ??= new Float64Array(this.size)).fill(0);
    const loss = model.lossAndGradient(point, batch, gradient, state, values);
    if (out) this.deliver(out, at);
    return this.checkedLoss(loss);
  }

  private gradientOn(
    batch: ModelBatch,
    w: Float64Array,
    wAt: number,
    out: Float64Array,
    outAt: number,
  ): void {
    const { model, state, values } = this;
    const point = this.pointAt(w, wAt);
    const gradient = this.zerosFor(out, outAt);
    if (model.gradient) model.gradient(point, batch, gradient, state, values);
    else model.lossAndGradient(point, batch, gradient, state, values);
    this.deliver(out, outAt);
  }

  drawStart(w: Float64Array, wAt: number, random: Random): void {
    this.model.start!(this.view(w, wAt), random, this.state, this.values);
  }

  mean(w: Float64Array, wAt: number, rows: Float64Array, at: number, count: number): number {
    return this.lossOn(this.consecutive.of(rows, at, count), w, wAt);
  }

  gradient(
    out: Float64Array,
    w: Float64Array,
    wAt: number,
    rows: Float64Array,
    at: number,
    count: number,
  ): void {
    this.gradientOn(this.consecutive.of(rows, at, count), w, wAt, out, wAt);
  }

  takeSlopes(
    out: Float64Array,
    outAt: number,
    w: Float64Array,
    wAt: number,
    rows: Float64Array,
    at: number,
  ): void {
    const { model, state, values } = this;
    const batch = this.consecutive.of(rows, at, 1);
    if (!model.slopes) return this.gradientOn(batch, w, wAt, out, outAt);
    const slopes = out.subarray(outAt, outAt + this.slopes);
    model.slopes(this.pointAt(w, wAt), batch.row(0), slopes, state, values);
  }

  addSlopes(
    out: Float64Array,
    outAt: number,
    scale: number,
    slopes: Float64Array,
    rows: Float64Array,
    at: number,
  ): void {
    if (!this.model.slopes) return addTwiceScaled(out, outAt, 1, scale, slopes, 0, this.size);
    const { features } = this.shape;
    for (let c = 0; c < this.outputs; c++)
      addTwiceScaled(out, outAt + c * features, scale, slopes[c], rows, at, features);
  }

  addHessian(out: Float64Array, w: Float64Array, rows: Float64Array, at: number): void {
    this.addHessianOn(this.consecutive.of(rows, at, 1), w, out);
  }

  private addHessianOn(batch: ModelBatch, w: Float64Array, out: Float64Array): void {
    const { model, size: n } = this;
    if (model.addHessian) return model.addHessian(w, batch, out, this.state, this.values);
    const point = w.slice();
    const slope = (this.unwanted ??= new Float64Array(n));
    for (let i = 0; i < n; i++) {
      // A long step makes central differences exact for a quadratic.
      const step = (model.quadratic ? 1 : 1e-5) * Math.max(1, Math.abs(w[i]));
      for (let sign = -1; sign <= 1; sign += 2) {
        point[i] = w[i] + sign * step;
        this.gradientOn(batch, point, 0, slope, 0);
        for (let j = 0; j < n; j++) {
          const half = (sign * batch.count * slope[j]) / (4 * step);
          out[i * n + j] += half;
          out[j * n + i] += half;
        }
      }
      point[i] = w[i];
    }
  }

  predict(out: Float64Array, w: Float64Array, rows: RowSet, places: Int32Array): void {
    this.model.predict!(w, this.picked.of(rows, places), out, this.state, this.values);
  }

  work(rows: RowSet): Work {
    const { model, size, width } = this;
    if (model.inPlace) return model.inPlace.work(rows, this.state, this.values);
    const gradient = countOf(rows, width) * 2 * (4 * (size + width) + CALL);
    return { gradient, hessian: size * gradient };
  }

  private meanInParts(
    rows: RowSet,
    places: Int32Array,
    most: number,
    w: Float64Array,
    out?: Float64Array,
  ): number {
    const part = out && new Float64Array(this.size);
    let mean = 0;
    for (let first = 0; first < places.length; first += most) {
      const batch = this.picked.of(rows, places.subarray(first, first + most));
      const share = batch.count / places.length;
      mean += share * this.lossOn(batch, w, 0, part);
      if (out) addScaled(out, out, share, part!);
    }
    return mean;
  }

  on(rows: RowSet): StoredLoss | undefined {
    const { model, picked, state, values } = this;
    if (!model.target) return undefined;
    const most = model.inPlace ? Infinity : Math.ceil(MOST_WRITTEN / this.width);
    return {
      work: this.work(rows),
      mean: (w, at, places, out) =>
        places.length <= most
          ? this.lossOn(picked.of(rows, places), w, at, out)
          : this.meanInParts(
              rows,
              places,
              most,
              this.view(w, at),
              out && this.view(out, at).fill(0),
            ),
      addGradient:
        model.inPlace?.descend &&
        ((w, at, scale, places) =>
          model.inPlace!.descend!(this.view(w, at), picked.of(rows, places), scale, state, values)),
      addHessians: (out, w, places) => this.addHessianOn(picked.of(rows, places), w, out),
    };
  }
}
