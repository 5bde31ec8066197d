import type { Writable } from 'node:stream';
import protobuf from 'protobufjs/minimal.js';
import { wire } from '../proto/codec.js';

/** The longest WebSocket header: two bytes, a 64-bit length and a mask. */
const ROOM = new Uint8Array(14);
export const WHOLE_BINARY = 0x82;
export const MASKED = 0x80;

/**
 * An Iterate, encoded once for all neighbours into a buffer that is used again. `ws` opens,
 * pings and closes a link, but its `send` makes two buffers and a gathered write for every message.
 * Here the WebSocket header goes just before the payload, and one plain write takes both.
 */
export class Frame {
  private writer = protobuf.Writer.create();
  private bytes: Buffer = Buffer.alloc(0);
  /** A socket has yet to take `bytes`, so they must not change. */
  private lent = false;

  encode(iterate: wire.IIterate): this {
    if (this.lent) this.writer = protobuf.Writer.create();
    this.lent = false;
    this.bytes = wire.Iterate.encode(iterate, this.writer.reset().raw(ROOM)).finish(true) as Buffer;
    return this;
  }

  /**
   * The end that opened a link must mask. Its mask is zero, against RFC 6455: masks guard proxies
   * against browsers' scripts, and between nodes they would only cost a pass over every byte.
   */
  writeTo(stream: Writable, masked: boolean): void {
    const bytes = this.lent ? Buffer.from(this.bytes) : this.bytes;
    const length = bytes.length - ROOM.length;
    let at = ROOM.length;
    for (let i = 0; masked && i < 4; i++) bytes[--at] = 0;
    const extended = length < 126 ? 0 : length < 65_536 ? 2 : 8;
    for (let i = 0, rest = length; i < extended; i++, rest >>>= 8) bytes[--at] = rest;
    bytes[--at] = (masked ? MASKED : 0) | (extended === 0 ? length : extended === 2 ? 126 : 127);
    bytes[--at] = WHOLE_BINARY;
    stream.write(bytes.subarray(at));
    if (stream.writableLength > 0) this.lent = true;
  }
}
