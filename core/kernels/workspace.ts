/** Matrix products in WebAssembly. `assembly/matrix.ts` has their source, and says why their bits never vary. */
import { binary } from './generated/binary.js';

interface Kernels {
  memory: WebAssembly.Memory;
  heapBase(): number;
  addProduct(...addressesAndSizes: number[]): void;
  transpose(to: number, from: number, rows: number, columns: number): void;
  standardize(x: number, shifts: number, scales: number, length: number): void;
}

const PAGE = 65_536;
let compiled: WebAssembly.Module | undefined;

/** Memory that the kernels can reach. A matrix is the place in `numbers` where its first row starts. */
export class Workspace {
  /** `reserve` may replace it. */
  numbers = new Float64Array(0);
  private readonly kernels: Kernels;
  private readonly base: number;

  constructor() {
    compiled ??= new WebAssembly.Module(Uint8Array.from(binary));
    this.kernels = new WebAssembly.Instance(compiled).exports as unknown as Kernels;
    this.base = Math.ceil(this.kernels.heapBase() / 64) * 64;
  }

  reserve(count: number): this {
    if (count <= this.numbers.length) return this;
    const { memory } = this.kernels;
    memory.grow(Math.max(0, Math.ceil((this.addressOf(count) - memory.buffer.byteLength) / PAGE)));
    this.numbers = new Float64Array(memory.buffer, this.base);
    return this;
  }

  private addressOf(at: number): number {
    return this.base + 8 * at;
  }

  /** C += A B, where A is m × k and B is k × n. Terms where A is 0 are skipped. */
  addProduct(c: number, a: number, b: number, m: number, k: number, n: number): void {
    this.kernels.addProduct(
      this.addressOf(c),
      1,
      this.addressOf(a),
      k,
      1,
      this.addressOf(b),
      m,
      k,
      n,
    );
  }

  /** C += scale · Aᵀ B, where A is k × m. */
  addTransposedProduct(
    c: number,
    a: number,
    b: number,
    m: number,
    k: number,
    n: number,
    scale = 1,
  ): void {
    this.kernels.addProduct(
      this.addressOf(c),
      scale,
      this.addressOf(a),
      1,
      m,
      this.addressOf(b),
      m,
      k,
      n,
    );
  }

  /** C = A B. */
  multiply(c: number, a: number, b: number, m: number, k: number, n: number): void {
    this.numbers.fill(0, c, c + m * n);
    this.addProduct(c, a, b, m, k, n);
  }

  transpose(to: number, from: number, rows: number, columns: number): void {
    this.kernels.transpose(this.addressOf(to), this.addressOf(from), rows, columns);
  }

  /** x ← (x − shifts) / scales. */
  standardize(x: number, shifts: number, scales: number, length: number): void {
    this.kernels.standardize(
      this.addressOf(x),
      this.addressOf(shifts),
      this.addressOf(scales),
      length,
    );
  }
}
