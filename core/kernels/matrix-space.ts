import { PlainSpace } from './plain.js';
import { Workspace, type MatrixSpace } from './workspace.js';

/** A refusal costs several collections of the heap, so it is not asked for twice. */
let refused = false;

/** In WebAssembly, unless a batch system's limit of the address space leaves no room for that. */
export function matrixSpace(): MatrixSpace {
  try {
    if (!refused) return new Workspace();
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    refused = true;
  }
  return new PlainSpace();
}

/** C = A B, where A is m × k and B is k × n. */
export function multiply(
  space: MatrixSpace,
  c: number,
  a: number,
  b: number,
  m: number,
  k: number,
  n: number,
): void {
  space.numbers.fill(0, c, c + m * n);
  space.addProduct(c, a, b, m, k, n);
}
