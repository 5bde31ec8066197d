import type { Codec, Combination, OpenExchange, Transfer } from '../delivery/codec.js';
import type { MessageLayout } from '../delivery/layout.js';
import { stretchesOf } from '../vector.js';
import type { Packer } from './packer.js';

/**
 * Sends Q(v − v̂), where v̂ is the copy of an agent's field that it and its neighbours all keep by adding
 * up what it sent. A mix or a push is then v + γ (Σ_l a_lk v̂_l − v̂).
 */
export class PublicCopies implements Codec {
  readonly perArc: boolean = false;
  /** Each exchange has the copies of what the neighbours sent, and then of what the agent sent. */
  readonly state = new Map<string, Float64Array>();
  private readonly copies: Float64Array[][] = [];

  constructor(
    private readonly packer: Packer,
    protected readonly degree: number,
    protected readonly gamma: number,
  ) {}

  protected copyOf({ exchange, length }: MessageLayout, place: number): Float64Array {
    if (!this.copies[exchange]) {
      const count = this.degree + (this.perArc ? this.degree : 1);
      const all = this.state.get(`${exchange}`) ?? new Float64Array(count * length);
      this.state.set(`${exchange}`, all);
      this.copies[exchange] = stretchesOf(all, length);
    }
    return this.copies[exchange][place];
  }

  byteLength(layout: MessageLayout, trials: number): number {
    return this.packer.byteLength(layout, trials);
  }

  encode(into: Uint8Array, numbers: Float64Array, transfer: Transfer): void {
    this.packer.write(
      into,
      numbers,
      this.copyOf(transfer.layout, this.degree + transfer.j),
      transfer,
    );
  }

  decode(payload: Uint8Array, transfer: Transfer): Float64Array {
    const copy = this.copyOf(transfer.layout, transfer.j);
    this.packer.read(payload, copy, transfer);
    return copy;
  }

  check(payload: Uint8Array, transfer: Transfer): void {
    this.packer.read(payload, undefined, transfer);
  }

  combine(out: Float64Array, kind: Combination, field: number, exchange: OpenExchange): void {
    const { layout, own } = exchange;
    const copy = this.copyOf(layout, this.degree);
    exchange.sum(out, kind, field, copy);
    for (let i = 0, at = layout.starts[field]; i < out.length; i++, at++)
      out[i] = own[at] + this.gamma * (out[i] - copy[at]);
  }
}
