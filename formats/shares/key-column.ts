import type { RowReader } from '../tables/row-reader.js';
import type { Cell } from '../tables/table.js';
import type { SplitKeys } from './source.js';

/** The cell of every row that a split depends on: its target, or its value in the split column. */
export class KeyColumn {
  /** Undefined where the split depends on no cell. */
  readonly place?: number;
  /** A target that is a number, or else the place of the cell's text in `texts`. */
  private readonly cells: number[] = [];
  private readonly texts = new Map<string, number>();

  constructor(
    private readonly reader: RowReader,
    private readonly byTarget: boolean,
  ) {
    this.place = byTarget ? reader.selection.target : reader.selection.split;
  }

  private get isNumber(): boolean {
    return this.byTarget && !this.reader.classes;
  }

  /** The row may yet prove unusable, so its cell becomes no label or value here. */
  add(cell: Cell = ''): void {
    const { cells, texts } = this;
    if (this.isNumber) return void cells.push(this.reader.target(cell) ?? NaN);
    const text = String(cell);
    // A copy, as a slice would keep its whole batch of text alive.
    if (!texts.has(text)) texts.set(Buffer.from(text).toString(), texts.size);
    cells.push(texts.get(text)!);
  }

  without(unusable: number[], rows: number): Omit<SplitKeys, 'faults'> {
    const keys = this.place === undefined ? new Array<number>(rows).fill(0) : [...this.cells];
    for (const row of unusable) keys[row] = NaN;
    if (this.place === undefined || this.isNumber) return { keys, values: [] };

    const texts = [...this.texts.keys()];
    const values = new Map<string, number>();
    const keyOf = (text: string) => {
      if (this.byTarget) return this.reader.target(text)!;
      const value = this.reader.name(text)!;
      if (!values.has(value)) values.set(value, values.size);
      return values.get(value)!;
    };
    const known: number[] = [];
    return {
      keys: keys.map((at) => (Number.isNaN(at) ? at : (known[at] ??= keyOf(texts[at])))),
      values: [...values.keys()],
    };
  }
}
