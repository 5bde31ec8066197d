import type { Packet } from '../agent/protocol.js';

/**
 * A message's memory, which is used again once nobody holds it. In the simulator a receiver holds the
 * sender's own, so nothing is copied.
 */
export class MessageBuffer implements Packet {
  sequence = 0;
  payload = new Uint8Array(0);
  /** The same memory as doubles. */
  numbers = new Float64Array(0);
  trials?: Uint8Array = undefined;
  private holders = 0;

  constructor(private readonly free: MessageBuffer[]) {}

  /** Gives a buffer that its caller holds. */
  static take(free: MessageBuffer[], sequence: number, byteLength: number): MessageBuffer {
    const buffer = free.pop() ?? new MessageBuffer(free);
    if (buffer.payload.length !== byteLength) buffer.resize(byteLength);
    buffer.sequence = sequence;
    buffer.trials = undefined;
    return buffer.hold();
  }

  static copyOf(free: MessageBuffer[], { sequence, payload, trials }: Packet): MessageBuffer {
    const buffer = MessageBuffer.take(free, sequence, payload.length);
    buffer.payload.set(payload);
    buffer.trials = trials && Uint8Array.from(trials);
    return buffer;
  }

  private resize(byteLength: number): void {
    const { buffer } = this.payload;
    const memory = buffer.byteLength >= byteLength ? buffer : new ArrayBuffer(byteLength);
    this.payload = new Uint8Array(memory, 0, byteLength);
    this.numbers = new Float64Array(memory, 0, Math.floor(byteLength / 8));
  }

  hold(): this {
    this.holders++;
    return this;
  }

  release(): void {
    if (--this.holders === 0) this.free.push(this);
  }
}
