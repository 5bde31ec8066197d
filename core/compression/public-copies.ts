import type { Codec, Layout } from '../agent/codec.js';
import type { Neighbourhood, Trials } from '../agent/settings.js';
import { drawsOf, type Draws } from '../draws.js';
import { messageOf } from '../errors.js';
import type { Parameters, Values } from '../parameters.js';
import { Random } from '../random.js';
import { bytesOf, concatenated, copy, numbersOf, stretchesOf } from '../vector.js';
import { Bits } from './bits.js';
import type { Compressor } from './types.js';

const KEY = /^public copies (\d+)$/;

/**
 * Sends Q(v − v̂), where v̂ is the copy of an agent's field that it and its neighbours all keep by adding
 * up what it sent. So a message decodes to the sender's copy, and must be decoded exactly once.
 */
export class PublicCopies implements Codec<Uint8Array> {
  /** By exchange: those of the neighbours, and last the agent's own. */
  private readonly copies: Float64Array[][] = [];
  /** By exchange: the fields as they were yielded. */
  readonly exact: Float64Array[] = [];
  private readonly senders: { name: string; draws: Draws }[];
  private readonly bits = new Bits();
  private readonly random = new Random([]);
  /** By width: one trial's numbers of one field. */
  private readonly scratch = new Map<number, Float64Array>();

  constructor(
    private readonly compressor: Compressor,
    private readonly values: Values<Parameters>,
    seed: number,
    neighbourhood: Neighbourhood,
    private readonly trials: Trials,
  ) {
    this.senders = [...neighbourhood.neighbours, neighbourhood].map(({ index, name }) => ({
      name,
      draws: drawsOf(seed, 'compress', index),
    }));
  }

  private bitsOf(width: number): number {
    const bits = width && this.compressor.bits(width, this.values);
    if (Number.isInteger(bits) && bits >= 0) return bits;
    throw new Error(`the compressor ${this.compressor.name} declares ${bits} bits`);
  }

  byteLength(widths: number[], trials: number): number {
    return Math.ceil((trials * widths.reduce((sum, width) => sum + this.bitsOf(width), 0)) / 8);
  }

  allocate(byteLength: number): Uint8Array {
    return new Uint8Array(byteLength);
  }

  copyOf({ exchange, length }: Layout, sender = this.senders.length - 1): Float64Array {
    return (this.copies[exchange] ??= this.senders.map(() => new Float64Array(length)))[sender];
  }

  /** Turns the bits and the generator to each trial of a field. `at` is its place among all numbers. */
  private eachTrial(
    payload: Uint8Array,
    { starts, widths }: Layout,
    [sender, sequence, field]: number[],
    visit: (numbers: Float64Array, at: number) => void,
  ): void {
    const { trials, scratch } = this;
    const [width, count] = [widths[field], this.bitsOf(widths[field])];
    const numbers = scratch.get(width) ?? scratch.set(width, new Float64Array(width)).get(width)!;
    let first = 0;
    for (let f = 0; f < field; f++) first += trials.count * this.bitsOf(widths[f]);
    for (let trial = 0; width > 0 && trial < trials.count; trial++) {
      this.bits.over(payload, first + trial * count, count);
      this.random.restart(this.senders[sender].draws, sequence, trials.first + trial, field);
      visit(numbers, starts[field] + trial * width);
    }
  }

  encode(
    into: Uint8Array,
    layout: Layout,
    field: number,
    vector: Float64Array,
    sequence: number,
  ): void {
    if (!layout.shared[field])
      throw new Error('compress needs fields that are one vector for all neighbours');
    if (field === 0) into.fill(0);
    const exact = (this.exact[layout.exchange] ??= new Float64Array(layout.length));
    copy(exact, layout.starts[field], vector, 0, vector.length);
    const own = this.copyOf(layout);
    this.eachTrial(into, layout, [this.senders.length - 1, sequence, field], (difference, at) => {
      for (let i = 0; i < difference.length; i++) difference[i] = exact[at + i] - own[at + i];
      this.compressor.encode(difference, this.bits, this.values, this.random);
    });
  }

  /** Adds a message to `sum`, or with none only checks it. */
  private unpack(
    payload: Uint8Array,
    layout: Layout,
    sender: number,
    sequence: number,
    sum?: Float64Array,
  ) {
    try {
      const length = this.byteLength(layout.widths, this.trials.count);
      if (payload.length !== length)
        throw new Error(`it has ${payload.length} bytes, not ${length}`);
      for (let field = 0; field < layout.widths.length; field++) {
        this.eachTrial(payload, layout, [sender, sequence, field], (change, at) => {
          this.compressor.decode(change.fill(0), this.bits, this.values, this.random);
          for (let i = 0; sum && i < change.length; i++) sum[at + i] += change[i];
        });
      }
    } catch (error) {
      const what = `the ${this.compressor.name} message of agent ${this.senders[sender].name}`;
      if (error instanceof Error) error.message = `${what} cannot be read: ${messageOf(error)}`;
      throw error;
    }
  }

  check(payload: Uint8Array, layout: Layout, sender: number, sequence: number): void {
    this.unpack(payload, layout, sender, sequence);
  }

  decode(payload: Uint8Array, layout: Layout, sender: number, sequence: number): Float64Array {
    const sum = this.copyOf(layout, sender);
    this.unpack(payload, layout, sender, sequence, sum);
    return sum;
  }

  save(named: Record<string, Uint8Array>): void {
    this.copies.forEach((all, i) => (named[`public copies ${i}`] = bytesOf(concatenated(all))));
  }

  restore(named: Record<string, Uint8Array>): void {
    for (const [name, bytes] of Object.entries(named)) {
      const [, exchange] = KEY.exec(name) ?? [];
      if (!exchange) continue;
      const all = numbersOf(bytes);
      this.copies[+exchange] = stretchesOf(all, all.length / this.senders.length);
    }
  }
}
