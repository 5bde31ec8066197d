import type { AgentOptions } from '../agent/agent.js';
import type { Emit, Input, Packet } from '../agent/protocol.js';
import { MessageBuffer } from '../delivery/buffer.js';
import { cutsAt, Link, type AgentConditions, type LinkTotals } from '../network/link.js';
import type { EventLog } from './event-log.js';
import { LogCopies } from './log-copies.js';
import { CREDIT_EVERY, Senders, weightOf } from './senders.js';

/** A message that has come. */
export interface Arrival {
  j: number;
  incarnation: number;
  message: MessageBuffer;
}

/** What the agent must act on between two iterations: a message to a handler, or a neighbour lost or back. */
export type LinkEvent = Arrival | { j: number; isLost: boolean };

/** The newest message of one neighbour in one exchange. */
class Slot {
  /** It is unset once the agent has taken it. */
  message?: MessageBuffer = undefined;
  sequence = -1;
  arrivedMs = NaN;
  /** Over the uses of its messages: their count, and the sum of the times since they came. */
  uses = 0;
  sinceArrivalMs = 0;

  forget(): void {
    this.message?.release();
    this.message = undefined;
    this.arrivedMs = NaN;
  }
}

/** The receiving half of one link. */
class Receiver {
  incarnation = 0;
  isConnected = false;
  /** As the agent has been told, or is about to be. */
  isLost = false;
  /** Whether a cut has lasted for the timeout. */
  hasTimedOut = false;
  /** The weight that this connection has brought, and how much of that has been given as credit. */
  received = 0;
  credited = 0;
}

/** An asynchronous agent's links. Nothing is sent twice, and each connection brings its messages in order. */
export class Links {
  readonly senders: Senders;
  readonly copies?: LogCopies;
  /** In order. */
  readonly events: LinkEvent[] = [];
  /** When a cut next ends or has lasted for the timeout. */
  reviewAt = 0;
  private readonly receivers: Receiver[];
  /** By neighbour, and then by exchange. */
  private readonly slots: Slot[];
  private readonly free: MessageBuffer[] = [];
  private readonly exchanges: number;
  private readonly timeoutMs: number;
  /** Until its first review nothing has been sent, so a connection that ends has lost nothing. */
  private hasStarted = false;

  constructor(
    private readonly options: AgentOptions,
    log: EventLog,
    /** The exchanges before this one are the algorithm's yields, and the rest are its handlers. */
    private readonly yields: number,
    private readonly emit: Emit,
  ) {
    const { settings, members, conditions, reliable } = options;
    const { index, neighbours } = members[0].neighbourhood;
    const { exchanges, seed, algorithm } = settings;
    const others = neighbours.map((it) => it.index);
    const copies = reliable ? undefined : new LogCopies(log, others, emit);
    this.copies = copies;
    this.exchanges = exchanges;
    this.timeoutMs = algorithm.neighbourTimeoutMs || Infinity;
    this.receivers = others.map(() => new Receiver());
    this.slots = Array.from({ length: others.length * exchanges }, () => new Slot());
    this.senders = new Senders(
      others.map((l, j) => new Link(conditions[0].links[j], seed, index, l)),
      options,
      copies,
      emit,
    );
  }

  change({ links }: AgentConditions, now: number): void {
    for (const { j, link } of this.senders.all) link.change(links[j]);
    this.senders.review(now);
    this.reviewAt = now;
  }

  deliver(input: Input & { j: number }, now: number): void {
    const { j } = input;
    if (input.kind === 'closed') return this.close(j);
    // A message may come before the driver says that the neighbour is heard.
    if (input.kind !== 'notice' && !this.receivers[j].isConnected) {
      this.receivers[j].isConnected = true;
      this.receivers[j].hasTimedOut = this.cutsOf(j, now).hasTimedOut;
      this.update(j);
    }
    if (input.kind === 'message') return this.receive(j, input.packet, now);
    if (input.kind !== 'notice') return;
    const { credit, log } = input.notice;
    if (log) this.hearOf(j, log.incarnation);
    if (log) this.copies!.keep(j, log);
    if (!credit) return;
    this.senders.all[j].credit = credit;
    this.senders.dueAt = 0;
  }

  private hearOf(j: number, incarnation: number): void {
    const receiver = this.receivers[j];
    if (incarnation === receiver.incarnation) return;
    receiver.incarnation = incarnation;
    for (const slot of this.slotsOf(j)) {
      slot.forget();
      slot.sequence = -1;
    }
  }

