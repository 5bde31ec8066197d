/** The order in which one incarnation of an agent met its events, which with the seed decides all its bits. */

/** An event is the varint kind + 16 j, where j is a neighbour's place. Some have a second varint. */
export const EVENT = {
  /** An iteration runs to its first exchange, or to its end. */
  iterate: 0,
  /** The same with no row and no step. */
  idle: 1,
  /** The exchange under way uses the messages that are at hand. */
  exchange: 2,
  /** A message replaces the neighbour's last, or goes to its handler. Then comes the change in sequence number. */
  message: 3,
  /** The neighbour's messages are from now on those of the incarnation that follows. */
  incarnation: 4,
  lost: 5,
  back: 6,
  /** The message that was just posted took the place of one that had not been sent. */
  replaced: 7,
  /** The number of the sample follows. */
  sample: 8,
  checkpoint: 9,
} as const;
const KINDS = 16;

const hasValue = (kind: number) =>
  kind === EVENT.message ||
  kind === EVENT.incarnation ||
  kind === EVENT.sample ||
  kind === EVENT.checkpoint;

/** A stretch of one incarnation's log. */
export interface LogPart {
  agent: number;
  incarnation: number;
  offset: number;
  bytes: Uint8Array;
}

/** A log from some byte on. */
export class EventLog {
  /** The bytes before this one have been let go. */
  offset = 0;
  private bytes = new Uint8Array(64);
  private length = 0;

  constructor(
    readonly agent: number,
    readonly incarnation: number,
  ) {}

  get end(): number {
    return this.offset + this.length;
  }

  private reserve(more: number): void {
    const { bytes, length } = this;
    if (length + more <= bytes.length) return;
    this.bytes = new Uint8Array(2 * (length + more));
    this.bytes.set(bytes.subarray(0, length));
  }

  private writeVarint(value: number): void {
    let rest = value;
    for (; rest >= 128; rest = Math.floor(rest / 128))
      this.bytes[this.length++] = 128 + (rest % 128);
    this.bytes[this.length++] = rest;
  }

  /** The value may be negative. */
  write(kind: number, j: number, value: number): void {
    this.reserve(16);
    this.writeVarint(kind + KINDS * j);
    if (hasValue(kind)) this.writeVarint(value < 0 ? -2 * value - 1 : 2 * value);
  }

  /** Adds what it lacks of a part. False if that would leave a gap. */
  merge({ offset, bytes }: LogPart): boolean {
    if (offset > this.end) return false;
    const added = bytes.subarray(this.end - offset);
    this.reserve(added.length);
    this.bytes.set(added, this.length);
    this.length += added.length;
    return true;
  }

  /** The bytes are valid until the log next changes. */
  part(from = this.offset, most = Infinity): LogPart {
    const { agent, incarnation } = this;
    const start = Math.max(0, from - this.offset);
    const bytes = this.bytes.subarray(start, Math.min(this.length, start + most));
    return { agent, incarnation, offset: this.offset + start, bytes };
  }

  dropBefore(offset: number): void {
    const count = Math.min(offset - this.offset, this.length);
    if (offset <= this.offset) return;
    this.bytes.copyWithin(0, count, this.length);
    this.length -= count;
    this.offset = offset;
  }
}

/** Goes through a whole log. */
export class EventReader {
  kind = 0;
  j = 0;
  value = 0;
  private at = 0;

  constructor(private readonly bytes: Uint8Array) {}

  /** NaN if the log ends within it. */
  private readVarint(): number {
    let value = 0;
    for (let scale = 1; this.at < this.bytes.length; scale *= 128) {
      const byte = this.bytes[this.at++];
      value += scale * (byte % 128);
      if (byte < 128) return value;
    }
    return NaN;
  }

  /** False at the end. */
  next(): boolean {
    const code = this.readVarint();
    this.kind = code % KINDS;
    this.j = (code - this.kind) / KINDS;
    const value = hasValue(this.kind) ? this.readVarint() : 0;
    this.value = value % 2 ? -(value + 1) / 2 : value / 2;
    return !Number.isNaN(code + value);
  }
}
