// The global of this name is a getter, which costs a call on every use.
import { performance } from 'node:perf_hooks';
import type { Agent } from '../core/agent/agent.js';
import type { Payload } from '../core/agent/codec.js';
import { meanDelay } from '../core/network/delay.js';
import { inForce, type Link } from '../core/network/link.js';
import { bytesOf } from '../core/vector.js';
import type { wire } from '../proto/codec.js';
import type { Alarm } from './alarm.js';
import { Connection } from './connection.js';
import type { LinkMessage, LinkScope } from './frames.js';

const views = new WeakMap<Payload, Uint8Array>();

/** Payloads are used again and again, and making a view each time would cost more than finding it. */
function viewOf(payload: Payload): Uint8Array {
  if (payload instanceof Uint8Array) return payload;
  return views.get(payload) ?? views.set(payload, bytesOf(payload)).get(payload)!;
}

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
  readonly agent: Agent;
  readonly exchanges: number;
  readonly alarm: Alarm;
  /** `performance.now()` at the run's time 0. */
  readonly originMs: number;
  readonly scope: LinkScope;
  /** Something has come that the agent may be waiting for. */
  arrived(): void;
  linkOpened(): void;
}

/**
 * The messages to and from one neighbour. The sender holds each for its injected delay.
 * What is kept, and for how long, depends on the kind of channel.
 */
export abstract class Channel {
  readonly connection: Connection;
  protected readonly held = new Map<number, Held>();
  /** By exchange: the bytes of the messages so far. Unset where they have some of the trials only. */
  private readonly lengths?: number[];

  constructor(
    protected readonly driver: Driver,
    protected readonly j: number,
    readonly link: Link,
  ) {
    const { links } = driver.agent;
    if (!links || links.rows === 1 || links.lossy) this.lengths = [];
    this.connection = new Connection(driver.scope, {
      message: (message) => this.receive(message),
      opened: () => {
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
  /** Called for every message and notice. */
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
      return this.pass(sequence, payload, 0);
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
    const nowMs = performance.now() - originMs;
    const freeMs = this.link.openAt(Math.max(nowMs, message.dueMs));
    if (freeMs === Infinity) return;
    if (freeMs > nowMs) return alarm.at(originMs + freeMs, () => this.review(sequence));
    this.held.delete(sequence);
    this.pass(sequence, message.payload, nowMs - message.sentMs, message.askedMs);
  }

  private pass(sequence: number, payload: Payload, heldMs: number, askedMs?: number): void {
    this.link.passed(heldMs, askedMs);
    this.connection.send({ sequence, payload: viewOf(payload) });
  }

  /** For a new connection: a message again, unless it has yet to be let go. */
  protected resend(sequence: number, payload: Payload): void {
    if (this.held.has(sequence)) return;
    this.connection.send({ sequence, payload: viewOf(payload) });
  }

  /** No injected delay holds a notice. */
  protected notify(notice: wire.INotice): void {
    this.connection.send({ notice });
  }

  private receive(message: LinkMessage): void {
    this.heard(message.notice);
    if (message.notice || !this.wants(message.sequence)) return;
    const { driver } = this;
    const { sequence, payload: bytes } = message;
    const exchange = sequence % driver.exchanges;
    if (bytes.length !== (this.lengths?.[exchange] ?? bytes.length))
      throw new Error('a message has another length than before');
    const payload = this.space(sequence, bytes.length);
    viewOf(payload).set(bytes);
    driver.agent.check(this.j, sequence, payload);
    if (this.lengths) this.lengths[exchange] = bytes.length;
    this.put(sequence, payload);
    driver.arrived();
  }

  report(): wire.ILinkReport {
    const { connection, j } = this;
    const { agent } = this.driver;
    const { next } = agent.outbox;
    return {
      ...connection.report(),
      awaited: agent.lacks(j),
      sequence: next - 1,
      released: Math.min(next, ...this.held.keys()),
      ...this.link.counts,
      use: agent.links?.useOf(j, agent.iteration),
    };
  }

  close(): void {
    this.connection.close();
  }
}
