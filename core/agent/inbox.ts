import type { Received } from '../plugin.js';
import { addScaled, combine, copy, copyScaled } from '../vector.js';
import type { Codec, Payload } from './codec.js';
import type { Mailbox } from './mailbox.js';
import type { Outbox, Shape } from './outbox.js';
import type { Reads } from './reads.js';
import type { Neighbourhood } from './settings.js';
import type { Staleness } from './staleness.js';

const NOTHING = new Float64Array(0);

export interface InboxParts {
  neighbourhood: Neighbourhood;
  outbox: Outbox;
  mailbox: Mailbox;
  staleness: Staleness;
  codec: Codec;
  reads: Reads;
  exchanges: number;
  trials: number;
  /** Of every trial, where messages can be stale. */
  start: Float64Array;
}

/** The messages of one exchange, as the algorithm sees them, on an undirected graph that never changes. */
export class Inbox implements Received {
  /** The agent's own place among itself and its neighbours, in agent order. */
  protected readonly ownPlace: number;
  protected readonly trials: number;
  layout!: Shape;
  protected round = 0;
  protected exchange = 0;
  /** The agent's own message and its neighbours', in agent order: sums never follow arrival. */
  private readonly terms: Float64Array[];
  private readonly weights: Float64Array;
  /** By exchange: round −1, and each neighbour's message put together from several rounds. */
  private readonly initial: Float64Array[] = [];
  private readonly pieced: Float64Array[][] = [];

  // Those that every exchange reads are fields, which spares a large simulation a cache miss.
  private readonly outbox: Outbox;
  private readonly mailbox: Mailbox;
  private readonly staleness: Staleness;
  private readonly codec: Codec;
  private readonly exchanges: number;

  constructor(protected readonly parts: InboxParts) {
    ({ outbox: this.outbox, mailbox: this.mailbox, staleness: this.staleness } = parts);
    ({ codec: this.codec, exchanges: this.exchanges } = parts);
    const { index, weight, neighbours } = parts.neighbourhood;
    this.trials = parts.trials;
    this.ownPlace = neighbours.filter((neighbour) => neighbour.index < index).length;
    const theirs = neighbours.map(({ weight }) => weight);
    this.weights = Float64Array.from(theirs.toSpliced(this.ownPlace, 0, weight));
    this.terms = Array.from(this.weights, () => NOTHING);
  }

  /** Takes up the messages that staleness has chosen. */
  open(round: number, exchange: number): void {
    const { terms, ownPlace } = this;
    this.round = round;
    this.exchange = exchange;
    this.layout = this.outbox.layouts[exchange];
    terms[ownPlace] = this.yieldedFor(0);
    for (let j = 0; j < terms.length - 1; j++) terms[j < ownPlace ? j : j + 1] = this.termOf(j);
  }

  /** Once the algorithm is done with them. */
  close(): void {}

  protected get own(): Float64Array {
    return this.terms[this.ownPlace];
  }

  /** The agent's own message, decoded as its neighbours do. */
  protected yieldedFor(j: number): Float64Array {
    const { outbox, codec } = this;
    const sequence = outbox.next - 1;
    return codec.decode(outbox.yielded(sequence, j), this.layout, this.terms.length - 1, sequence);
  }

  protected termOf(j: number): Float64Array {
    const { staleness } = this;
    return staleness.perTrial
      ? this.pieceTogether(j, this.exchange)
      : this.message(j, staleness.rounds[j], this.exchange);
  }

  protected payloadFrom(j: number, round: number, exchange: number): Payload {
    return this.mailbox.get(j, round * this.exchanges + exchange)!;
  }

  protected message(j: number, round: number, exchange: number): Float64Array {
    if (round < 0) return (this.initial[exchange] ??= this.roundBeforeTheFirst());
    const { codec, exchanges } = this;
    const payload = this.payloadFrom(j, round, exchange);
    const fields = codec.decode(payload, this.layout, j, round * exchanges + exchange);
    this.checkLength(j, fields.length, this.layout.length);
    return fields;
  }

  protected checkLength(j: number, length: number, wanted: number): void {
    if (length === wanted) return;
    const { name } = this.parts.neighbourhood.neighbours[j];
    throw new Error(`agent ${name} sent ${length} numbers, not ${wanted}`);
  }

  private roundBeforeTheFirst(): Float64Array {
    const { start } = this.parts;
    const payload = new Float64Array(this.layout.length);
    if (this.layout.starts[1] === start.length) payload.set(start);
    return payload;
  }

  private pieceTogether(j: number, exchange: number): Float64Array {
    const { trials } = this;
    const { starts, widths, length } = this.layout;
    const out = ((this.pieced[exchange] ??= [])[j] ??= new Float64Array(length));
    for (let trial = 0; trial < trials; trial++) {
      const payload = this.message(j, this.staleness.rounds[j * trials + trial], exchange);
      for (let f = 0; f < widths.length; f++) {
        const at = starts[f] + trial * widths[f];
        copy(out, at, payload, at, widths[f]);
      }
    }
    return out;
  }

  /** All the fields of the j-th neighbour's message. */
  fields(j: number): Float64Array {
    return this.terms[j < this.ownPlace ? j : j + 1];
  }

  protected field(payload: Float64Array, field: number): Float64Array {
    const { starts } = this.layout;
    if (!(field + 1 < starts.length)) throw new Error(`the message has no field ${field}`);
    return starts.length === 2 ? payload : payload.subarray(starts[field], starts[field + 1]);
  }

  private term(k: number, field: number): Float64Array {
    return this.field(this.terms[k], field);
  }

  /** One term of a field that can be combined into `out`: the agent's own by default. */
  protected sharedField(out: Float64Array, field: number, k = this.ownPlace): Float64Array {
    const term = this.term(k, field);
    if (this.layout.shared[field] && out.length === term.length) return term;
    throw new Error('mix and push need a field that all neighbours got, and a vector of its size');
  }

  mix(out: Float64Array, field = 0): void {
    const { weights } = this;
    const first = this.sharedField(out, field, 0);
    // Two more terms in each pass give the same bits as one at a time, with less traffic to memory.
    let k = 1;
    for (; k + 1 < weights.length; k += 2) {
      const weight = k === 1 ? weights[0] : 1;
      const sum = k === 1 ? first : out;
      combine(
        out,
        weight,
        sum,
        weights[k],
        this.term(k, field),
        weights[k + 1],
        this.term(k + 1, field),
      );
    }
    if (k === 1) copyScaled(out, 0, weights[0], first, 0, out.length);
    if (k < weights.length) addScaled(out, out, weights[k], this.term(k, field));
  }

  /** Symmetric weights serve for both. */
  push(out: Float64Array, field = 0): void {
    this.mix(out, field);
  }

  hears(_j: number, _trial: number): boolean {
    return true;
  }

  has(j: number, trial?: number): boolean {
    this.parts.reads.asked(trial);
    return this.hears(j, trial ?? 0);
  }

  protected weightOf(j: number): number {
    return this.parts.neighbourhood.neighbours[j].weight;
  }

  weight(j: number, trial?: number): number {
    return this.has(j, trial) ? this.weightOf(j) : 0;
  }

  from(j: number, field = 0): Float64Array {
    return this.field(this.fields(j), field);
  }

  age(j: number, trial = 0): number {
    const { rounds, perTrial } = this.staleness;
    return this.hears(j, trial) ? this.round - rounds[perTrial ? j * this.trials + trial : j] : 0;
  }
}
