import type { Parameters, Values } from '../parameters.js';
import type { Random } from '../random.js';

export interface BitWriter {
  /** A whole number from 0 that fits in `bits` bits, which are at most 32. */
  write(value: number, bits: number): void;
  writeFloat32(value: number): void;
}

export interface BitReader {
  read(bits: number): number;
  readFloat32(): number;
}

/** Q, on one trial's `size` numbers of one field. */
export interface Compressor<P extends Parameters = Parameters> {
  name: string;
  description: string;
  parameters?: P;
  /** Why it cannot compress so many numbers with these parameters, if it cannot. */
  refuse?(size: number, parameters: Values<P>): string | undefined;
  bits(size: number, parameters: Values<P>): number;
  /** δ, with E ‖Q(v) − v‖² ≤ (1 − δ) ‖v‖² on usual vectors. The default `consensusStep` follows from it. */
  contraction(size: number, parameters: Values<P>): number;
  /** δ on the worst vector, where that is far lower. It takes the place of `contraction` on a directed graph. */
  leastContraction?(size: number, parameters: Values<P>): number;
  /** `random` gives the same draws in `decode`, and others for each message. */
  encode(v: Float64Array, out: BitWriter, parameters: Values<P>, random: Random): void;
  /** Writes Q(v) to `out`, which holds zeros. It throws for bits that `encode` cannot have written. */
  decode(out: Float64Array, from: BitReader, parameters: Values<P>, random: Random): void;
}

export const defineCompressor = <P extends Parameters>(it: Compressor<P>) =>
  it as unknown as Compressor;
