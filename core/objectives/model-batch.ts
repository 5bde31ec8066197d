import { readRow, type RowSet } from '../data/row-set.js';
import type { ModelBatch } from './types.js';

const NO_PLACES = new Int32Array(0);
const NO_NUMBERS = new Float64Array(0);

/** The one batch that a model is given in every call. It copies only what the model reads. */
export class ReusedBatch implements ModelBatch {
  count = 0;
  rows: RowSet = NO_NUMBERS;
  places: Int32Array = NO_PLACES;
  private consecutive = NO_PLACES;
  private single = NO_NUMBERS;
  /** It only grows, and has room for the target after the last row's features. */
  private features = NO_NUMBERS;
  private targets = NO_NUMBERS;
  /** `x` and `y`, once they have been read for these rows. */
  private written?: { x: Float64Array; y: Float64Array };

  constructor(private readonly width: number) {}

  at(rows: RowSet, places: Int32Array): this {
    this.rows = rows;
    this.places = places;
    this.count = places.length;
    this.written = undefined;
    return this;
  }

  /** The `count` rows that start at the number `at`. */
  from(rows: Float64Array, at: number, count: number): this {
    const first = Math.floor(at / this.width);
    if (first * this.width !== at) return this.from(rows.subarray(at), 0, count);
    if (this.consecutive.length !== count) this.consecutive = new Int32Array(count);
    const { consecutive } = this;
    for (let i = 0; i < count; i++) consecutive[i] = first + i;
    return this.at(rows, consecutive);
  }

  /** It is bound, since a plugin may take it out of the batch. */
  readonly row = (i: number): Float64Array => {
    if (this.single === NO_NUMBERS) this.single = new Float64Array(this.width);
    readRow(this.rows, this.width, this.places[i], this.single, 0);
    return this.single;
  };

  get x(): Float64Array {
    return (this.written ??= this.write()).x;
  }

  get y(): Float64Array {
    return (this.written ??= this.write()).y;
  }

  private write() {
    const { rows, places, count, width } = this;
    const n = width - 1;
    if (this.targets.length < count) {
      this.features = new Float64Array(count * n + 1);
      this.targets = new Float64Array(count);
    }
    const { features, targets } = this;
    for (let i = 0; i < count; i++) {
      readRow(rows, width, places[i], features, i * n);
      targets[i] = features[(i + 1) * n];
    }
    return { x: features.subarray(0, count * n), y: targets.subarray(0, count) };
  }
}
