import type { Payload } from '../core/agent/codec.js';
import type { Outbox } from '../core/agent/outbox.js';
import { FRAME_BYTES } from '../core/network/framing.js';
import { bytesOf } from '../core/vector.js';
import { LINK_VERSION } from '../proto/codec.js';
import type { Connection } from './connection.js';
import { Frame } from './frame.js';

/** Gives the bytes of payloads that are used again and again, without making a view each time. */
export function byteViews(): (payload: Payload) => Uint8Array {
  const views = new WeakMap<Payload, Uint8Array>();
  return (payload) => views.get(payload) ?? views.set(payload, bytesOf(payload)).get(payload)!;
}

/** Puts the outbox's messages on the wire. */
export class Transmitter {
  private readonly frame = new Frame();
  private readonly bytesOf = byteViews();
  /** What `frame` holds: most messages go to every neighbour at once. */
  private payload?: Payload;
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
    const bytes = this.bytesOf(payload);
    const total = bytes.length;
    const whole = total <= FRAME_BYTES;
    const exchange = sequence % exchanges;
    const iteration = (sequence - exchange) / exchanges;
    for (let offset = 0; offset === 0 || offset < total; offset += FRAME_BYTES) {
      const values = whole ? bytes : bytes.subarray(offset, offset + FRAME_BYTES);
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
