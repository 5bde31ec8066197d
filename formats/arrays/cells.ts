/** An array's bytes as numbers, in the smallest type of JavaScript's that holds them. */
import type { Cells } from '../../core/data/row-set.js';
import { beforeRounding } from '../tables/numbers.js';
import type { ArrayHeader } from './header.js';

const KEPT_AS = {
  ...{ b1: Uint8Array, u1: Uint8Array, i1: Int8Array, u2: Uint16Array, i2: Int16Array },
  ...{ u4: Uint32Array, i4: Int32Array, u8: Float64Array, i8: Float64Array },
  ...{ f2: Float32Array, f4: Float32Array, f8: Float64Array },
};

export const holdsText = ({ type }: ArrayHeader) => !(type in KEPT_AS);

export const keptAs = ({ type }: ArrayHeader) =>
  KEPT_AS[type as keyof typeof KEPT_AS] as {
    BYTES_PER_ELEMENT: number;
    new (from: number | ArrayBufferLike): Cells;
  };

/** Of one element in the file. */
export const byteSize = ({ type }: ArrayHeader) =>
  Number(type.slice(1)) * (type[0] === 'U' ? 4 : 1);

function fromHalf(bits: number): number {
  const [exponent, fraction] = [(bits >> 10) & 31, (bits & 1023) / 1024];
  const size =
    exponent === 31
      ? NaN
      : ((Math.min(exponent, 1) + fraction) * (1 << Math.max(exponent, 1))) / 32768;
  return bits >> 15 ? -size : size;
}

/** A copy in this machine's byte order, which starts where a typed array can. */
function inOrder(bytes: Uint8Array, size: number, bigEndian: boolean): ArrayBufferLike {
  const copy = Buffer.from(new Uint8Array(bytes).buffer);
  if (bigEndian && size > 1) copy[`swap${8 * size}` as 'swap16']();
  return copy.buffer;
}

export function cellsOf(bytes: Uint8Array, header: ArrayHeader): Cells {
  const { type, bigEndian } = header;
  const buffer = inOrder(bytes, byteSize(header), bigEndian);
  if (type === 'i8') return Float64Array.from(new BigInt64Array(buffer), Number);
  if (type === 'u8') return Float64Array.from(new BigUint64Array(buffer), Number);
  if (type === 'f2') return Float32Array.from(new Uint16Array(buffer), fromHalf);
  return new (keptAs(header))(buffer);
}

/** One element of an array that holds text. */
export function textOf(bytes: Buffer, { type, bigEndian }: ArrayHeader): string {
  const text =
    type[0] === 'S'
      ? String(bytes)
      : String.fromCodePoint(
          ...new Uint32Array(inOrder(bytes, 4, bigEndian)).map((it) => Math.min(it, 0x10ffff)),
        );
  return text.replaceAll('\0', '').trim();
}

/** A cell as its owner wrote it: 0.1 for the 32-bit float nearest to that, and true for a boolean's 1. */
export function asLabel(value: number, { type }: ArrayHeader): number | string {
  if (type === 'b1') return String(value === 1);
  return type === 'f4' ? beforeRounding(value) : value;
}
