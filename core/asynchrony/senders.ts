import type { AgentOptions } from '../agent/agent.js';
import type { Emit } from '../agent/protocol.js';
import type { MessageBuffer } from '../delivery/buffer.js';
import { HeldMessages } from '../delivery/held-messages.js';
import { LIMITS } from '../limits.js';
import type { Link } from '../network/link.js';
import type { LogCopies } from './log-copies.js';

/** An injected delay holds at most this many messages on a link, and about this many bytes. */
const IN_FLIGHT = { most: 1024, fewest: 4, bytes: 32_000_000 };
/** A real link may have this much without credit, where a message weighs 1 for each 4 KiB, and from 1 to 32. */
const WINDOW = 64;
export const CREDIT_EVERY = 16;
export const weightOf = ({ length }: Uint8Array) => Math.min(32, Math.ceil(length / 4096) || 1);

interface Unsent {
  message: MessageBuffer;
  bytes: number;
  postedMs: number;
}

/** The sending half of one link. */
export class Sender {
  /** There is at most one for each exchange, and the oldest is first. */
  readonly unsent: Unsent[] = [];
  isOpen = false;
  /** The weight that this connection has carried, and how much of that the neighbour has had. */
  carried = 0;
  credit = 0;
  /** The next message may leave from then on, so that a long delay does not pile up too many. */
  nextMs = 0;

  constructor(
    readonly j: number,
    readonly link: Link,
  ) {}

  /** When its next message can leave. */
  freeAt(now: number): number {
    const { link } = this;
    if (!this.isOpen || this.carried - this.credit >= WINDOW) return Infinity;
    return link.openAt(Math.max(now, link.busyUntil, this.nextMs));
  }
}

/** Puts an asynchronous agent's messages on its links. While a link cannot take one, a newer one replaces it. */
export class Senders {
  readonly all: Sender[];
  /** When a message can next leave, or has had its delay. */
  dueAt = Infinity;
  private readonly held: HeldMessages<Sender>;
  private readonly exchanges: number;
  private leavesAt = Infinity;

  constructor(
    links: Link[],
    { settings, carriesDelays }: AgentOptions,
    /** Only an agent whose driver may queue or lose messages has these, and needs credit. */
    copies: LogCopies | undefined,
    emit: Emit,
  ) {
    this.all = links.map((link, j) => new Sender(j, link));
    this.exchanges = settings.exchanges;
    this.held = new HeldMessages((sender, message, atMs) => {
      if (copies) sender.carried += weightOf(message.payload);
      copies?.sendTo(sender.j);
      emit({ kind: 'message', j: sender.j, packet: message.hold(), atMs });
    }, carriesDelays);
  }

  /** Gives true if the message has replaced another. */
  sendNewest(j: number, message: MessageBuffer, bytes: number, now: number): boolean {
    const sender = this.all[j];
    const { unsent } = sender;
    if (unsent.length === 0 && sender.freeAt(now) <= now) {
      this.depart(sender, message, bytes, now, now);
      return false;
    }
    const { exchanges } = this;
    const newer = { message: message.hold(), bytes, postedMs: now };
    const place = unsent.findIndex(
      (it) => (message.sequence - it.message.sequence) % exchanges === 0,
    );
    if (place >= 0) unsent[place].message.release();
    unsent[place < 0 ? unsent.length : place] = newer;
    this.flush(now);
    return place >= 0;
  }

  /** For a message that gives way to none. */
  sendAlways(j: number, message: MessageBuffer, bytes: number, now: number): void {
    if (this.held.count >= LIMITS.unsent)
      throw new Error(
        `${LIMITS.unsent.toLocaleString('en-US')} of its messages are under way. Wait for an answer before agent.send sends more`,
      );
    this.depart(this.all[j], message, bytes, now, now);
  }

  private depart(
    sender: Sender,
    message: MessageBuffer,
    bytes: number,
    now: number,
    postedMs: number,
  ) {
    const fitting = Math.floor(IN_FLIGHT.bytes / message.payload.length);
    const inFlight = Math.min(IN_FLIGHT.most, Math.max(IN_FLIGHT.fewest, fitting));
    this.held.send(sender, message, bytes, now, postedMs);
    sender.nextMs = now + sender.link.meanMs / inFlight;
    this.dueAt = Math.min(this.leavesAt, this.held.dueAt);
  }

  /** Lets go all that is due. It must also be called after anything that may free a link. */
  flush(now: number): void {
    this.held.release(now);
    this.leavesAt = Infinity;
    for (const sender of this.all) {
      const { unsent } = sender;
      while (unsent.length > 0 && sender.freeAt(now) <= now) {
        const { message, bytes, postedMs } = unsent.shift()!;
        this.depart(sender, message, bytes, now, postedMs);
        message.release();
      }
      if (unsent.length > 0) this.leavesAt = Math.min(this.leavesAt, sender.freeAt(now));
    }
    this.dueAt = Math.min(this.leavesAt, this.held.dueAt);
  }

  /** After a live change of the links' conditions. */
  review(now: number): void {
    for (const sender of this.all) sender.nextMs = 0;
    this.held.review(now);
    this.dueAt = now;
  }

  /** What was under way on a connection that has ended is lost. */
  close(j: number): void {
    const sender = this.all[j];
    sender.isOpen = false;
    sender.carried = 0;
    sender.credit = 0;
    this.held.discard(sender);
  }
}
