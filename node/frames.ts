/** Between whole messages and the frames of link.proto. */
// The global of this name is a getter, which costs a call on every use.
import { performance } from 'node:perf_hooks';
import { LIMITS } from '../core/limits.js';
import { FRAME_BYTES } from '../core/network/framing.js';
import { decodeIterate, LINK_VERSION, wire } from '../proto/codec.js';

/** A message may hold several vectors. */
export const MAX_PAYLOAD_BYTES = 16 * 8 * LIMITS.vector;
const EMPTY = new Uint8Array(0);

export interface DataMessage {
  sequence: number;
  payload: Uint8Array;
  notice?: undefined;
}

export type LinkMessage = DataMessage | { notice: wire.INotice };

/** What both ends of a link know beforehand. */
export interface LinkScope {
  readonly attempt: number;
  /** In one iteration. */
  readonly exchanges: number;
}

function encode(
  { attempt, exchanges }: LinkScope,
  sequence: number,
  payload: Uint8Array,
  notice?: wire.INotice,
): Buffer[] {
  const exchange = sequence % exchanges;
  const iteration = (sequence - exchange) / exchanges;
  const total = payload.length;
  const sentAtMs = performance.now();
  const frames: Buffer[] = [];
  let offset = 0;
  do {
    const values = total > FRAME_BYTES ? payload.subarray(offset, offset + FRAME_BYTES) : payload;
    const version = LINK_VERSION;
    const frame = {
      version,
      attempt,
      iteration,
      exchange,
      offset,
      total,
      sentAtMs,
      values,
      notice,
    };
    frames.push(wire.Iterate.encode(frame).finish(true) as Buffer);
    offset += FRAME_BYTES;
  } while (offset < total);
  return frames;
}

/** The last message of one frame. It is forgotten before the time in that frame grows old. */
let last: { scope: LinkScope; sequence: number; length: number; frames: Buffer[] } | undefined;
const forget = () => (last = undefined);

/**
 * The frames share no memory with the message. Most messages go to every neighbour in a row, and are
 * then encoded once.
 */
export function framesOf(scope: LinkScope, message: LinkMessage): Buffer[] {
  if (message.notice) return encode(scope, 0, EMPTY, message.notice);
  const { sequence, payload } = message;
  const { length } = payload;
  if (last?.scope === scope && last.sequence === sequence && last.length === length) {
    // The payload is the last field that is written.
    const [frame] = last.frames;
    if (frame.compare(payload, 0, length, frame.length - length) === 0) return last.frames;
  }
  const frames = encode(scope, sequence, payload);
  if (frames.length > 1) return frames;
  if (!last) process.nextTick(forget);
  last = { scope, sequence, length, frames };
  return frames;
}

/** Puts one link's frames together, over all the sockets that it has in turn. */
export class Reassembler {
  /** Over this socket's messages and notices: their count, and the sum of arrival less sending time. */
  frames = 0;
  transitMs = 0;
  /** Counts the frames that brought something new. */
  progress = 0;
  private partial?: { sequence: number; payload: Uint8Array; filled: number };
  /** The highest sequence number delivered, and what it was when this socket was opened. */
  private newest = -1;
  private newestBefore = -1;
  /** The furthest that any try at an unfinished message has come, since a new socket starts it over. */
  private readonly furthest = new Map<number, number>();

  constructor(
    private readonly scope: LinkScope,
    private readonly deliver: (message: LinkMessage) => void,
  ) {}

  /** Begins a new socket, whose other end may be another process with another clock. */
  restart(): void {
    this.partial = undefined;
    this.newestBefore = this.newest;
    this.frames = 0;
    this.transitMs = 0;
  }

  /** Throws for a frame that breaks the rules of link.proto, and whatever `deliver` throws. */
  take(bytes: Uint8Array): void {
    const { attempt, iteration, exchange, offset, total, sentAtMs, values, notice } =
      decodeIterate(bytes);
    const { scope } = this;
    const end = offset + values.length;
    if (end > total || !Number.isFinite(sentAtMs)) throw new Error('a malformed frame came');
    if (attempt !== scope.attempt || exchange >= scope.exchanges || total > MAX_PAYLOAD_BYTES)
      throw new Error('a frame came that does not belong to this run');
    if (end === total) {
      this.frames++;
      this.transitMs += performance.now() - sentAtMs;
    }
    if (notice) return this.deliver({ notice });
    const sequence = iteration * scope.exchanges + exchange;
    const whole = values.length === total && !this.partial;
    const payload = whole ? values : this.append(sequence, offset, total, values);
    if (!payload) return;
    this.deliver({ sequence, payload });
    if (sequence > this.newestBefore) this.progress++;
    this.newest = Math.max(this.newest, sequence);
  }

  /** Gives the payload once it is whole. */
  private append(
    sequence: number,
    offset: number,
    total: number,
    values: Uint8Array,
  ): Uint8Array | undefined {
    const partial = (this.partial ??= { sequence, payload: new Uint8Array(total), filled: 0 });
    const { payload } = partial;
    if (sequence !== partial.sequence || offset !== partial.filled || total !== payload.length)
      throw new Error("a message's frames came out of order");
    payload.set(values, offset);
    partial.filled += values.length;
    if (partial.filled === total) {
      this.partial = undefined;
      this.furthest.delete(sequence);
      return payload;
    }
    if (sequence > this.newestBefore && partial.filled > (this.furthest.get(sequence) ?? 0)) {
      this.furthest.set(sequence, partial.filled);
      this.progress++;
    }
    return undefined;
  }
}
