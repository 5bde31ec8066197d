/** The matrix kernels as plain loops, with the same bits, for a process that has no room for WebAssembly. */
import type { MatrixSpace } from './workspace.js';

/** As in `assembly/matrix.ts`, which sums so many terms at a time. */
const TERMS = 192;

export class PlainSpace implements MatrixSpace {
  numbers = new Float64Array(0);

  reserve(count: number): this {
    if (count <= this.numbers.length) return this;
    const before = this.numbers;
    this.numbers = new Float64Array(count);
    this.numbers.set(before);
    return this;
  }

  addProduct(c: number, a: number, b: number, m: number, k: number, n: number): void {
    const sums = new Float64Array(n);
    for (let i = 0; i < m; i++) this.addRow(c + i * n, a + i * k, 1, b, k, sums, 1);
  }

  addTransposedProduct(
    c: number,
    a: number,
    b: number,
    m: number,
    k: number,
    n: number,
    scale = 1,
  ) {
    const sums = new Float64Array(n);
    for (let i = 0; i < m; i++) this.addRow(c + i * n, a + i, m, b, k, sums, scale);
  }

  /** One row of a product. The k terms of that row of A lie `apart`. */
  private addRow(
    c: number,
    a: number,
    apart: number,
    b: number,
    k: number,
    sums: Float64Array,
    scale: number,
  ): void {
    const { numbers } = this;
    const n = sums.length;
    for (let first = 0; first < k; first += TERMS) {
      sums.fill(0);
      for (let l = first; l < Math.min(k, first + TERMS); l++) {
        const value = numbers[a + l * apart];
        if (value === 0) continue;
        for (let j = 0, at = b + l * n; j < n; j++) sums[j] += value * numbers[at++];
      }
      for (let j = 0; j < n; j++) numbers[c + j] += scale * sums[j];
    }
  }

  transpose(to: number, from: number, rows: number, columns: number): void {
    const { numbers } = this;
    for (let i = 0; i < rows; i++)
      for (let j = 0; j < columns; j++) numbers[to + j * rows + i] = numbers[from++];
  }

  standardize(x: number, shifts: number, scales: number, length: number): void {
    const { numbers } = this;
    for (let i = 0; i < length; i++)
      numbers[x + i] = (numbers[x + i] - numbers[shifts + i]) / numbers[scales + i];
  }
}
