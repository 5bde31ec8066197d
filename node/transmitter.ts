import type { Outbox } from '../core/agent/outbox.js';
import { FRAME_NUMBERS } from '../core/network/framing.js';
import { bytesOf, LINK_VERSION } from '../proto/codec.js';
import type { Connection } from './connection.js';
import { Frame } from './frame.js';

/** Gives the bytes of vectors that are used again and again, without making a view each time. */
export function byteViews(): (vector: Float64Array) => Uint8Array {
  const views = new WeakMap<Float64Array, Uint8Array>();
  return (vector) => views.get(vector) ?? views.set(vector, bytesOf(vector)).get(vector)!;
}

/** Puts the outbox's messages on the wire. */
export class Transmitter {
  private readonly frame = new Frame();
  private readonly bytesOf = byteViews();
  /** What `frame` holds: most messages go to every neighbour at once. */
  private payload?: Float64Array;
  private sequence = -1;
  private sentAtMs = 0;

  constructor(
    private readonly attempt: number,
    private readonly exchanges: number,
    private readonly outbox: Outbox,
  ) {}

  transmit(connection: Connection, sequence: number, j: number, sentAtMs: number): void {
    const { frame, attempt, exchanges } = this;
    const payload = this.outbox.payload(sequence, j);
    if (payload === this.payload && sequence === this.sequence && sentAtMs === this.sentAtMs) {
      return connection.send(frame);
    }
    const total = payload.length;
    const whole = total <= FRAME_NUMBERS;
    const exchange = sequence % exchanges;
    const iteration = (sequence - exchange) / exchanges;
    for (let offset = 0; offset === 0 || offset < total; offset += FRAME_NUMBERS) {
      const values = whole
        ? this.bytesOf(payload)
        : bytesOf(payload.subarray(offset, offset + FRAME_NUMBERS));
      const version = LINK_VERSION;
      connection.send(
        frame.encode({ version, attempt, iteration, exchange, offset, total, sentAtMs, values }),
      );
    }
    this.payload = whole ? payload : undefined;
    this.sequence = sequence;
    this.sentAtMs = sentAtMs;
  }
}
