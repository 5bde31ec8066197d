// The global of this name is a getter, which costs a call on every use.
import { performance } from 'node:perf_hooks';
import type { Agent } from '../core/agent/agent.js';
import type { Payload } from '../core/agent/codec.js';
import { LIMITS } from '../core/limits.js';
import { meanDelay } from '../core/network/delay.js';
import { inForce, type Link } from '../core/network/link.js';
import type { wire } from '../proto/codec.js';
import { readIterate, type Iterate } from '../proto/iterate.js';
import type { Alarm } from './alarm.js';
import { Connection } from './connection.js';
import { byteViews, type Transmitter } from './transmitter.js';

/** A message may hold several vectors. */
const MOST_BYTES = 16 * 8 * LIMITS.vector;

/** A message that is not yet let go. Its times are on the run's clock. */
interface Held {
  payload: Payload;
  sentMs: number;
  dueMs: number;
  /** The mean of its law, and the part of its wait that was drawn from that. */
  askedMs: number;
  delayMs: number;
}

/** What a channel needs of the attempt that it serves. */
export interface Driver {
  readonly id: number;
  readonly agent: Agent;
  readonly exchanges: number;
  readonly alarm: Alarm;
  /** `performance.now()` at the run's time 0. */
  readonly originMs: number;
  readonly transmitter: Transmitter;
  /** Something has come that the agent may be waiting for. */
  arrived(): void;
  linkOpened(): void;
}

/**
 * The messages to and from one neighbour. The sender holds each for its injected delay, and the receiver
 * puts its frames together. What is kept, and for how long, depends on the kind of channel.
 */
export abstract class Channel {
  readonly connection: Connection;
  protected readonly held = new Map<number, Held>();
  /** The message whose frames are coming, and how many of its bytes have. */
  private partial?: { sequence: number; payload: Payload; filled: number };
  /** The furthest that any try at an unfinished message has come, since a broken link starts it over. */
  private readonly furthest = new Map<number, number>();
  /** By exchange: the bytes of the messages so far. Unset where they have some of the trials only. */
  private readonly lengths?: number[];
  private progress = 0;
  private readonly bytesOf = byteViews();
  private frames = 0;
  private transitMs = 0;

  constructor(
    protected readonly driver: Driver,
    protected readonly j: number,
    readonly link: Link,
  ) {
    const { links } = driver.agent;
    if (!links || links.rows === 1 || links.lossy) this.lengths = [];
    this.connection = new Connection({
      frame: (bytes, start, end) => this.receive(readIterate(bytes, start, end)),
      opened: () => {
        this.partial = undefined;
        this.opened();
        driver.linkOpened();
      },
      closed: () => this.closed(),
    });
  }

  /** Called for each message of the outbox, as it is made. `now` is `performance.now()`. */
  abstract post(now: number): void;
  protected abstract opened(): void;
  protected closed(): void {}
  /** Throws for a message that the neighbour cannot have sent yet. */
  protected abstract wants(sequence: number): boolean;
  protected abstract space(sequence: number, byteLength: number): Payload;
  protected abstract put(sequence: number, payload: Payload): void;
  /** Called for every frame. */
  protected heard(_notice?: wire.INotice | null): void {}

  /** Whether the agent must wait before it begins another iteration. */
  get full(): boolean {
    return false;
  }

  /** Now, or when it is due. The payload must last until then. */
  protected send(sequence: number, payload: Payload, now: number): void {
    const { agent, originMs } = this.driver;
    const nowMs = now - originMs;
    const dueMs = this.link.due(nowMs, agent.bytes);
    if (dueMs === nowMs && this.link.openAt(nowMs) === nowMs)
      return this.pass(sequence, payload, now, 0);
    const { meanMs: askedMs, delayMs } = this.link;
    this.held.set(sequence, { payload, sentMs: nowMs, dueMs, askedMs, delayMs });
    this.review(sequence);
  }

