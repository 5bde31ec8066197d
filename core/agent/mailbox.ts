import type { Codec, Payload } from './codec.js';

/** The neighbours' messages, which may come early, late or twice. A ring, like the outbox. */
export class Mailbox {
  /** Messages before this sequence number are too old to be used. */
  oldest = 0;
  private readonly sequences: Float64Array;
  private readonly payloads: (Payload | undefined)[];

  constructor(
    readonly size: number,
    neighbours: number,
    readonly codec: Codec,
  ) {
    this.sequences = new Float64Array(size * neighbours).fill(-1);
    this.payloads = new Array(size * neighbours).fill(undefined);
  }

  private place(j: number, sequence: number): number {
    return j * this.size + (sequence % this.size);
  }

  get(j: number, sequence: number): Payload | undefined {
    const place = this.place(j, sequence);
    return this.sequences[place] === sequence ? this.payloads[place] : undefined;
  }

  /** False for a repeat, and for one too old. Throws for one that no neighbour can have sent yet. */
  wants(j: number, sequence: number): boolean {
    if (sequence >= this.oldest + this.size) throw new Error('a message came from too far ahead');
    return sequence >= this.oldest && this.sequences[this.place(j, sequence)] !== sequence;
  }

  /** Memory to copy a wanted message into, before it is `put`. */
  space(j: number, sequence: number, byteLength: number): Payload {
    const place = this.place(j, sequence);
    if (this.payloads[place]?.byteLength !== byteLength)
      this.payloads[place] = this.codec.allocate(byteLength);
    this.sequences[place] = -1;
    return this.payloads[place]!;
  }

  put(j: number, sequence: number, payload: Payload): void {
    const place = this.place(j, sequence);
    this.sequences[place] = sequence;
    this.payloads[place] = payload;
  }
}
