import { wireBytes } from '../network/framing.js';
import type { Message } from '../plugin.js';
import { bytesOf } from '../vector.js';
import type { Codec, Layout, Payload } from './codec.js';

export interface Shape extends Layout {
  byteLength: number;
  /** On the wire: for one trial, and for all of the run's. */
  trialBytes: number;
  allBytes: number;
}

/**
 * The messages that a neighbour may still need, by sequence number: round × exchanges +
 * exchange. No agent can be more than its largest age ahead of a neighbour, so a ring holds them.
 */
export class Outbox {
  readonly layouts: Shape[] = [];
  /** The sequence number of the next message. */
  next = 0;
  private first = 0;
  /** For each place in the ring, one payload for all neighbours, or one each. */
  private readonly payloads: Payload[][];

  constructor(
    readonly size: number,
    protected readonly neighbours: number,
    protected readonly trials: number,
    private readonly codec: Codec,
    /** Of the whole run, of which a thread has only some. */
    private readonly allTrials: number,
  ) {
    this.payloads = Array.from({ length: size }, () => []);
  }

  get oldest(): number {
    return Math.max(this.first, this.next - this.size);
  }

  /** Whether a message goes to the j-th neighbour. */
  isFor(_sequence: number, _j: number): boolean {
    return true;
  }

  /** What crosses the link to it. */
  payload(sequence: number, j: number): Payload {
    return this.yielded(sequence, j);
  }

  /** All that the algorithm had for it. */
  yielded(sequence: number, j: number): Payload {
    const payloads = this.payloads[sequence % this.size];
    return payloads[payloads.length > 1 ? j : 0];
  }

  private layoutOf(exchange: number, message: Message): Shape {
    if (!Array.isArray(message) || message.length === 0) {
      throw new Error('yield a list of fields, such as [agent.w]');
    }
    const starts = [0];
    for (const field of message as Message) {
      const each = field instanceof Float64Array ? [field] : field;
      const sound = each.every((it) => it instanceof Float64Array && it.length % this.trials === 0);
      if (!sound || (each === field && each.length !== this.neighbours)) {
        throw new Error('a field must be an agent.vector(), or a list with one for each neighbour');
      }
      starts.push(starts.at(-1)! + (each[0]?.length ?? 0));
    }
    const shared = message.map((field) => field instanceof Float64Array);
    const widths = shared.map((_, f) => (starts[f + 1] - starts[f]) / this.trials);
    const byteLength = this.codec.byteLength(widths, this.trials);
    const [trialBytes, allBytes] = [1, this.allTrials].map((trials) =>
      wireBytes(this.codec.byteLength(widths, trials)),
    );
    const length = starts.at(-1)!;
    return { exchange, starts, shared, length, widths, byteLength, trialBytes, allBytes };
  }

  /** Encodes a message. The algorithm may then change its vectors. */
  post(exchange: number, message: Message): Shape {
    const { codec } = this;
    const layout = (this.layouts[exchange] ??= this.layoutOf(exchange, message));
    const { starts, shared } = layout;
    const sequence = this.next++;
    const payloads = this.payloads[sequence % this.size];
    const copies = shared.includes(false) ? Math.max(1, this.neighbours) : 1;
    if (payloads.length > copies) payloads.length = copies;
    for (let j = 0; j < copies; j++) {
      const payload = (payloads[j] ??= codec.allocate(layout.byteLength));
      for (let f = 0; f < shared.length; f++) {
        if (!shared[f] && this.neighbours === 0) continue;
        const field = (shared[f] ? message[f] : message[f][j]) as Float64Array | undefined;
        if (field?.length !== starts[f + 1] - starts[f]) {
          throw new Error('an exchange must send fields of the same sizes in every iteration');
        }
        codec.encode(payload, layout, f, field, sequence);
      }
    }
    return layout;
  }

  /** The last `count` messages, to each neighbour in turn. */
  latest(count: number): Payload[] {
    const payloads = [];
    for (let sequence = Math.max(0, this.next - count); sequence < this.next; sequence++) {
      for (let j = 0; j < this.neighbours; j++) payloads.push(this.payload(sequence, j));
    }
    return payloads;
  }

  /** Starts again at `next`, after the messages that `latest` gave. */
  restore(next: number, saved: Uint8Array[]): void {
    const { neighbours } = this;
    const payloads = saved.map((bytes) => {
      const payload = this.codec.allocate(bytes.length);
      bytesOf(payload).set(bytes);
      return payload;
    });
    this.next = next;
    this.first = next - (neighbours && payloads.length / neighbours);
    for (let sequence = this.first; sequence < next; sequence++)
      this.payloads[sequence % this.size] = payloads.splice(0, neighbours);
  }
}
