import { placesUpTo, readRow, type RowSet } from '../data/row-set.js';
import { copy } from '../vector.js';
import type { ModelBatch } from './types.js';

const NO_NUMBERS = new Float64Array(0);

/** A batch that a model is given again in every call, with other rows. It copies only what the model reads. */
abstract class ReusedBatch implements ModelBatch {
  count = 0;
  abstract readonly rows: RowSet;
  abstract readonly places: Int32Array;
  /** `x` and `y`, once they have been read for these rows. */
  protected written?: { x: Float64Array; y: Float64Array };
  private readonly single: Float64Array;
  /** It only grows, and has room for the target after the last row's features. */
  private features = NO_NUMBERS;
  private targets = NO_NUMBERS;

  constructor(protected readonly width: number) {
    this.single = new Float64Array(width);
  }

  /** Writes the i-th row in full to `out` at `at`. */
  protected abstract read(i: number, out: Float64Array, at: number): void;

  row(i: number): Float64Array {
    this.read(i, this.single, 0);
    return this.single;
  }

  get x(): Float64Array {
    return (this.written ??= this.write()).x;
  }

  get y(): Float64Array {
    return (this.written ??= this.write()).y;
  }

  private write() {
    const { count } = this;
    const n = this.width - 1;
    if (this.targets.length < count) {
      this.features = new Float64Array(count * n + 1);
      this.targets = new Float64Array(count);
    }
    const { features, targets } = this;
    for (let i = 0; i < count; i++) {
      this.read(i, features, i * n);
      targets[i] = features[(i + 1) * n];
    }
    return { x: features.subarray(0, count * n), y: targets.subarray(0, count) };
  }
}

/** Rows that are picked where an agent keeps them. */
export class PickedBatch extends ReusedBatch {
  rows: RowSet = NO_NUMBERS;
  places: Int32Array = new Int32Array(0);

  of(rows: RowSet, places: Int32Array): this {
    this.rows = rows;
    this.places = places;
    this.count = places.length;
    this.written = undefined;
    return this;
  }

  protected read(i: number, out: Float64Array, at: number): void {
    readRow(this.rows, this.width, this.places[i], out, at);
  }
}

/** Rows of doubles that follow each other. */
export class ConsecutiveBatch extends ReusedBatch {
  private numbers: Float64Array = NO_NUMBERS;
  private start = 0;

  of(numbers: Float64Array, start: number, count: number): this {
    this.numbers = numbers;
    this.start = start;
    this.count = count;
    this.written = undefined;
    return this;
  }

  get rows(): RowSet {
    return this.numbers.subarray(this.start, this.start + this.count * this.width);
  }

  get places(): Int32Array {
    return placesUpTo(this.count);
  }

  protected read(i: number, out: Float64Array, at: number): void {
    copy(out, at, this.numbers, this.start + i * this.width, this.width);
  }
}
