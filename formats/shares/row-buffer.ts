import { createHash } from 'node:crypto';
import type { ShardSummary, TablePlan } from '../../core/data/table-types.js';
import type { MaybeYield } from '../../core/maybe-yield.js';
import { arranger } from './arrange.js';
import { compareValues } from './categories.js';
import { momentsOf } from './moments.js';
import type { RowReader } from '../tables/row-reader.js';
import type { Arrangement, RowStore } from './source.js';

const BLOCK = 1 << 10;

/** Rows of doubles, kept in small blocks so that growing never copies them. */
export class RowBuffer implements RowStore {
  count = 0;
  /** For each feature that is a category: the number that stands for each value. */
  codes: RowReader['codes'];
  private readonly width: number;
  private readonly blocks: Float64Array[] = [];
  private readonly perBlock: number;

  constructor(private readonly reader: RowReader) {
    this.width = reader.width;
    this.codes = reader.codes;
    this.perBlock = Math.ceil(BLOCK / this.width);
  }

  /** Rows may come in any order, as long as no place stays empty. */
  put(row: Float64Array, place = this.count): void {
    const { perBlock, width } = this;
    const block = (this.blocks[Math.floor(place / perBlock)] ??= new Float64Array(
      perBlock * width,
    ));
    block.set(row, (place % perBlock) * width);
    this.count++;
  }

  /** A view, through which the row can be changed. */
  row(row: number): Float64Array {
    const { perBlock, width } = this;
    const at = (row % perBlock) * width;
    return this.blocks[Math.floor(row / perBlock)].subarray(at, at + width);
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

  private categories(rows: Int32Array): ShardSummary['categories'] {
    const { selection } = this.reader;
    const entries = this.codes.flatMap((values, i) => {
      if (!values) return [];
      const byCode = new Uint32Array(values.size);
      for (const row of rows) byCode[this.row(row)[i]]++;
      const counts = [...values]
        .map(([value, code]): [string, number] => [value, byCode[code]])
        .filter(([, count]) => count > 0)
        .sort(([a], [b]) => compareValues(a, b));
      return [[i, { counts, ...selection.categories.get(selection.features[i])! }] as const];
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