  private slotsOf(j: number): Slot[] {
    return this.slots.slice(j * this.exchanges, (j + 1) * this.exchanges);
  }

  /** Whether something has come that the agent must act on at once. */
  get isDue(): boolean {
    return this.events.length > 0 || this.senders.dueAt === 0;
  }

  private receive(j: number, packet: Packet, now: number): void {
    const receiver = this.receivers[j];
    const { sequence } = packet;
    const exchange = sequence % this.exchanges;
    const slot = this.slots[j * this.exchanges + exchange];
    if (this.copies) this.giveCredit(j, packet);
    // An injected delay can change the order.
    if (exchange < this.yields && sequence <= slot.sequence) return;
    // The other end takes the cut to be over, and must learn that no answer will come.
    if (exchange >= this.yields && receiver.hasTimedOut) return this.drop(j);
    const message =
      packet instanceof MessageBuffer ? packet.hold() : MessageBuffer.copyOf(this.free, packet);
    if (exchange >= this.yields) {
      slot.uses++;
      return void this.events.push({ j, incarnation: receiver.incarnation, message });
    }
    slot.message?.release();
    slot.message = message;
    slot.sequence = sequence;
    slot.arrivedMs = now;
  }

  private giveCredit(j: number, { payload }: Packet): void {
    const receiver = this.receivers[j];
    receiver.received += weightOf(payload);
    if (receiver.received - receiver.credited < CREDIT_EVERY) return;
    receiver.credited = receiver.received;
    this.emit({ kind: 'notice', j, notice: { credit: receiver.received } });
  }

  untaken(j: number, exchange: number): MessageBuffer | undefined {
    return this.slots[j * this.exchanges + exchange].message;
  }

  incarnationOf(j: number): number {
    return this.receivers[j].incarnation;
  }

  /** An exchange uses the neighbour's newest message now. Gives that, with its hold, if it is new. */
  take(j: number, exchange: number, now: number): MessageBuffer | undefined {
    const slot = this.slots[j * this.exchanges + exchange];
    const { message, arrivedMs } = slot;
    slot.message = undefined;
    if (arrivedMs >= 0) {
      slot.uses++;
      slot.sinceArrivalMs += now - arrivedMs;
    }
    return message;
  }

  private close(j: number): void {
    const receiver = this.receivers[j];
    receiver.isConnected = false;
    receiver.received = 0;
    receiver.credited = 0;
    this.senders.close(j);
    this.copies?.closed(j);
    this.update(j);
  }

  private drop(j: number): void {
    this.close(j);
    this.emit({ kind: 'drop', j });
  }

  private update(j: number): void {
    const receiver = this.receivers[j];
    const isLost = !receiver.isConnected || receiver.hasTimedOut;
    if (!this.hasStarted) return;
    this.senders.all[j].isOpen = !isLost;
    this.senders.dueAt = 0;
    if (isLost === receiver.isLost) return;
    receiver.isLost = isLost;
    if (isLost && this.timeoutMs < Infinity) for (const slot of this.slotsOf(j)) slot.forget();
    this.events.push({ j, isLost });
  }

  isLost(j: number): boolean {
    return this.receivers[j].isLost;
  }

  private cutsOf(j: number, now: number) {
    return cutsAt(this.senders.all[j].link.conditions, this.timeoutMs, now);
  }

  /** Its driver ends a connection that has really been silent, and an injected cut is timed here. */
  review(now: number): void {
    // A run starts only once all links are up, which a driver may not have said yet.
    if (!this.hasStarted && !this.options.incarnation)
      for (const receiver of this.receivers) receiver.isConnected = true;
    this.hasStarted = true;
    this.reviewAt = Infinity;
    this.receivers.forEach((receiver, j) => {
      const { hasTimedOut, dueAt } = this.cutsOf(j, now);
      const endsNow = hasTimedOut && !receiver.hasTimedOut && receiver.isConnected;
      this.reviewAt = Math.min(this.reviewAt, dueAt);
      receiver.hasTimedOut = hasTimedOut;
      if (endsNow) this.drop(j);
      else this.update(j);
    });
  }

  totals(): LinkTotals[] {
    return this.senders.all.map(({ j, link }) => {
      const total = (key: 'uses' | 'sinceArrivalMs') =>
        this.slotsOf(j).reduce((sum, it) => sum + it[key], 0);
      return {
        sinceArrivalMs: total('uses') > 0 ? total('sinceArrivalMs') / total('uses') : undefined,
        ...link.counts,
      };
    });
  }
}
