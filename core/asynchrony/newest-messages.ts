import type { BlockOptions } from '../agent/block.js';
import type { RunSettings } from '../agent/settings.js';
import type { StateTree } from '../agent/state.js';
import { ActiveArcs } from '../delivery/active-arcs.js';
import { MessageBuffer } from '../delivery/buffer.js';
import type { Exchanges } from '../delivery/delivery.js';
import { Inbox } from '../delivery/inbox.js';
import type { MessageLayout } from '../delivery/layout.js';
import { MissingReadGuard } from '../delivery/missing-read-guard.js';
import { Outbox, type ExchangeParts } from '../delivery/outbox.js';
import { RunningSums } from '../delivery/running-sums.js';
import { NONE, START, type Answer, type MessageSource } from '../delivery/sources.js';
import { Unpacker } from '../delivery/unpacker.js';
import { COUNTER, COUNTERS } from '../measurement/measurement.js';
import { wireBytes } from '../network/framing.js';
import type { Fields, Received, Recipients } from '../plugin.js';
import { scheduleOf } from '../schedule/random.js';

/** Takes a message for the j-th neighbour, and holds it if it keeps it. `bytes` are one trial's on the wire. */
export type Send = (j: number, message: MessageBuffer, bytes: number) => void;

/** One neighbour's newest message of each exchange. Its round is the agent's own in which it was first at hand. */
class Newest implements Answer {
  readonly rounds: number[];
  readonly sends: number[];
  readonly lengths: number[] = [];
  readonly messages: (MessageBuffer | undefined)[] = [];
  readonly since: number[];
  isLost = false;

  constructor(
    readonly j: number,
    rows: number,
    exchanges: number,
  ) {
    this.rounds = new Array<number>(rows).fill(0);
    this.sends = new Array<number>(rows).fill(0);
    this.since = new Array<number>(exchanges).fill(START);
  }

  get(_round: number, exchange: number): MessageBuffer | undefined {
    return this.messages[exchange];
  }
}

/** The exchanges of an agent that never waits: each uses the newest message that it has been given. */
export class NewestMessages implements Exchanges, MessageSource {
  readonly counters = new Float64Array(COUNTERS);
  readonly guard: MissingReadGuard;
  readonly free: MessageBuffer[] = [];
  readonly ends: Newest[];
  readonly unpacker: Unpacker;
  /** The exchange that was last posted. */
  layout!: MessageLayout;
  private readonly settings: RunSettings;
  private readonly parts: ExchangeParts;
  private readonly outbox: Outbox;
  private readonly inbox: Inbox;
  /** Whether a lost neighbour is left out, or its last message is used on. */
  private readonly leavesOut: boolean;
  /** These count the iterations with links, and the messages to handlers, of this incarnation. */
  private round = 0;
  private sentAlone = 0;

  constructor(
    { settings, catalogue, trials, members: [{ neighbourhood }] }: BlockOptions,
    private readonly carry: Send,
  ) {
    const { neighbours, phases } = neighbourhood;
    const { name, force, neighbourTimeoutMs } = settings.algorithm;
    const { selective = false } = catalogue.algorithm(name);
    const rows = selective ? settings.trials : 1;
    const arcs =
      phases && new ActiveArcs(scheduleOf(settings, neighbourhood), phases, neighbours.length);
    arcs?.moveTo(0);
    this.settings = settings;
    this.leavesOut = Boolean(neighbourTimeoutMs);
    this.ends = neighbours.map((_, j) => new Newest(j, rows, settings.exchanges));
    this.parts = {
      settings,
      trials,
      transport: {
        ends: this.ends,
        free: this.free,
        // A neighbour that is told nothing keeps the last message.
        send: ({ j }, message, bytes) => bytes > 0 && carry(j, message, bytes),
      },
      sources: [this],
      counters: this.counters,
      allTrials: Array.from({ length: trials.count }, (_, trial) => trial),
      rowOf: (trial) => (rows === 1 ? 0 : trials.first + trial),
      selective,
      knowsArrivals: false,
      arcs,
      sums: new RunningSums(neighbours.length),
    };
    this.guard = new MissingReadGuard(neighbourhood, Boolean(force), rows > 1);
    this.outbox = new Outbox(this.parts);
    this.unpacker = new Unpacker(
      this.parts,
      neighbours.map((it) => it.name),
    );
    this.inbox = new Inbox(this.parts, neighbourhood, this.outbox, this.unpacker, this.guard);
  }

  get state(): StateTree {
    return { sums: this.parts.sums!.state };
  }

  setStart(w: Float64Array): void {
    this.unpacker.start = w.slice();
  }

  /** It takes over the caller's hold on the message. */
  adopt(j: number, message: MessageBuffer): void {
    const { messages, since } = this.ends[j];
    const exchange = message.sequence % this.settings.exchanges;
    messages[exchange]?.release();
    messages[exchange] = message;
    since[exchange] = this.round;
  }

  setLost(j: number, isLost: boolean): void {
    const end = this.ends[j];
    end.isLost = isLost;
    if (isLost && this.leavesOut) end.since.fill(NONE);
  }

  limitSending(answer: Answer): void {
    this.parts.arcs?.limitSending(answer);
    if (this.leavesOut && this.ends[answer.j].isLost) answer.sends.fill(0);
  }

  choose({ j, rounds }: Answer, _round: number, exchange: number): boolean {
    const end = this.ends[j];
    const isLeftOut = (this.leavesOut && end.isLost) || this.parts.arcs?.heard(0, j, 0) === false;
    const since = isLeftOut ? NONE : end.since[exchange];
    for (let row = 0; row < rounds.length; row++) rounds[row] = since;
    return true;
  }

  post(exchange: number, fields: Fields, to?: Recipients): void {
    this.layout = this.outbox.post(this.round, exchange, fields, to);
    this.outbox.count();
  }

  send(): void {
    this.outbox.send(0);
  }

  /** Of the last message to the j-th neighbour and the one that it has replaced, only one is traffic. */
  uncount(j: number): void {
    const { outbox } = this;
    outbox.count(
      outbox.sentRows.map((rows, l) => (l === j ? rows : 0)),
      -1,
    );
  }

  sendTo(j: number, exchange: number, v: Float64Array): boolean {
    const { settings, counters, parts } = this;
    if (this.ends[j].isLost || parts.arcs?.sends(j, 0) === false) return false;
    const sequence = this.sentAlone++ * settings.exchanges + exchange;
    const message = MessageBuffer.take(this.free, sequence, v.byteLength);
    const trialPayload = v.byteLength / parts.trials.count;
    const bytes = wireBytes(trialPayload);
    message.numbers.set(v);
    counters[COUNTER.messages]++;
    counters[COUNTER.bytes] += bytes;
    counters[COUNTER.wireBytes] += wireBytes(trialPayload * settings.trials);
    this.carry(j, message, bytes);
    message.release();
    return true;
  }

  open(): Received {
    const { inbox, round, layout } = this;
    for (const end of this.ends) this.choose(end, round, layout.exchange);
    inbox.open(round, layout);
    inbox.countAges(Infinity);
    return inbox;
  }

  close(): void {
    this.inbox.close();
  }

  endRound(): void {
    this.round++;
  }
}
