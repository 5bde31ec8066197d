import { addTwiceScaled, copy } from '../vector.js';
import { Inbox, type InboxParts } from './inbox.js';
import type { Links } from './links.js';
import type { RunningSums, Sums } from './running-sums.js';

/** An inbox for links that go one way or change. */
export class ScheduledInbox extends Inbox {
  /** By exchange and neighbour: room for all trials of a message. */
  private readonly unpacked: Float64Array[][] = [];
  /** The fields that have been pushed in this exchange. */
  private readonly pushed = new Set<number>();

  constructor(
    parts: InboxParts,
    private readonly links: Links,
    private readonly sums: RunningSums | undefined,
  ) {
    super(parts);
  }

  private roomFor(j: number): Float64Array {
    return ((this.unpacked[this.exchange] ??= [])[j] ??= new Float64Array(this.layout.length));
  }

  /** Only the trials that hear it are meant: the others' numbers are left as they are. */
  protected override termOf(j: number): Float64Array {
    const { links, round, exchange } = this;
    const rows = links.rowsFrom(j);
    if (rows === 0) return this.own;
    if (rows === links.rows || links.lossy) return this.message(j, round, exchange);
    const { starts, widths } = this.layout;
    const out = this.roomFor(j);
    const packed = this.payloadFrom(j, round, exchange) as Float64Array;
    let at = 0;
    widths.forEach((width, f) => {
      for (let trial = 0; trial < this.trials; trial++) {
        if (!links.hears(j, trial)) continue;
        copy(out, starts[f] + trial * width, packed, at, width);
        at += width;
      }
    });
    this.checkLength(j, packed.length, at);
    return out;
  }

  override hears(j: number, trial: number): boolean {
    return this.links.hears(j, trial);
  }

  protected override weightOf(j: number): number {
    return this.links.arcs.inbound.find((arc) => arc.j === j)!.pull;
  }

  /** Where a trial lacks the message, what the agent itself had for that neighbour stands in. */
  override from(j: number, field = 0): Float64Array {
    const { links, trials } = this;
    const theirs = super.from(j, field);
    this.checkPlain(field);
    if (links.rowsFrom(j) === links.rows) return theirs;
    this.parts.reads.missed(j);
    const out = this.field(this.roomFor(j), field);
    const own = this.field(this.yieldedFor(j), field);
    const width = out.length / trials;
    for (let trial = 0, at = 0; trial < trials; trial++, at += width)
      copy(out, at, links.hears(j, trial) ? theirs : own, at, width);
    return out;
  }

  private checkPlain(field: number): void {
    if (this.sums?.of(this.exchange)[field]) throw new Error(ONLY_PUSHED);
  }

  override mix(out: Float64Array, field = 0): void {
    this.checkPlain(field);
    this.combine('pull', out, field);
  }

  override push(out: Float64Array, field = 0): void {
    const { sums, exchange, links } = this;
    const own = this.sharedField(out, field);
    this.pushed.add(field);
    if (sums && !sums.of(exchange)[field])
      sums
        .open(exchange, field, own.length)
        .sent.forEach((sum, j) => links.rowsTo(j) && sum.set(own));
    this.combine('push', out, field, sums?.of(exchange)[field]!.heard);
  }

  /** Summed in agent order. With `earlier`, a neighbour's term is what its running sum has gained. */
  private combine(
    kind: 'pull' | 'push',
    out: Float64Array,
    field: number,
    earlier?: Float64Array[],
  ) {
    const { links, trials, ownPlace } = this;
    const own = this.sharedField(out, field);
    const stretches = links.rows === 1 ? 1 : trials;
    const width = out.length / stretches;
    const addOwn = () => {
      for (let trial = 0, at = 0; trial < stretches; trial++, at += width)
        addTwiceScaled(out, at, 1, links.ownWeight(kind, trial), own, at, width);
    };
    out.fill(0);
    let ownIsDue = true;
    for (const arc of links.arcs.inbound) {
      const { j, [kind]: weight } = arc;
      if (ownIsDue && j >= ownPlace) addOwn();
      ownIsDue &&= j < ownPlace;
      if (links.rowsFrom(j) === 0) continue;
      const [term, last] = [this.field(this.fields(j), field), earlier?.[j]];
      for (let trial = 0, at = 0; trial < stretches; trial++, at += width) {
        if (!links.hears(j, trial)) continue;
        if (last) for (let i = at; i < at + width; i++) out[i] += weight * (term[i] - last[i]);
        else addTwiceScaled(out, at, 1, weight, term, at, width);
      }
    }
    if (ownIsDue) addOwn();
  }

  override close(): void {
    const { pushed } = this;
    this.sums?.of(this.exchange).forEach((sums, field) => {
      if (!pushed.has(field)) throw new Error(ONLY_PUSHED);
      if (this.links.foreseesDeliveries) this.restart(sums!, field);
      else this.remember(sums!, field);
    });
    if (pushed.size > 0) pushed.clear();
  }

  private remember({ heard }: Sums, field: number): void {
    const width = this.layout.widths[field];
    for (const { j } of this.links.arcs.inbound) {
      const theirs = this.field(this.fields(j), field);
      for (let trial = 0, at = 0; trial < this.trials; trial++, at += width)
        if (this.links.hears(j, trial)) copy(heard[j], at, theirs, at, width);
    }
  }

  /**
   * Both ends count a sum from the last message that arrived. In a burst of drops a share halves in each
   * iteration, and a difference of ever-growing sums would lose it to rounding.
   */
  private restart({ sent }: Sums, field: number): void {
    const width = this.layout.widths[field];
    for (const { j } of this.links.arcs.outbound) {
      const delivered = this.links.deliveriesTo(j);
      for (let trial = 0, at = 0; trial < this.trials; trial++, at += width)
        if (delivered[trial]) sent[j].fill(0, at, at + width);
    }
  }
}

const ONLY_PUSHED =
  'where messages can be missed, a pushed field travels as a running sum. Push it in every iteration, and yield it a second time to mix or read it';
