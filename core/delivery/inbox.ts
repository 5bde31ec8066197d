import type { Heard } from '../agent/recorder.js';
import type { Neighbourhood } from '../agent/settings.js';
import { COUNTER } from '../measurement/measurement.js';
import type { Arcs } from '../schedule/types.js';
import { addScaled, addTwiceScaled, combine, copy, copyScaled } from '../vector.js';
import { fixedArcs } from './active-arcs.js';
import type { Combination, OpenExchange } from './codec.js';
import { checkCombinable, type MessageLayout } from './layout.js';
import type { MissingReadGuard } from './missing-read-guard.js';
import type { ExchangeParts, Outbox } from './outbox.js';
import { ONLY_PUSHED, type Sums } from './running-sums.js';
import { NONE, START, type Answer } from './sources.js';
import type { Unpacker } from './unpacker.js';

const NOTHING = new Float64Array(0);
const NO_SUMS: undefined[] = [];

/** The messages of one exchange, as the algorithm sees them. Sums follow agent order, and never arrival. */
export class Inbox implements Heard, OpenExchange {
  layout!: MessageLayout;
  private round = 0;
  private readonly ends: Answer[];
  /** The agent's own place among itself and its neighbours. */
  private readonly ownPlace: number;
  /** A mix sums these messages, with these weights on a graph that never changes. */
  private readonly terms: Float64Array[];
  private readonly weights: number[];
  /** Whether every trial hears every neighbour. */
  private complete = true;
  private sums: (Sums | undefined)[] = NO_SUMS;
  private readonly pushed = new Set<number>();
  private fixed?: Arcs;
  /** Whether messages of different rounds can bring weights that do not belong together. */
  private readonly mixesRounds: boolean;

  constructor(
    private readonly parts: ExchangeParts,
    private readonly neighbourhood: Neighbourhood,
    private readonly outbox: Outbox,
    private readonly unpacker: Unpacker,
    private readonly guard: MissingReadGuard,
  ) {
    const { index, weight, neighbours, phases = [] } = neighbourhood;
    const { algorithm, edges } = parts.settings;
    this.ends = parts.transport.ends;
    this.ownPlace = neighbours.filter((neighbour) => neighbour.index < index).length;
    this.weights = neighbours.map(({ weight }) => weight).toSpliced(this.ownPlace, 0, weight);
    this.terms = this.weights.map(() => NOTHING);
    this.mixesRounds = Boolean(algorithm.linkDelay && (phases.length > 1 || edges));
  }

  /** Takes up the messages that the sources have chosen. */
  open(round: number, layout: MessageLayout): void {
    const { terms, ownPlace, own } = this;
    this.round = round;
    this.layout = layout;
    this.sums = this.parts.sums?.of(layout.exchange, layout.widths.length) ?? NO_SUMS;
    this.complete = true;
    this.unpacker.skipper = undefined;
    for (const end of this.ends) {
      terms[end.j < ownPlace ? end.j : end.j + 1] = this.unpacker.unpack(end, layout, round) ?? own;
      for (const used of end.rounds) if (used === NONE) this.complete = false;
    }
  }

  get own(): Float64Array {
    return this.outbox.yieldedFor(0);
  }

  get arcs(): Arcs {
    return this.parts.arcs?.current ?? (this.fixed ??= fixedArcs(this.neighbourhood));
  }

  fields(j: number): Float64Array {
    return this.terms[j < this.ownPlace ? j : j + 1];
  }

  private roundFrom(j: number, trial: number): number {
    return this.ends[j].rounds[this.parts.rowOf(trial)];
  }

  hears(j: number, trial: number): boolean {
    return this.roundFrom(j, trial) !== NONE;
  }

  reaches(j: number, trial: number): boolean {
    return this.outbox.reaches(j, trial);
  }

  private field(numbers: Float64Array, field: number): Float64Array {
    const { starts } = this.layout;
    if (!(field + 1 < starts.length)) throw new Error(`the message has no field ${field}`);
    return starts.length === 2 ? numbers : numbers.subarray(starts[field], starts[field + 1]);
  }

