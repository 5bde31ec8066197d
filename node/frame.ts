import type { Writable } from 'node:stream';
import { MOST_OTHER_BYTES, writeIterate, type Iterate } from '../proto/iterate.js';

/** For the longest WebSocket header: two bytes, a 64-bit length and a mask. */
const ROOM = 14;
export const WHOLE_BINARY = 0x82;
export const MASKED = 0x80;

/**
 * An Iterate, encoded once for all neighbours into a buffer that is used again. `ws` opens, pings and
 * closes a link, but its `send` makes two buffers and a gathered write for every message. Here the
 * WebSocket header goes just before the payload, and one plain write takes both.
 */
export class Frame {
  private bytes = Buffer.alloc(0);
  private end = 0;
  /** The stretch that was last written, without a mask and with one. The next is seldom another. */
  private readonly stretches: (Buffer | undefined)[] = [];
  /** A socket has yet to take `bytes`, so they must not change. */
  private lent = false;

  encode(iterate: Iterate): this {
    const size = ROOM + MOST_OTHER_BYTES + iterate.values.length;
    if (this.lent || size > this.bytes.length) {
      this.bytes = Buffer.allocUnsafe(size);
      this.stretches.length = 0;
      this.lent = false;
    }
    this.end = writeIterate(this.bytes, ROOM, iterate);
    return this;
  }

  /**
   * The end that opened a link must mask. Its mask is zero, against RFC 6455: masks guard proxies
   * against browsers' scripts, and between nodes they would only cost a pass over every byte.
   */
  writeTo(stream: Writable, masked: boolean): void {
    if (this.lent) this.move();
    const { bytes, end, stretches } = this;
    const length = end - ROOM;
    let at = ROOM;
    for (let i = 0; masked && i < 4; i++) bytes[--at] = 0;
    const extended = length < 126 ? 0 : length < 65_536 ? 2 : 8;
    for (let i = 0, rest = length; i < extended; i++, rest >>>= 8) bytes[--at] = rest;
    bytes[--at] = (masked ? MASKED : 0) | (extended === 0 ? length : extended === 2 ? 126 : 127);
    bytes[--at] = WHOLE_BINARY;
    const kind = masked ? 1 : 0;
    if (stretches[kind]?.length !== end - at) stretches[kind] = bytes.subarray(at, end);
    stream.write(stretches[kind]);
    this.lent = stream.writableLength > 0;
  }

  private move(): void {
    this.bytes = Buffer.from(this.bytes.subarray(0, this.end));
    this.stretches.length = 0;
  }
}
