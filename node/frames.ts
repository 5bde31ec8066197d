/** Cuts whole messages into the frames of link.proto, and puts them together again. */
// The global of this name is a getter, which costs a call on every use.
import { performance } from 'node:perf_hooks';
import protobuf from 'protobufjs/minimal.js';
import type { Packet } from '../core/agent/protocol.js';
import { LIMITS } from '../core/limits.js';
import { FRAME_BYTES } from '../core/network/framing.js';
import { decodeIterate, LINK_VERSION, wire } from '../proto/codec.js';
import { HEADROOM, type LinkSocket } from './link-socket.js';

/** A message may hold several vectors. */
export const MAX_PAYLOAD_BYTES = 16 * 8 * LIMITS.vector;
const EMPTY = new Uint8Array(0);

export type DataMessage = Packet & { notice?: undefined };

export type LinkMessage = DataMessage | { notice: wire.INotice };

/** What both ends of a link know beforehand. */
export interface LinkScope {
  readonly attempt: number;
  /** One iteration has this many. */
  readonly exchanges: number;
}

const BLANK_HEADER = new Uint8Array(HEADROOM);
/** Every frame is written into its memory, which is replaced once a socket holds on to it. */
let writer = protobuf.Writer.create();
/** The whole message that `writer` holds. */
let last:
  | { scope: LinkScope; sequence: number; total: number; sentAtMs: number; frame: Buffer }
  | undefined;
/** How long a frame may be used again, since the time in it grows old. */
const FRESH_MS = 0.25;

let written: { memory: Uint8Array; frame: Buffer } | undefined;

/** Most frames are as long as the last, and then need no new view of the writer's memory. */
function encode(iterate: wire.IIterate): Buffer {
  wire.Iterate.encode(iterate, writer.reset().raw(BLANK_HEADER));
  if (written?.memory !== writer.buf || written.frame.length !== writer.pos)
    written = { memory: writer.buf, frame: writer.finish(true) as Buffer };
  return written.frame;
}

function endsWith(frame: Buffer, payload: Uint8Array): boolean {
  const { length } = payload;
  const start = frame.length - length;
  // For a short payload, the call to `compare` costs more than a loop.
  if (length > 256) return frame.compare(payload, 0, length, start) === 0;
  for (let i = 0; i < length; i++) if (frame[start + i] !== payload[i]) return false;
  return true;
}

function sendFrame(socket: LinkSocket, frame: Buffer): void {
  if (!socket.send(frame)) return;
  writer = protobuf.Writer.create();
  last = undefined;
}

/**
 * Gives the number of frames. The payload may be overwritten afterwards. Most messages go to every
 * neighbour in a row, and are then encoded once.
 */
export function sendMessage(socket: LinkSocket, scope: LinkScope, message: LinkMessage): number {
  const { notice } = message;
  const sequence = notice ? 0 : message.sequence;
  const payload = notice ? EMPTY : message.payload;
  const trials = notice ? undefined : message.trials;
  const total = payload.length;
  const sentAtMs = performance.now();
  // The payload is the last field that is written.
  if (
    !notice &&
    !trials &&
    last?.scope === scope &&
    last.sequence === sequence &&
    last.total === total &&
    sentAtMs - last.sentAtMs < FRESH_MS &&
    endsWith(last.frame, payload)
  ) {
    sendFrame(socket, last.frame);
    return 1;
  }
  const { attempt, exchanges } = scope;
  const exchange = sequence % exchanges;
  const iteration = (sequence - exchange) / exchanges;
  const count = Math.max(1, Math.ceil(total / FRAME_BYTES));
  for (let i = 0; i < count; i++) {
    const offset = i * FRAME_BYTES;
    const values = count > 1 ? payload.subarray(offset, offset + FRAME_BYTES) : payload;
    const version = LINK_VERSION;
    const frame = encode({
      version,
      attempt,
      iteration,
      exchange,
      offset,
      total,
      sentAtMs,
      values,
      notice,
      trials: i === count - 1 ? trials : undefined,
    });
    last = count > 1 || notice || trials ? undefined : { scope, sequence, total, sentAtMs, frame };
    sendFrame(socket, frame);
  }
  return count;
}

/** Puts one link's frames together, over all the sockets that it has in turn. */
export class Reassembler {
  /** These count this socket's messages and notices, and sum their arrival less their sending time. */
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
  take(bytes: Uint8Array, start = 0, stop = bytes.length): void {
    const frame = decodeIterate(bytes, start, stop);
    const { attempt, iteration, exchange, offset, total, sentAtMs, values, notice } = frame;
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
    this.deliver({ sequence, payload, trials: frame.trials?.length ? frame.trials : undefined });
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
