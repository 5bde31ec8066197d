import type { Payload } from '../core/agent/codec.js';
import { FRAME_BYTES } from '../core/network/framing.js';
import { bytesOf } from '../core/vector.js';
import type { wire } from '../proto/codec.js';
import type { Connection } from './connection.js';
import { Frame } from './frame.js';

const NO_MESSAGE = { iteration: 0, exchange: 0, offset: 0, total: 0, values: new Uint8Array(0) };

/** Gives the bytes of payloads that are used again and again, without making a view each time. */
export function byteViews(): (payload: Payload) => Uint8Array {
  const views = new WeakMap<Payload, Uint8Array>();
  return (payload) =>
    payload instanceof Uint8Array
      ? payload
      : (views.get(payload) ?? views.set(payload, bytesOf(payload)).get(payload)!);
}

/** Puts an agent's messages on the wire. */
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
  ) {}

  notify(connection: Connection, notice: wire.INotice): void {
    const header = { attempt: this.attempt, sentAtMs: performance.now() };
    this.payload = undefined;
    connection.send(this.frame.encode({ ...NO_MESSAGE, ...header, notice }));
  }

  transmit(connection: Connection, sequence: number, payload: Payload, sentAtMs: number): void {
    const { frame, attempt, exchanges } = this;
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
      connection.send(
        frame.encode({ attempt, iteration, exchange, offset, total, sentAtMs, values }),
      );
    }
    this.payload = whole ? payload : undefined;
    this.sequence = sequence;
    this.sentAtMs = sentAtMs;
  }
}
