/** Matrix products, mixing and sampling in WebAssembly. `assembly/` has their source, and says why their bits never vary. */
import type { GaussianLaw } from '../data/linear-model.js';
import { exp, log } from '../math.js';
import { edge, height, type Random } from '../random.js';
import { binary } from './generated/binary.js';

interface Kernels {
  memory: WebAssembly.Memory;
  heapBase(): number;
  addProduct(...addressesAndSizes: number[]): void;
  transpose(to: number, from: number, rows: number, columns: number): void;
  standardize(x: number, shifts: number, scales: number, length: number): void;
  mix(...addressesAndSizes: number[]): void;
  drawRows(...addressesAndSizes: number[]): void;
  predict(...addressesAndSizes: number[]): void;
  sumRows(...addressesAndSizes: number[]): void;
  addScaled(a: number, scale: number, b: number, length: number): void;
  absoluteSum(v: number, length: number): number;
  edges: WebAssembly.Global;
  heights: WebAssembly.Global;
}

type BatchSizes = readonly [points: number, batch: number, dimension: number];

const PAGE = 65_536;
const WORD = 0x1_0000_0000;
let compiled: WebAssembly.Module | undefined;

/** What dense matrices need of a workspace. */
export interface MatrixSpace extends Pick<
  Workspace,
  'numbers' | 'addProduct' | 'addTransposedProduct' | 'transpose' | 'standardize'
> {
  reserve(count: number): this;
}

/** Memory that the kernels can reach. A matrix is the place in `numbers` where its first row starts. */
export class Workspace {
  /** Whether the process can afford another. Only code outside core/ can know. */
  static hasRoom = () => true;
  /** `reserve` may replace it. */
  numbers = new Float64Array(0);
  private readonly kernels: Kernels;
  private readonly base: number;

  constructor() {
    compiled ??= new WebAssembly.Module(Uint8Array.from(binary));
    if (!Workspace.hasRoom()) throw new RangeError('there is no room for WebAssembly');
    const imports = { sampling: { exp, log } };
    this.kernels = new WebAssembly.Instance(compiled, imports).exports as unknown as Kernels;
    const { memory, edges, heights } = this.kernels;
    new Float64Array(memory.buffer, edges.value).set(edge);
    new Float64Array(memory.buffer, heights.value).set(height);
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

  transpose(to: number, from: number, rows: number, columns: number): void {
    this.kernels.transpose(this.addressOf(to), this.addressOf(from), rows, columns);
  }

  /** The memory from that place on, as 32-bit integers. `reserve` may end it. */
  integersAt(at: number): Uint32Array {
    return new Uint32Array(this.kernels.memory.buffer, this.addressOf(at));
  }

  /** out = A x. A is given by its rows' starts, and its terms' senders and weights. */
  mix(
    out: number,
    x: number,
    matrix: [starts: number, senders: number, weights: number],
    sizes: readonly [agents: number, width: number],
  ): void {
    this.kernels.mix(...[out, x, ...matrix].map((at) => this.addressOf(at)), ...sizes);
  }

  /** Copies a stream for `drawRows`, into the room of two numbers. */
  seed(at: number, { state: [s0, s1, s2, carry] }: Random): void {
    this.integersAt(at).set([s0 * WORD, s1 * WORD, s2 * WORD, carry]);
  }

  /** Rows of `linear-model`. Each agent's law is its model, and then its `noise`. */
  drawRows(
    out: number,
    streams: number,
    laws: number,
    sizes: readonly [agents: number, trials: number, batch: number, dimension: number],
    { regressor, signed }: GaussianLaw,
  ): void {
    const addresses = [out, streams, laws].map((at) => this.addressOf(at));
    this.kernels.drawRows(...addresses, ...sizes, regressor, Number(signed));
  }

  /** hᵀw for each row of each point's batch. */
  predict(out: number, rows: number, w: number, sizes: BatchSizes): void {
    this.kernels.predict(...[out, rows, w].map((at) => this.addressOf(at)), ...sizes);
  }

  /** Σ slope · h over each point's batch. */
  sumRows(out: number, rows: number, slopes: number, sizes: BatchSizes): void {
    this.kernels.sumRows(...[out, rows, slopes].map((at) => this.addressOf(at)), ...sizes);
  }

  /** a += scale · b. */
  addScaled(a: number, scale: number, b: number, length: number): void {
    this.kernels.addScaled(this.addressOf(a), scale, this.addressOf(b), length);
  }

  absoluteSum(v: number, length: number): number {
    return this.kernels.absoluteSum(this.addressOf(v), length);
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
