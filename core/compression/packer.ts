import type { Transfer } from '../delivery/codec.js';
import type { MessageLayout } from '../delivery/layout.js';
import { drawsOf, type Draws } from '../draws.js';
import { messageOf } from '../errors.js';
import type { Parameters, Values } from '../parameters.js';
import { Random } from '../random.js';
import type { CodecContext } from '../transforms/types.js';
import { Bits } from './bits.js';
import type { Compressor } from './types.js';

/** The two words of a number that is sent whole. */
const scalar = new DataView(new ArrayBuffer(8));

/** Writes Q(v − v̂) for each field and trial of a message, and adds what it stands for to a public copy v̂. */
export class Packer {
  /** The neighbours, and last the agent itself. */
  private readonly senders: { name: string; draws: Draws }[];
  private readonly firstTrial: number;
  private readonly bits = new Bits();
  private readonly random = new Random([]);
  /** By width: one trial's numbers of one field. */
  private readonly scratch = new Map<number, Float64Array>();

  constructor(
    private readonly compressor: Compressor,
    private readonly values: Values<Parameters>,
    /** Whether a field of one number, such as push-sum's weight, is sent whole. */
    private readonly sparesScalars: boolean,
    { settings, neighbourhood, trials }: CodecContext,
  ) {
    this.firstTrial = trials.first;
    this.senders = [...neighbourhood.neighbours, neighbourhood].map(({ index, name }) => ({
      name,
      draws: drawsOf(settings.seed, 'compress', index),
    }));
  }

  private isWhole(width: number): boolean {
    return width === 1 && this.sparesScalars;
  }

  private bitsOf(width: number): number {
    const bits = this.isWhole(width) ? 64 : width && this.compressor.bits(width, this.values);
    if (Number.isInteger(bits) && bits >= 0) return bits;
    throw new Error(`the compressor ${this.compressor.name} declares ${bits} bits`);
  }

  byteLength({ widths }: MessageLayout, trials: number): number {
    return Math.ceil((trials * widths.reduce((sum, width) => sum + this.bitsOf(width), 0)) / 8);
  }

  /** Turns the bits and the generator to each field of each trial. `at` is its place among all numbers. */
  private eachStretch(
    payload: Uint8Array,
    { layout, sequence, carried }: Transfer,
    sender: number,
    visit: (numbers: Float64Array, at: number, trial: number) => void,
  ): void {
    const { scratch } = this;
    let first = 0;
    layout.widths.forEach((width, field) => {
      if (width === 0) return;
      const count = this.bitsOf(width);
      const numbers = scratch.get(width) ?? scratch.set(width, new Float64Array(width)).get(width)!;
      for (const trial of carried) {
        this.bits.over(payload, first, count);
        this.random.restart(this.senders[sender].draws, sequence, this.firstTrial + trial, field);
        visit(numbers, layout.starts[field] + trial * width, trial);
        first += count;
      }
    });
  }

  /** The agent's own message. Its copy then moves just as the receiver's will. */
  write(into: Uint8Array, exact: Float64Array, copy: Float64Array, transfer: Transfer): void {
    const { bits } = this;
    const own = this.senders.length - 1;
    this.eachStretch(into.fill(0), transfer, own, (difference, at) => {
      if (this.isWhole(difference.length)) {
        scalar.setFloat64(0, exact[at], true);
        for (const byte of [0, 4]) bits.write(scalar.getUint32(byte, true), 32);
        return;
      }
      for (let i = 0; i < difference.length; i++) difference[i] = exact[at + i] - copy[at + i];
      this.compressor.encode(difference, bits, this.values, this.random);
    });
    this.read(into, copy, transfer, own);
  }

  /** Moves a copy by a message, in the trials that use it. With no copy it only checks the message. */
  read(
    payload: Uint8Array,
    copy: Float64Array | undefined,
    transfer: Transfer,
    sender = transfer.j,
  ): void {
    const { bits, compressor } = this;
    try {
      const length = this.byteLength(transfer.layout, transfer.carried.length);
      if (payload.length !== length)
        throw new Error(`it has ${payload.length} bytes, not ${length}`);
      this.eachStretch(payload, transfer, sender, (change, at, trial) => {
        const moves = copy && transfer.isUsed(trial);
        if (this.isWhole(change.length)) {
          for (const byte of [0, 4]) scalar.setUint32(byte, bits.read(32), true);
          if (moves) copy[at] = scalar.getFloat64(0, true);
          return;
        }
        compressor.decode(change.fill(0), bits, this.values, this.random);
        if (moves) for (let i = 0; i < change.length; i++) copy[at + i] += change[i];
      });
    } catch (error) {
      const what = `the ${compressor.name} message of agent ${this.senders[sender].name}`;
      if (error instanceof Error) error.message = `${what} cannot be read: ${messageOf(error)}`;
      throw error;
    }
  }
}