  mix(out: Float64Array, field = 0): void {
    if (this.sums[field]) throw new Error(ONLY_PUSHED);
    this.combine(out, 'mix', field);
  }

  push(out: Float64Array, field = 0): void {
    this.combine(out, 'push', field);
  }

  private combine(out: Float64Array, kind: Combination, field: number): void {
    const { codec, sums, knowsArrivals } = this.parts;
    checkCombinable(this.layout, field, out);
    if (codec) return codec.combine(out, kind, field, this);
    if (kind === 'push' && knowsArrivals) this.unpacker.requireTogether('Where shares are pushed');
    if (kind === 'push' && sums) {
      if (!this.sums[field]) this.openSums(field);
      this.pushed.add(field);
    }
    this.sum(out, kind, field, this.own);
  }

  sum(out: Float64Array, kind: Combination, field: number, own: Float64Array): void {
    const { arcs, trials } = this.parts;
    this.terms[this.ownPlace] = own;
    const usual = !arcs && this.complete && this.outbox.reachedAll && !this.sums[field];
    if (usual) return this.sumOfAll(out, field);
    // Adding to −0 changes no number, as on the usual way. Where links change, a sum has always begun at 0.
    out.fill(arcs ? 0 : -0);
    const stretches = this.ends[0]?.rounds.length > 1 ? trials.count : 1;
    for (let trial = 0; trial < stretches; trial++)
      this.sumOfSome(out, kind, field, trial, out.length / stretches);
  }

  private sumOfAll(out: Float64Array, field: number): void {
    const { weights, terms } = this;
    const first = this.field(terms[0], field);
    // Two more terms in each pass give the same bits as one at a time, with less traffic to memory.
    let k = 1;
    for (; k + 1 < weights.length; k += 2) {
      const [one, other] = [this.field(terms[k], field), this.field(terms[k + 1], field)];
      combine(
        out,
        k === 1 ? weights[0] : 1,
        k === 1 ? first : out,
        weights[k],
        one,
        weights[k + 1],
        other,
      );
    }
    if (k === 1) copyScaled(out, 0, weights[0], first, 0, out.length);
    if (k < weights.length) addScaled(out, out, weights[k], this.field(terms[k], field));
  }

  private sumOfSome(
    out: Float64Array,
    kind: Combination,
    field: number,
    trial: number,
    width: number,
  ) {
    const { terms, ownPlace } = this;
    const at = trial * width;
    const from = this.layout.starts[field] + at;
    const heard = this.sums[field]?.heard;
    const scale = kind === 'mix' ? this.mixScale(trial) : 1;
    for (let k = 0; k < terms.length; k++) {
      const term = terms[k];
      const j = k < ownPlace ? k : k - 1;
      const round = k === ownPlace ? this.round : this.roundFrom(j, trial);
      if (round === NONE || (heard && round === START)) continue;
      const weight =
        k === ownPlace ? this.ownWeight(kind, trial) : scale * this.weightOf(kind, j, round);
      if (!heard || k === ownPlace) addTwiceScaled(out, at, 1, weight, term, from, width);
      else
        for (let i = 0; i < width; i++) out[at + i] += weight * (term[from + i] - heard[j][at + i]);
    }
  }

  private weightOf(kind: Combination, j: number, round: number): number {
    const { arcs, sums } = this.parts;
    if (!arcs) return this.neighbourhood.neighbours[j].weight;
    if (kind === 'push') return sums ? arcs.firstPush('inbound', j) : arcs.arcFrom(j, round).push;
    return arcs.arcFrom(j, this.mixesRounds ? round : this.round).pull;
  }

  /** What the messages that a trial uses weigh together. */
  private heardWeight(trial: number): number {
    let sum = 0;
    for (const { j } of this.ends)
      if (this.hears(j, trial)) sum += this.weightOf('mix', j, this.roundFrom(j, trial));
    return sum;
  }

  private mixScale(trial: number): number {
    return this.mixesRounds ? 1 / Math.max(1, this.heardWeight(trial)) : 1;
  }

