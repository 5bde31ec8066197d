import type { BitReader, BitWriter } from './types.js';

const float = new Float32Array(1);
const word = new Uint32Array(float.buffer);

/** Values of any width up to 32 bits, one after another with no gap, the lowest bit first. */
export class Bits implements BitReader, BitWriter {
  private bytes: Uint8Array = new Uint8Array(0);
  private at = 0;
  private end = 0;

  /** Turns to a stretch of bits, which must be zeros if it is to be written. */
  over(bytes: Uint8Array, first: number, count: number): this {
    this.bytes = bytes;
    this.at = first;
    this.end = first + count;
    return this;
  }

  private take(count: number): number {
    if (!(count >= 0 && count <= 32)) throw new Error('a value can have 0 to 32 bits');
    if ((this.at += count) > this.end) throw new Error('it took more bits than it declares');
    return this.at - count;
  }

  write(value: number, count: number): void {
    const { bytes } = this;
    if (value >>> 0 !== value || (count < 32 && value >>> count !== 0))
      throw new Error(`${value} is no whole number of ${count} bits`);
    for (let at = this.take(count), done = 0; done < count;) {
      bytes[at >>> 3] |= (value >>> done) << (at & 7);
      const fitted = 8 - (at & 7);
      done += fitted;
      at += fitted;
    }
  }

  read(count: number): number {
    const { bytes } = this;
    let value = 0;
    for (let at = this.take(count), done = 0; done < count;) {
      value |= (bytes[at >>> 3] >>> (at & 7)) << done;
      const fitted = 8 - (at & 7);
      done += fitted;
      at += fitted;
    }
    return count < 32 ? value & ~(-1 << count) : value >>> 0;
  }

  writeFloat32(value: number): void {
    float[0] = value;
    this.write(word[0], 32);
  }

  readFloat32(): number {
    word[0] = this.read(32);
    return float[0];
  }
}
