import { createHash } from 'node:crypto';
import type { MaybeYield } from '../../core/maybe-yield.js';

const BLOCK = 1 << 10;
/** Numbers visited between turns of the event loop. */
const STRIDE = 1 << 18;

/** Rows of one width, kept in small blocks so that growing never copies them. */
export class RowBuffer {
  count = 0;
  private readonly blocks: Float64Array[] = [];
  private readonly perBlock: number;

  constructor(readonly width: number) {
    this.perBlock = Math.ceil(BLOCK / width);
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

  /** Visits the rows from `first` up to `end`. */
  each(visit: (block: Float64Array, at: number, row: number) => void, first = 0, end = this.count) {
    const { perBlock, width, blocks } = this;
    for (let row = first; row < end; row++) {
      visit(blocks[Math.floor(row / perBlock)], (row % perBlock) * width, row);
    }
  }

  /** Of the numbers alone, however the file spelt them. */
  digest(): string {
    const hash = createHash('sha256');
    for (const block of this.blocks) hash.update(block);
    return hash.digest('hex');
  }

  async eachYielding(
    visit: Parameters<RowBuffer['each']>[0],
    maybeYield: MaybeYield,
  ): Promise<void> {
    const step = Math.ceil(STRIDE / this.width);
    for (let first = 0; first < this.count; first += step) {
      this.each(visit, first, Math.min(first + step, this.count));
      await maybeYield();
    }
  }
}
