import { createHash } from 'node:crypto';
import type { Cells, PackedRows } from '../../core/data/row-set.js';
import type { MaybeYield } from '../../core/maybe-yield.js';
import { placesIn } from '../shares/arrange.js';
import { momentsOf } from '../shares/moments.js';
import type { Arrangement, RowStore, Statistics } from '../shares/source.js';
import type { ArrayHeader } from './header.js';

/** What all the shares of one array have in common. */
export interface ArrayLayout {
  header: ArrayHeader;
  /** The cells in a row, and the places of the features among them. */
  columns: number;
  features: number[];
  images: boolean;
  standardize?: boolean;
}

/** An agent's rows of an array, in the file's own type. */
export class ArrayStore implements RowStore {
  readonly targets: Float64Array;

  constructor(
    readonly count: number,
    readonly cells: Cells,
    private readonly layout: ArrayLayout,
  ) {
    this.targets = new Float64Array(count);
  }

  targetOf(row: number): number {
    return this.targets[row];
  }

  visitCells(row: number, visit: (column: number, value: number) => void): void {
    const { columns, features } = this.layout;
    for (let i = 0; i < features.length; i++) visit(i, this.cells[row * columns + features[i]]);
  }

  digest(): string {
    return createHash('sha256').update(this.cells).update(this.targets).digest('hex');
  }

  private range(rows: Int32Array): [number, number] {
    const { cells } = this;
    const { columns, features } = this.layout;
    let [least, greatest] = [0, 0];
    for (const row of rows) {
      for (let i = 0, at = row * columns; i < features.length; i++) {
        const cell = cells[at + features[i]];
        if (cell < least) least = cell;
        if (cell > greatest) greatest = cell;
      }
      // No other row can widen it.
      if (greatest === 255 && cells instanceof Uint8Array) break;
    }
    return [least, greatest];
  }

  async statistics(rows: Int32Array, maybeYield: MaybeYield): Promise<Statistics> {
    const { header, columns, features, images, standardize = !images } = this.layout;
    const array = {
      shape: header.shape.slice(1),
      type: header.type,
      range: images ? this.range(rows) : undefined,
    };
    if (images && !standardize) return { array, moments: [] };
    const cellsOf = (row: number) => this.cells.subarray(row * columns, (row + 1) * columns);
    const all = await momentsOf(rows, columns, cellsOf, maybeYield);
    return { array, moments: features.map((place) => all[place]) };
  }

  room(): number {
    return this.cells.byteLength / 8 + 2 * this.count;
  }

  /** It copies no cell. */
  arranged(rows: Int32Array, { plan, columns: names, targets }: Arrangement): PackedRows {
    const { columns, features } = this.layout;
    const places = placesIn(plan, names).map((own) => features[own]);
    return {
      kind: 'packed',
      cells: this.cells,
      starts: Uint32Array.from(rows, (row) => row * columns),
      columns: places.every((place, i) => place === i) ? undefined : places,
      shifts: Float64Array.from(plan.features, ({ shift }) => shift),
      scales: Float64Array.from(plan.features, ({ scale }) => scale),
      intercept: plan.intercept,
      targets: Float64Array.from(rows, (row) => targets?.[this.targets[row]] ?? this.targets[row]),
    };
  }
}
