/**
 * The frames of a WebSocket (RFC 6455) that carries only binary messages. `ws` passes each through two
 * more streams and writes it in two parts, which costs a link a quarter of its rounds.
 */
import { EventEmitter } from 'node:events';
import type { Socket } from 'node:net';
import { MAX_LINK_FRAME_BYTES } from '../proto/codec.js';

/** The longest header has two bytes, a 64-bit length and a mask. */
export const HEADROOM = 14;
const FINAL = 0x80;
const MASKED = 0x80;
const CONTINUATION = 0x0;
const BINARY = 0x2;
const CLOSE = 0x8;
const PING = 0x9;
const PONG = 0xa;
const MAX_SHORT_LENGTH = 125;

function bigEndian(bytes: Uint8Array, from: number, to: number): number {
  let value = 0;
  for (let at = from; at < to; at++) value = 256 * value + bytes[at];
  return value;
}

/** Bytes that are kept from one read to a later one, in memory that is used again. */
class Kept {
  bytes = new Uint8Array(0);
  length = 0;

  append(from: Uint8Array, start: number, end: number): void {
    const { bytes } = this;
    const length = this.length + end - start;
    if (length > bytes.length) {
      this.bytes = new Uint8Array(2 * length);
      this.bytes.set(bytes);
    }
    this.bytes.set(from.subarray(start, end), this.length);
    this.length = length;
  }
}

/** It emits `ping` and `pong` with their data, and then once `close`, with the reason. */
export class LinkSocket extends EventEmitter {
  /** Takes each message. The bytes are valid until it returns, and if it throws the socket is ended. */
  onMessage: (bytes: Uint8Array, start: number, end: number) => void = () => {};
  /** The start of a frame that has not come whole. */
  private readonly unread = new Kept();
  private fragments?: Kept;
  /** The bytes that were last sent, and their view from the header on. The next are seldom others. */
  private sent?: { bytes: Uint8Array; view: Uint8Array };

  constructor(
    readonly stream: Socket,
    /** The end that opened the socket masks its frames, and the other does not. */
    private readonly masks: boolean,
  ) {
    super();
    let reason = 'the connection was closed';
    stream.setTimeout(0).setNoDelay();
    stream.on('data', (bytes: Buffer) => this.read(bytes));
    stream.on('end', () => stream.destroy());
    stream.on('error', (error) => (reason = error.message));
    stream.once('close', () => this.emit('close', reason));
  }

  /**
   * Sends what follows the first `HEADROOM` bytes, into which the header is written. Gives true if the
   * stream has yet to take the bytes, which must then not change.
   */
  send(bytes: Uint8Array, opcode = BINARY): boolean {
    const { stream, masks } = this;
    if (!stream.writable) return false;
    const length = bytes.length - HEADROOM;
    const extended = length <= MAX_SHORT_LENGTH ? 0 : length < 65_536 ? 2 : 8;
    let at = HEADROOM;
    // Masks guard proxies against browsers' scripts. Here any but zero would only cost time.
    if (masks) for (let i = 0; i < 4; i++) bytes[--at] = 0;
    for (let i = 0, rest = length; i < extended; i++, rest >>>= 8) bytes[--at] = rest;
    bytes[--at] = (masks ? MASKED : 0) | (extended === 0 ? length : extended === 2 ? 126 : 127);
    bytes[--at] = FINAL | opcode;
    if (this.sent?.bytes !== bytes) this.sent = { bytes, view: bytes.subarray(at) };
    stream.write(this.sent.view);
    return stream.writableLength > 0;
  }

  ping(data = ''): void {
    this.sendControl(PING, Buffer.from(data));
  }

  pong(data: Uint8Array = Buffer.alloc(0)): void {
    this.sendControl(PONG, data);
  }

  private sendControl(opcode: number, data: Uint8Array): void {
    this.send(Buffer.concat([Buffer.alloc(HEADROOM), data]), opcode);
  }

  terminate(): void {
    this.stream.destroy();
  }

  /** Takes the stream's next bytes. It may change them, and does not keep them. */
  read(bytes: Uint8Array, end = bytes.length): void {
    const { unread } = this;
    if (unread.length > 0) {
      unread.append(bytes, 0, end);
      bytes = unread.bytes;
      end = unread.length;
      unread.length = 0;
    }
    let at = 0;
    try {
      while (at < end && !this.stream.destroyed) {
        const next = this.readFrame(bytes, at, end);
        if (next === at) break;
        at = next;
      }
    } catch (error) {
      this.stream.destroy(error as Error);
    }
    if (bytes === unread.bytes && at === 0) unread.length = end;
    else if (at < end) unread.append(bytes, at, end);
  }

  /** Deals with the frame at `at`, and gives where it ends. Gives `at` if more must come first. */
  private readFrame(bytes: Uint8Array, at: number, end: number): number {
    if (end - at < 2) return at;
    const first = bytes[at];
    const masked = bytes[at + 1] >= MASKED;
    const short = bytes[at + 1] & ~MASKED;
    const maskAt = at + 2 + (short <= MAX_SHORT_LENGTH ? 0 : short === 126 ? 2 : 8);
    const start = masked ? maskAt + 4 : maskAt;
    if (start > end) return at;
    const length = short <= MAX_SHORT_LENGTH ? short : bigEndian(bytes, at + 2, maskAt);
    this.checkHeader(first, masked, length);
    const stop = start + length;
    if (stop > end) return at;
    if (bigEndian(bytes, maskAt, start) !== 0)
      for (let i = 0; i < length; i++) bytes[start + i] ^= bytes[maskAt + (i & 3)];
    if (first === (FINAL | BINARY)) this.onMessage(bytes, start, stop);
    else if (first & CLOSE)
      this.takeControl(first & ~FINAL, Buffer.from(bytes.subarray(start, stop)));
    else this.takeFragment(bytes, start, stop, first >= FINAL);
    return stop;
  }

  private checkHeader(first: number, masked: boolean, length: number): void {
    const { fragments } = this;
    const opcode = first & ~FINAL;
    const control = opcode >= CLOSE && opcode <= PONG;
    const sound = control
      ? first >= FINAL && length <= MAX_SHORT_LENGTH
      : opcode === (fragments ? CONTINUATION : BINARY);
    if (!sound || masked === this.masks) throw new Error('a malformed WebSocket frame came');
    if (!control && length + (fragments?.length ?? 0) > MAX_LINK_FRAME_BYTES)
      throw new Error('a frame came that is too long');
  }

  private takeControl(opcode: number, data: Buffer): void {
    if (opcode === CLOSE) {
      this.sendControl(CLOSE, data.subarray(0, 2));
      return this.terminate();
    }
    if (opcode === PING) this.pong(data);
    this.emit(opcode === PING ? 'ping' : 'pong', data);
  }

  private takeFragment(bytes: Uint8Array, start: number, end: number, final: boolean): void {
    const fragments = (this.fragments ??= new Kept());
    fragments.append(bytes, start, end);
    if (!final) return;
    this.fragments = undefined;
    this.onMessage(fragments.bytes, 0, fragments.length);
  }
}