  /** The weight of an absent arc stays with the agent. */
  private ownWeight(kind: Combination, trial: number): number {
    if (kind === 'mix' && this.mixesRounds) return Math.max(0, 1 - this.heardWeight(trial));
    const { arcs, ends } = this;
    const row = this.parts.rowOf(trial);
    let weight = kind === 'mix' ? arcs.pull : arcs.push;
    let alone = true;
    for (const { j, pull, push } of kind === 'mix' ? arcs.inbound : arcs.outbound) {
      if (kind === 'mix' ? ends[j].rounds[row] !== NONE : ends[j].sends[row]) alone = false;
      else weight += kind === 'mix' ? pull : push;
    }
    // The sum would be 1 only to rounding.
    return alone ? 1 : weight;
  }

  /** Calls back with the stretch of a field that each trial has. */
  private eachTrial(
    field: number,
    visit: (trial: number, at: number, width: number) => void,
  ): void {
    const width = this.layout.widths[field];
    for (const trial of this.parts.allTrials) visit(trial, trial * width, width);
  }

  private openSums(field: number): void {
    const { exchange, starts } = this.layout;
    const { sent } = this.parts.sums!.open(exchange, field, starts[field + 1] - starts[field]);
    for (const { j, sends } of this.ends)
      this.eachTrial(field, (trial, at, width) => {
        if (sends[this.parts.rowOf(trial)]) copy(sent[j], at, this.own, starts[field] + at, width);
      });
  }

  /** Must be called once the algorithm is done with the messages. */
  close(): void {
    const { pushed } = this;
    this.sums.forEach((sums, field) => {
      if (!sums) return;
      if (!pushed.has(field)) throw new Error(ONLY_PUSHED);
      for (const { j } of this.ends) this.settle(sums, field, j);
    });
    if (pushed.size > 0) pushed.clear();
  }

  /**
   * Where both ends know which messages are used, they count a sum from the last of those. In a burst of
   * drops a share halves in each round, and a difference of ever-growing sums would lose it to rounding.
   */
  private settle({ sent, heard }: Sums, field: number, j: number): void {
    const start = this.layout.starts[field];
    this.eachTrial(field, (trial, at, width) => {
      if (this.parts.knowsArrivals) {
        if (this.reaches(j, trial)) sent[j].fill(0, at, at + width);
      } else if (this.roundFrom(j, trial) >= 0)
        copy(heard[j], at, this.fields(j), start + at, width);
    });
  }

  has(j: number, trial?: number): boolean {
    this.guard.asked(trial);
    return this.hears(j, trial ?? 0);
  }

  weight(j: number, trial?: number): number {
    if (!this.has(j, trial)) return 0;
    return this.mixScale(trial ?? 0) * this.weightOf('mix', j, this.roundFrom(j, trial ?? 0));
  }

  /** Where a trial lacks the message, what the agent itself had for that neighbour stands in. */
  from(j: number, field = 0): Float64Array {
    if (this.parts.codec)
      throw new Error(
        'compress needs an algorithm that only mixes or pushes, and this one calls received.from',
      );
    const theirs = this.field(this.fields(j), field);
    if (this.sums[field]) throw new Error(ONLY_PUSHED);
    if (this.complete || !this.ends[j].rounds.includes(NONE)) return theirs;
    this.guard.missed(j);
    const out = this.field(this.unpacker.roomFor(j, this.layout), field);
    const own = this.field(this.outbox.yieldedFor(j), field);
    this.eachTrial(field, (trial, at, width) =>
      copy(out, at, this.hears(j, trial) ? theirs : own, at, width),
    );
    return out;
  }

  age(j: number, trial = 0): number {
    return this.hears(j, trial) ? this.round - this.roundFrom(j, trial) : 0;
  }

  /** Adds the ages of the messages that are used to the counters. */
  countAges(bound: number): void {
    const { counters, allTrials } = this.parts;
    for (const { j } of this.ends) {
      for (const trial of allTrials) {
        if (!this.hears(j, trial)) continue;
        const age = this.age(j, trial);
        counters[COUNTER.ageSum] += age;
        counters[COUNTER.ageCount]++;
        if (age > counters[COUNTER.ageMax]) counters[COUNTER.ageMax] = age;
        if (age === bound && bound > 0) counters[COUNTER.atBound]++;
      }
    }
  }
}
