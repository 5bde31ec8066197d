import type { Agent } from '../core/agent/agent.js';
import { LIMITS } from '../core/experiment/limits.js';
import type { Link } from '../core/network/link.js';
import { decodeIterate, type wire } from '../proto/codec.js';
import type { Alarm } from './alarm.js';
import { Connection } from './connection.js';
import { byteViews, type Transmitter } from './transmitter.js';

/** A message may hold several vectors. */
const MOST_BYTES = 16 * 8 * LIMITS.vector;

/** What a channel needs of the attempt that it serves. */
export interface Driver {
  readonly id: number;
  readonly agent: Agent;
  readonly exchanges: number;
  readonly alarm: Alarm;
  /** `performance.now()` at the run's time 0. */
  readonly originMs: number;
  readonly transmitter: Transmitter;
  arrived(): void;
  linkOpened(): void;
}

/**
 * The messages to and from one neighbour. The sender holds each for its injected delay. There are no
 * acknowledgements: a new connection gets the whole outbox, and the mailbox ignores repeats. No agent
 * can run further ahead than the outbox is long, which bounds every queue.
 */
export class Channel {
  readonly connection: Connection;
  /** The messages not yet let go, with their times on the run's clock. */
  private readonly held = new Map<number, { sentMs: number; dueMs: number }>();
  /** The message whose frames are coming, and how many of its bytes have. */
  private partial = -1;
  private filled = 0;
  /** The furthest that any try at an unfinished message has come, since a broken link starts it over. */
  private readonly furthest = new Map<number, number>();
  private progress = 0;
  private readonly bytesOf = byteViews();
  private frames = 0;
  private transitMs = 0;

  constructor(
    private readonly driver: Driver,
    private readonly j: number,
    readonly link: Link,
  ) {
    this.connection = new Connection({
      frame: (bytes) => this.receive(bytes),
      opened: () => this.resend(),
    });
  }

  /** Sends the outbox's newest message, now or when it is due. `now` is `performance.now()`. */
  post(now: number): void {
    const { agent, originMs } = this.driver;
    const nowMs = now - originMs;
    const sequence = agent.outbox.next - 1;
    if (!agent.outbox.isFor(sequence, this.j)) return;
    const dueMs = this.link.due(nowMs, agent.bytes);
    if (dueMs === nowMs && this.link.openAt(nowMs) === nowMs) return this.pass(sequence, 0, now);
    const superseded = this.held.get(sequence - agent.outbox.size);
    if (superseded) this.link.passed(superseded.dueMs - superseded.sentMs);
    this.held.delete(sequence - agent.outbox.size);
    this.held.set(sequence, { sentMs: nowMs, dueMs });
    this.review(sequence);
  }

  /** Looks at the held messages again, after a cut has been made or healed. */
  reviewAll(): void {
    for (const sequence of this.held.keys()) this.review(sequence);
  }

  private review(sequence: number): void {
    const { originMs, alarm, agent } = this.driver;
    const message = this.held.get(sequence);
    if (!message) return;
    const now = performance.now();
    const nowMs = now - originMs;
    const freeMs = this.link.openAt(Math.max(nowMs, message.dueMs));
    if (freeMs === Infinity) return;
    if (freeMs > nowMs) return alarm.at(originMs + freeMs, () => this.review(sequence));
    this.held.delete(sequence);
    if (sequence >= agent.outbox.oldest) this.pass(sequence, nowMs - message.sentMs, now);
  }

  private pass(sequence: number, heldMs: number, now: number): void {
    this.link.passed(heldMs);
    this.driver.transmitter.transmit(this.connection, sequence, this.j, now);
  }

  private resend(): void {
    const {
      agent: { outbox },
      transmitter,
    } = this.driver;
    this.filled = 0;
    for (let sequence = outbox.oldest; sequence < outbox.next; sequence++) {
      if (outbox.isFor(sequence, this.j) && !this.held.has(sequence))
        transmitter.transmit(this.connection, sequence, this.j, performance.now());
    }
    this.driver.linkOpened();
  }

  private receive(bytes: Buffer): void {
    const { driver, j } = this;
    const { mailbox } = driver.agent;
    const { attempt, iteration, exchange, offset, total, sentAtMs, values } = decodeIterate(bytes);
    if (attempt !== driver.id || exchange >= driver.exchanges || total > MOST_BYTES) {
      throw new Error('a frame came that does not belong to this run');
    }
    const sequence = iteration * driver.exchanges + exchange;
    const wanted = mailbox.wants(j, sequence);
    const end = offset + values.length;
    if (end === total) {
      this.frames++;
      this.transitMs += performance.now() - sentAtMs;
    }
    if (!wanted) return;
    if (offset > 0 && (sequence !== this.partial || offset !== this.filled)) {
      throw new Error("a message's frames came out of order");
    }
    const payload = mailbox.space(j, sequence, total);
    this.bytesOf(payload).set(values, offset);
    this.partial = sequence;
    this.filled = end;
    if (end < total) {
      if (end <= (this.furthest.get(sequence) ?? 0)) return;
      this.furthest.set(sequence, end);
      return void this.progress++;
    }
    if (offset > 0) this.furthest.delete(sequence);
    this.progress++;
    mailbox.put(j, sequence, payload);
    driver.arrived();
  }

  report(): wire.ILinkReport {
    const { connection, frames, transitMs, progress } = this;
    const { agent } = this.driver;
    const { next } = agent.outbox;
    return {
      up: connection.up,
      error: connection.error,
      awaited: agent.lacks(this.j),
      sequence: next - 1,
      released: Math.min(next, ...this.held.keys()),
      progress,
      ...this.link.counts,
      frames,
      transitMs,
    };
  }
}
