import { MAX_LINK_FRAME_BYTES } from '../proto/codec.js';
import { MASKED, WHOLE_BINARY } from './frame.js';

const CONTROL = 0x08;

function bigEndian(bytes: Uint8Array, from: number, to: number): number {
  let value = 0;
  for (let at = from; at < to; at++) value = 256 * value + bytes[at];
  return value;
}

/**
 * Takes the frames that `Frame` writes out of a WebSocket's bytes, with no copy of one that came whole.
 * Control frames are left to `ws`. So is all that follows a frame of any other kind, which keeps the order.
 */
export class FrameReader {
  /** The start of a frame that has not come whole. */
  private part = new Uint8Array(0);
  private filled = 0;
  private retired = false;

  constructor(
    private readonly masked: boolean,
    /** The bytes hold only until it returns. */
    private readonly take: (bytes: Uint8Array, start: number, end: number) => void,
    private readonly leave: (bytes: Buffer) => void,
  ) {}

  read(bytes: Uint8Array, end = bytes.length): void {
    if (this.filled > 0) {
      this.keep(bytes, 0, end);
      [bytes, end, this.filled] = [this.part, this.filled, 0];
    }
    let at = 0;
    for (let next; at < end && (next = this.frame(bytes, at, end)) > at;) at = next;
    if (bytes === this.part && at === 0) this.filled = end;
    else if (at < end) this.keep(bytes, at, end);
  }

  private keep(bytes: Uint8Array, from: number, to: number): void {
    const filled = this.filled + to - from;
    const { part } = this;
    if (filled > part.length) (this.part = new Uint8Array(2 * filled)).set(part);
    this.part.set(bytes.subarray(from, to), this.filled);
    this.filled = filled;
  }

  /** Deals with the frame at `at`, and gives where it ends. Gives `at` if more must come first. */
  private frame(bytes: Uint8Array, at: number, end: number): number {
    if (this.retired) return this.pass(bytes, at, end);
    if (end - at < 2) return at;
    const short = bytes[at + 1] & ~MASKED;
    const masked = bytes[at + 1] >= MASKED;
    const extended = short < 126 ? 0 : short === 126 ? 2 : 8;
    const start = at + 2 + extended + (masked ? 4 : 0);
    if (start > end) return at;
    const length = extended ? bigEndian(bytes, at + 2, at + 2 + extended) : short;
    const control = (bytes[at] & CONTROL) !== 0 && !extended;
    const plain =
      bytes[at] === WHOLE_BINARY &&
      masked === this.masked &&
      bigEndian(bytes, at + 2 + extended, start) === 0 &&
      length <= MAX_LINK_FRAME_BYTES;
    this.retired = !plain && !control;
    if (this.retired) return this.pass(bytes, at, end);
    if (start + length > end) return at;
    if (control) return this.pass(bytes, at, start + length);
    this.take(bytes, start, start + length);
    return start + length;
  }

  private pass(bytes: Uint8Array, from: number, to: number): number {
    this.leave(Buffer.from(bytes.subarray(from, to)));
    return to;
  }
}
