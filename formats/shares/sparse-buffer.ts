import { createHash } from 'node:crypto';
import type { SparseRows } from '../../core/data/row-set.js';
import type { Moments } from '../../core/data/table-types.js';
import type { MaybeYield } from '../../core/maybe-yield.js';
import { placesIn } from './arrange.js';
import { TABLE_LIMITS } from '../tables/limits.js';
import { momentsOf } from './moments.js';
import type { SparseRow } from '../tables/row-reader.js';
import type { Arrangement, ReadSetting, RowStore } from './source.js';

/** The doubles that an entry takes, with its column. */
export const ENTRY = 1.5;
/** Past this many features, rows are `wide`. */
const WIDE = 10_000;

/** The nonzeros of rows, in memory that follows their number. */
export class SparseBuffer implements RowStore {
  count = 0;
  private size = 0;
  private columns = new Uint32Array(1024);
  private values = new Float64Array(1024);
  private starts: number[] = [];
  private ends: number[] = [];
  private targets: number[] = [];

  constructor(
    private readonly features: number,
    private readonly setting: ReadSetting,
  ) {}

  put({ columns, values, target }: SparseRow): void {
    const end = this.size + columns.length;
    if (end > this.values.length) {
      const before = { columns: this.columns, values: this.values };
      const length = Math.ceil(1.5 * end);
      (this.columns = new Uint32Array(length)).set(before.columns);
      (this.values = new Float64Array(length)).set(before.values);
    }
    this.columns.set(columns, this.size);
    this.values.set(values, this.size);
    this.starts.push(this.size);
    this.ends.push(end);
    this.targets.push(target);
    this.size = end;
    this.count++;
  }

  /** Some of its rows, whose entries are not copied. */
  select(places: Int32Array): SparseBuffer {
    const some = new SparseBuffer(this.features, this.setting);
    const pick = (all: number[]) => Array.from(places, (place) => all[place]);
    some.columns = this.columns;
    some.values = this.values;
    some.starts = pick(this.starts);
    some.ends = pick(this.ends);
    some.targets = pick(this.targets);
    some.count = places.length;
    some.size = this.nonzerosOf(places);
    return some;
  }

  targetOf(row: number): number {
    return this.targets[row];
  }

  visitCells(row: number, visit: (column: number, value: number) => void): void {
    for (let j = this.starts[row]; j < this.ends[row]; j++) visit(this.columns[j], this.values[j]);
  }

  digest(): string {
    const hash = createHash('sha256').update(this.columns).update(this.values);
    return hash.update(Float64Array.from(this.ends.concat(this.targets))).digest('hex');
  }

  private isWide(features: number): boolean {
    const large = features > WIDE || this.count * features > TABLE_LIMITS.numbers;
    return large && !this.setting.data.denseSums;
  }

  private nonzerosOf(rows: Int32Array): number {
    return rows.reduce((sum, row) => sum + this.ends[row] - this.starts[row], 0);
  }

  /** Welford's update over the entries, and then all the zeros at once. */
  private momentsOfEntries(rows: Int32Array): Moments[] {
    const { columns, values, starts, ends } = this;
    const [counts, means, squares] = [0, 1, 2].map(() => new Float64Array(this.features));
    for (const row of rows) {
      for (let j = starts[row]; j < ends[row]; j++) {
        const i = columns[j];
        const gap = values[j] - means[i];
        means[i] += gap / ++counts[i];
        squares[i] += gap * (values[j] - means[i]);
      }
    }
    return Array.from(means, (mean, i) => {
      const share = counts[i] && counts[i] / rows.length;
      const zeros = rows.length - counts[i];
      return { mean: mean * share, squares: squares[i] + mean * mean * share * zeros };
    });
  }

  async statistics(rows: Int32Array, maybeYield: MaybeYield) {
    const { columns, values, starts, ends, features } = this;
    const full = new Float64Array(features);
    const inFull = (row: number) => {
      full.fill(0);
      for (let j = starts[row]; j < ends[row]; j++) full[columns[j]] = values[j];
      return full;
    };
    // Scales have the bits that the same table gives in any other format, unless that takes too long.
    const moments =
      this.setting.data.standardize && !this.isWide(features)
        ? await momentsOf(rows, features, inFull, maybeYield)
        : this.momentsOfEntries(rows);
    return { moments, nonzeros: this.nonzerosOf(rows) };
  }

  room(): number {
    return ENTRY * (this.size + 2 * this.count);
  }

  arranged(rows: Int32Array, { plan, columns: names, targets: byCode }: Arrangement): SparseRows {
    const { features, intercept, dimension } = plan;
    const inPlan = new Uint32Array(names.length);
    placesIn(plan, names).forEach((own, i) => own >= 0 && (inPlan[own] = i));
    const size = this.nonzerosOf(rows) + Number(intercept) * rows.length;
    const [columns, values] = [new Uint32Array(size), new Float64Array(size)];
    const starts = new Uint32Array(rows.length + 1);
    const [raw, counts] = [new Float64Array(dimension), new Uint32Array(dimension)];
    rows.forEach((row, r) => {
      let end = starts[r];
      for (let j = this.starts[row]; j < this.ends[row]; j++)
        raw[(columns[end++] = inPlan[this.columns[j]])] = this.values[j];
      columns.subarray(starts[r], end).sort();
      for (let j = starts[r]; j < end; j++) {
        const { shift, scale } = features[columns[j]];
        values[j] = (raw[columns[j]] - shift) / scale;
        counts[columns[j]]++;
      }
      if (intercept) [columns[end], values[end++]] = [dimension - 1, 1];
      starts[r + 1] = end;
    });
    // A column that is never absent may lie far from 0, and sums would lose digits to its `absent`.
    const absent = new Float64Array(dimension);
    features.forEach(({ shift, scale }, i) => {
      if (counts[i] < rows.length) absent[i] = (0 - shift) / scale;
    });
    const targets = Float64Array.from(
      rows,
      (row) => byCode?.[this.targets[row]] ?? this.targets[row],
    );
    const [centred, wide] = [absent.some((it) => it !== 0), this.isWide(features.length)];
    return { kind: 'sparse', starts, columns, values, absent, centred, wide, targets };
  }
}
