import { MAX_LINK_FRAME_BYTES } from '../proto/codec.js';
import { MASKED, WHOLE_BINARY } from './frame.js';

const CONTROL = 0x08;

/**
 * Takes the frames that `Frame` writes out of a WebSocket's bytes, with no copy of one that came whole.
 * Control frames are left to `ws`. So is all that follows a frame of any other kind, which keeps the order.
 */
export class FrameReader {
  /** The start of a frame that has not come whole. */
  private part = Buffer.alloc(0);
  private filled = 0;
  private retired = false;

  constructor(
    private readonly masked: boolean,
    /** The bytes hold only until it returns. */
    private readonly take: (payload: Buffer) => void,
    private readonly leave: (bytes: Buffer) => void,
  ) {}

  read(bytes: Buffer, end = bytes.length): void {
    if (this.filled > 0) {
      this.keep(bytes, 0, end);
      [bytes, end, this.filled] = [this.part, this.filled, 0];
    }
    let at = 0;
    for (let next; at < end && (next = this.frame(bytes, at, end)) > at;) at = next;
    if (bytes === this.part && at === 0) this.filled = end;
    else if (at < end) this.keep(bytes, at, end);
  }

  private keep(bytes: Buffer, from: number, to: number): void {
    const filled = this.filled + to - from;
    if (filled > this.part.length) this.part = Buffer.concat([this.part], 2 * filled);
    bytes.copy(this.part, this.filled, from, to);
    this.filled = filled;
  }

  /** Deals with the frame at `at`, and gives where it ends. Gives `at` if more must come first. */
  private frame(bytes: Buffer, at: number, end: number): number {
    if (this.retired) return this.pass(bytes, at, end);
    if (end - at < 2) return at;
    const short = bytes[at + 1] & ~MASKED;
    const masked = bytes[at + 1] >= MASKED;
    const start = at + (short < 126 ? 2 : short === 126 ? 4 : 10) + (masked ? 4 : 0);
    if (start > end) return at;
    const length =
      short < 126
        ? short
        : short === 126
          ? bytes.readUInt16BE(at + 2)
          : bytes.readUInt32BE(at + 2) * 2 ** 32 + bytes.readUInt32BE(at + 6);
    const control = (bytes[at] & CONTROL) !== 0 && short < 126;
    const plain =
      bytes[at] === WHOLE_BINARY &&
      masked === this.masked &&
      (!masked || bytes.readUInt32BE(start - 4) === 0) &&
      length <= MAX_LINK_FRAME_BYTES;
    this.retired = !plain && !control;
    if (this.retired) return this.pass(bytes, at, end);
    if (start + length > end) return at;
    if (control) return this.pass(bytes, at, start + length);
    this.take(bytes.subarray(start, start + length));
    return start + length;
  }

  private pass(bytes: Buffer, from: number, to: number): number {
    this.leave(Buffer.from(bytes.subarray(from, to)));
    return to;
  }
}
