import type { Received } from '../plugin.js';
import { addScaled, addTwiceScaled, combine, copy, copyScaled } from '../vector.js';
import type { Codec, Layout, Payload } from './codec.js';
import { ownPlace, type Links } from './links.js';
import type { Mailbox } from './mailbox.js';
import type { Neighbourhood } from './settings.js';
import type { Staleness } from './staleness.js';

const NOTHING = new Float64Array(0);

/** The messages of one exchange, as the algorithm sees them. */
export class Inbox implements Received {
  /** The agent's own message and its neighbours', in agent order: sums never follow arrival. */
  private readonly terms: Float64Array[];
  private weights: Float64Array = NOTHING;
  /** Where trials have weights of their own. */
  private weightsByTrial?: Float64Array[];
  private receives?: readonly boolean[];
  private readonly ownPlace: number;
  /** By exchange: round −1, and each neighbour's message put together from several rounds. */
  private readonly initial: Float64Array[] = [];
  private readonly pieced: Float64Array[][] = [];
  private layout: Layout = { starts: [], shared: [], length: 0 };
  private iteration = 0;

  constructor(
    private readonly neighbourhood: Neighbourhood,
    private readonly mailbox: Mailbox,
    private readonly staleness: Staleness,
    private readonly codec: Codec,
    private readonly exchanges: number,
    private readonly trials: number,
    private readonly start: Float64Array,
  ) {
    this.ownPlace = ownPlace(neighbourhood);
    this.terms = Array.from({ length: neighbourhood.neighbours.length + 1 }, () => NOTHING);
  }

  use({ weights, receives }: Links): void {
    this.weights = weights[0];
    this.weightsByTrial = weights.length > 1 ? weights : undefined;
    this.receives = receives;
  }

  /** Whether this iteration has a message from the j-th neighbour. */
  expects(j: number): boolean {
    return this.receives?.[j] ?? true;
  }

  /** Takes up the messages that staleness has chosen. The agent's own is decoded as its neighbours do. */
  open(iteration: number, exchange: number, layout: Layout, sent: Payload): void {
    const { terms, ownPlace, staleness } = this;
    this.iteration = iteration;
    this.layout = layout;
    const own = (terms[ownPlace] = this.codec.decode(sent, layout, terms.length - 1));
    for (let j = 0; j < terms.length - 1; j++) {
      // An absent neighbour's weight is 0, so any vector can stand for its term.
      terms[j < ownPlace ? j : j + 1] = !this.expects(j)
        ? own
        : staleness.perTrial
          ? this.pieceTogether(j, exchange)
          : this.message(j, staleness.rounds[j], exchange);
    }
  }

  private message(j: number, round: number, exchange: number): Float64Array {
    if (round < 0) return (this.initial[exchange] ??= this.roundBeforeTheFirst());
    const { layout } = this;
    const payload = this.mailbox.get(j, round * this.exchanges + exchange)!;
    const fields = this.codec.decode(payload, layout, j);
    if (fields.length !== layout.length) {
      const { name } = this.neighbourhood.neighbours[j];
      throw new Error(`agent ${name} sent ${fields.length} numbers, not ${layout.length}`);
    }
    return fields;
  }

  private roundBeforeTheFirst(): Float64Array {
    const payload = new Float64Array(this.layout.length);
    if (this.layout.starts[1] === this.start.length) payload.set(this.start);
    return payload;
  }

  private pieceTogether(j: number, exchange: number): Float64Array {
    const { trials } = this;
    const { starts, length } = this.layout;
    const out = ((this.pieced[exchange] ??= [])[j] ??= new Float64Array(length));
    for (let trial = 0; trial < trials; trial++) {
      const payload = this.message(j, this.staleness.rounds[j * trials + trial], exchange);
      for (let f = 1; f < starts.length; f++) {
        const width = (starts[f] - starts[f - 1]) / trials;
        const at = starts[f - 1] + trial * width;
        copy(out, at, payload, at, width);
      }
    }
    return out;
  }

  /** All the fields of the j-th neighbour's message. */
  fields(j: number): Float64Array {
    return this.terms[j < this.ownPlace ? j : j + 1];
  }

  private field(payload: Float64Array, field: number): Float64Array {
    const { starts } = this.layout;
    if (!(field + 1 < starts.length)) throw new Error(`the message has no field ${field}`);
    return starts.length === 2 ? payload : payload.subarray(starts[field], starts[field + 1]);
  }

  private term(k: number, field: number): Float64Array {
    return this.field(this.terms[k], field);
  }

  mix(out: Float64Array, field = 0): void {
    const { weights } = this;
    const first = this.term(0, field);
    if (!this.layout.shared[field] || out.length !== first.length) {
      throw new Error('mix needs a field that all neighbours got, and a vector of its size');
    }
    if (this.weightsByTrial) return this.mixByTrial(out, field, this.weightsByTrial);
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

  private mixByTrial(out: Float64Array, field: number, byTrial: Float64Array[]): void {
    const width = out.length / this.trials;
    out.fill(0);
    for (let k = 0; k < this.terms.length; k++) {
      const term = this.term(k, field);
      for (let trial = 0, at = 0; trial < this.trials; trial++, at += width)
        addTwiceScaled(out, at, 1, byTrial[trial][k], term, at, width);
    }
  }

  from(j: number, field = 0): Float64Array {
    return this.field(this.fields(j), field);
  }

  age(j: number, trial = 0): number {
    const { rounds, perTrial } = this.staleness;
    return this.iteration - rounds[perTrial ? j * this.trials + trial : j];
  }
}
