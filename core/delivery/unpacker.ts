import type { Packet } from '../agent/protocol.js';
import { largestAge } from '../run-options.js';
import { copy } from '../vector.js';
import type { MessageLayout } from './layout.js';
import type { ExchangeParts } from './outbox.js';
import { NONE, START, type Answer } from './sources.js';

/** Turns the messages that a link's answer names into one array with all fields and trials. */
export class Unpacker {
  /** Every trial's start, where a stand-in may need it. */
  start: Float64Array = new Float64Array(0);
  /** This neighbour has skipped the exchange under way. */
  skipper?: number;
  /** Each exchange has a stand-in from before the first round, and room for each neighbour's numbers. */
  private readonly standIns: Float64Array[] = [];
  private readonly rooms: Float64Array[][] = [];
  /** Whether trials may use messages of different rounds. */
  private readonly late: boolean;

  constructor(
    private readonly parts: ExchangeParts,
    private readonly names: string[],
  ) {
    const { algorithm } = parts.settings;
    this.late = largestAge(algorithm) > 0 || Boolean(algorithm.asynchronous);
  }

  roomFor(j: number, { exchange, length }: MessageLayout): Float64Array {
    return ((this.rooms[exchange] ??= [])[j] ??= new Float64Array(length));
  }

  private standIn({ exchange, length, starts }: MessageLayout): Float64Array {
    if (this.standIns[exchange]) return this.standIns[exchange];
    const numbers = (this.standIns[exchange] = new Float64Array(length));
    if (starts[1] === this.start.length) numbers.set(this.start);
    return numbers;
  }

  /** The agent's own trials that a round's message has. */
  private carried(j: number, round: number, { payload, trials }: Packet, layout: MessageLayout) {
    const { allTrials, arcs, rowOf } = this.parts;
    if (payload.length === 0 && layout.length > 0) return [];
    if (trials) return allTrials.filter((trial) => trials[trial]);
    if (!arcs || arcs.rows === 1 || arcs.lossy) return allTrials;
    const heard = allTrials.filter((trial) => arcs.heard(round, j, rowOf(trial)));
    return heard.length === allTrials.length ? allTrials : heard;
  }

  /** Throws for a message that has just come and is damaged, if the agent can tell yet. */
  check(end: Answer, packet: Packet, layout?: MessageLayout): void {
    const { codec, arcs, settings, allTrials: carried } = this.parts;
    const { sequence, payload, trials } = packet;
    const exchange = sequence % settings.exchanges;
    if (!codec && payload.length % 8 !== 0)
      throw new Error('a message is not a whole number of doubles');
    if (trials && trials.length !== settings.trials)
      throw new Error('a message lists other trials than the run has');
    if (payload.length === 0 || trials || (arcs && arcs.rows > 1 && !arcs.lossy)) return;
    if (payload.length !== (end.lengths[exchange] ?? payload.length))
      throw new Error('a message has another length than before');
    if (layout) codec?.check(payload, { layout, sequence, j: end.j, carried, isUsed: () => false });
    end.lengths[exchange] = payload.length;
  }

  /** One that skips alone does not take what it was sent, and its sender cannot tell in time. */
  requireTogether(where: string): void {
    if (this.skipper === undefined) return;
    const name = this.names[this.skipper];
    throw new Error(`agent ${name} skipped this exchange. ${where}, all must skip together`);
  }

  private checkLength(j: number, length: number, layout: MessageLayout, carried: number[]): void {
    const wanted = (layout.length * carried.length) / this.parts.trials.count;
    if (length !== wanted)
      throw new Error(`agent ${this.names[j]} sent ${length} numbers, not ${wanted}`);
  }

  /**
   * Only the trials that hear the neighbour have their numbers. A trial that its sender left out gets the
   * answer NONE. Gives undefined if no trial hears it.
   */
  unpack(end: Answer, layout: MessageLayout, round: number): Float64Array | undefined {
    const { allTrials, rowOf, codec } = this.parts;
    const { j, rounds } = end;
    if (this.late && rounds.length > 1) return this.pieceTogether(end, layout);
    const used = rounds.length === 1 ? rounds[0] : round;
    if (used === START) return this.standIn(layout);
    const isUsed = (trial: number) => rounds[rowOf(trial)] !== NONE;
    if (rounds.length === 1 ? used === NONE : !allTrials.some(isUsed)) return undefined;
    const message = end.get(used, layout.exchange)!;
    const carried = this.carried(j, used, message, layout);
    if (carried.length === 0 && !message.trials) this.skipper = j;
    if (codec) {
      this.requireTogether('Under compress');
      for (const trial of allTrials)
        if (carried !== allTrials && !carried.includes(trial)) rounds[rowOf(trial)] = NONE;
      return codec.decode(message.payload, {
        layout,
        sequence: message.sequence,
        j,
        carried,
        isUsed,
      });
    }
    if (carried !== allTrials) return this.pieceTogether(end, layout, carried);
    this.checkLength(j, message.numbers.length, layout, carried);
    return message.numbers;
  }

  private pieceTogether(end: Answer, layout: MessageLayout, known?: number[]): Float64Array {
    const { allTrials, rowOf } = this.parts;
    const { j, rounds } = end;
    const { starts, widths } = layout;
    const out = this.roomFor(j, layout);
    let [last, numbers, carried, place] = [NONE, out, allTrials, 0];
    for (let trial = 0; trial < allTrials.length; trial++) {
      const round = rounds[rowOf(trial)];
      if (round === NONE) continue;
      if (round !== last) {
        const message = round === START ? undefined : end.get(round, layout.exchange)!;
        numbers = message?.numbers ?? this.standIn(layout);
        carried = message ? (known ?? this.carried(j, round, message, layout)) : allTrials;
        this.checkLength(j, numbers.length, layout, carried);
        last = round;
        place = 0;
      }
      if (carried === allTrials) place = trial;
      while (carried[place] < trial) place++;
      if (carried[place] !== trial) {
        rounds[rowOf(trial)] = NONE;
        continue;
      }
      for (let f = 0, at = 0; f < widths.length; at += carried.length * widths[f++])
        copy(out, starts[f] + trial * widths[f], numbers, at + place * widths[f], widths[f]);
    }
    return out;
  }
}