  /** After a live change: a cut may be made or healed, and no message waits out a delay that was lifted. */
  reviewAll(nowMs: number): void {
    const askedMs = meanDelay(inForce(this.link.conditions.phases, nowMs).delay);
    for (const [sequence, message] of this.held) {
      if (askedMs < message.askedMs) {
        const delayMs = Math.min(askedMs, message.delayMs);
        message.dueMs -= message.delayMs - delayMs;
        // The time that it has waited so far was asked for.
        const waitedMs = Math.min(message.askedMs, nowMs - message.sentMs);
        Object.assign(message, { askedMs: Math.max(askedMs, waitedMs), delayMs });
      }
      this.review(sequence);
    }
  }

  private review(sequence: number): void {
    const { originMs, alarm } = this.driver;
    const message = this.held.get(sequence);
    if (!message) return;
    const now = performance.now();
    const nowMs = now - originMs;
    const freeMs = this.link.openAt(Math.max(nowMs, message.dueMs));
    if (freeMs === Infinity) return;
    if (freeMs > nowMs) return alarm.at(originMs + freeMs, () => this.review(sequence));
    this.held.delete(sequence);
    this.pass(sequence, message.payload, now, nowMs - message.sentMs, message.askedMs);
  }

  private pass(
    sequence: number,
    payload: Payload,
    now: number,
    heldMs: number,
    askedMs?: number,
  ): void {
    this.link.passed(heldMs, askedMs);
    this.driver.transmitter.transmit(this.connection, sequence, payload, now);
  }

  /** For a new connection: a message again, unless it has yet to be let go. */
  protected resend(sequence: number, payload: Payload): void {
    if (this.held.has(sequence)) return;
    this.driver.transmitter.transmit(this.connection, sequence, payload, performance.now());
  }

  /** No injected delay holds a notice. */
  protected notify(notice: wire.INotice): void {
    this.driver.transmitter.notify(this.connection, notice);
  }

  private receive(frame: Iterate): void {
    const { driver } = this;
    const { attempt, iteration, exchange, offset, total, sentAtMs, values, notice } = frame;
    if (attempt !== driver.id || exchange >= driver.exchanges || total > MOST_BYTES) {
      throw new Error('a frame came that does not belong to this run');
    }
    const end = offset + values.length;
    if (end === total) {
      this.frames++;
      this.transitMs += performance.now() - sentAtMs;
    }
    this.heard(notice);
    const sequence = iteration * driver.exchanges + exchange;
    if (notice || !this.wants(sequence)) return;
    const { partial } = this;
    if (offset > 0 && (sequence !== partial?.sequence || offset !== partial.filled)) {
      throw new Error("a message's frames came out of order");
    }
    if (total !== (this.lengths?.[exchange] ?? total))
      throw new Error('a message has another length than before');
    const payload = offset > 0 ? partial!.payload : this.space(sequence, total);
    this.bytesOf(payload).set(values, offset);
    this.partial = end < total ? { sequence, payload, filled: end } : undefined;
    if (end < total) {
      if (end <= (this.furthest.get(sequence) ?? 0)) return;
      this.furthest.set(sequence, end);
      return void this.progress++;
    }
    if (offset > 0) this.furthest.delete(sequence);
    driver.agent.check(this.j, sequence, payload);
    if (this.lengths) this.lengths[exchange] = total;
    this.progress++;
    this.put(sequence, payload);
    driver.arrived();
  }

  report(): wire.ILinkReport {
    const { connection, frames, transitMs, progress, j } = this;
    const { agent } = this.driver;
    const { next } = agent.outbox;
    return {
      up: connection.up,
      error: connection.error,
      awaited: agent.lacks(j),
      sequence: next - 1,
      released: Math.min(next, ...this.held.keys()),
      progress,
      ...this.link.counts,
      frames,
      transitMs,
      use: agent.links?.useOf(j, agent.iteration),
    };
  }

  close(): void {
    this.connection.close();
  }
}
