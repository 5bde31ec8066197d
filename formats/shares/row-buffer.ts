import { createHash } from 'node:crypto';
import { placesUpTo } from '../../core/data/row-set.js';
import type { ShardSummary, TablePlan } from '../../core/data/table-types.js';
import type { MaybeYield } from '../../core/maybe-yield.js';
import { arranger } from './arrange.js';
import { compareLabels } from '../tables/names.js';
import { momentsOf } from './moments.js';
import type { RowReader } from '../tables/row-reader.js';
import type { Arrangement, RowStore } from './source.js';

const BLOCK = 1 << 10;

/** Rows of doubles, kept in small blocks so that growing never copies them. */
export class RowBuffer implements RowStore {
  count: number;
  /** For each feature that is a category: the number that stands for each value. */
  codes: RowReader['codes'];
  private readonly width: number;
  private readonly perBlock: number;

  /** With `places`, it has only those of the rows in `blocks`. */
  constructor(
    private readonly reader: RowReader,
    private readonly blocks: Float64Array[] = [],
    private readonly places?: Int32Array,
  ) {
    this.width = reader.width;
    this.codes = reader.codes;
    this.perBlock = Math.ceil(BLOCK / this.width);
    this.count = places?.length ?? 0;
  }

  put(row: Float64Array): void {
    const { blocks, perBlock, width } = this;
    const at = this.count++ % perBlock;
    if (at === 0) blocks.push(new Float64Array(perBlock * width));
    blocks[blocks.length - 1].set(row, at * width);
  }

  /** Some of its rows, which are not copied. */
  select(places: Int32Array): RowBuffer {
    return new RowBuffer(this.reader, this.blocks, places);
  }

  /** A view, through which the row can be changed. */
  row(row: number): Float64Array {
    const { perBlock, width, places } = this;
    const place = places ? places[row] : row;
    const at = (place % perBlock) * width;
    return this.blocks[Math.floor(place / perBlock)].subarray(at, at + width);
  }

  targetOf(row: number): number {
    return this.row(row)[this.width - 1];
  }

  visitCells(row: number, visit: (column: number, value: number) => void): void {
    const cells = this.row(row);
    for (let i = 0; i < this.codes.length; i++) visit(i, cells[i]);
  }

  digest(): string {
    const hash = createHash('sha256');
    for (const block of this.blocks) hash.update(block);
    return hash.digest('hex');
  }

  /** The values of the feature `i`, which is a category, that some of the `rows` have, and how many have each. */
  countsOf(i: number, rows: Int32Array = placesUpTo(this.count)): [string, number][] {
    const values = this.codes[i]!;
    const byCode = new Uint32Array(values.size);
    for (const row of rows) byCode[this.row(row)[i]]++;
    return [...values]
      .map(([value, code]): [string, number] => [value, byCode[code]])
      .filter(([, count]) => count > 0)
      .sort(([a], [b]) => compareLabels(a, b));
  }

  private categories(rows: Int32Array): ShardSummary['categories'] {
    const { selection, reading } = this.reader;
    const entries = this.codes.flatMap((values, i) => {
      const declared = !reading.guesses.categories.has(selection.features[i]);
      return values ? [[i, { counts: this.countsOf(i, rows), declared }] as const] : [];
    });
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  }

  async statistics(rows: Int32Array, maybeYield: MaybeYield) {
    const moments = await momentsOf(rows, this.codes.length, (row) => this.row(row), maybeYield);
    const categories = this.categories(rows);
    for (const i in categories) moments[Number(i)] = { mean: 0, squares: 0 };
    return { moments, categories };
  }

  /** Categories make rows wider than they were read. */
  room({ width }: TablePlan): number {
    return this.count * width;
  }

  arranged(rows: Int32Array, { plan, columns, targets }: Arrangement): Float64Array {
    const arrange = arranger(plan, columns, targets, this.codes);
    const out = new Float64Array(rows.length * plan.width);
    rows.forEach((row, r) => arrange(this.row(row), 0, out, r * plan.width));
    return out;
  }
}
