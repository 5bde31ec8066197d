import type { Emit, Notice } from '../agent/protocol.js';
import { cutsAt, type LinkConditions } from '../network/link.js';
import type { LinkInterval } from './absence-record.js';
import type { LinkIntervals } from './link-intervals.js';

type Offer = NonNullable<Notice['offer']>;

/** What the rules need of the agent's transport. */
export interface TimedLinks {
  /** The iteration under way or next, and the first sequence numbers that it has not used and not begun. */
  readonly iteration: number;
  readonly position: number;
  readonly unbegun: number;
  conditionsOf(j: number): LinkConditions;
  /** Forgets all that is under way on a link. */
  clear(j: number): void;
}

interface Negotiation {
  connected: boolean;
  ours?: number;
  theirs?: Offer;
  /** The iteration for which the neighbour's input had no rows. */
  leftAt?: number;
}

/**
 * The rules by which one incarnation of an agent gives links up and takes them up again. Its driver ends a
 * connection that has really been silent, and an injected cut is timed here.
 */
export class Timeouts {
  /** When a cut next ends or has lasted for the timeout. */
  dueAt = 0;
  private readonly links: Negotiation[];
  private revision = 0;
  private storedRevision = 0;
  /** Until its first tick nothing has been sent, so a connection that ends has lost nothing. */
  private started = false;
  private leftAt?: number;

  constructor(
    private readonly timeoutMs: number,
    private readonly incarnation: number,
    readonly intervals: LinkIntervals,
    degree: number,
    private readonly transport: TimedLinks,
    private readonly emit: Emit,
  ) {
    this.links = Array.from({ length: degree }, () => ({ connected: false }));
  }

  /** The agent acts on no change of its links before that is stored, so that every run can be replayed. */
  get isSettled(): boolean {
    return this.storedRevision >= this.revision;
  }

  /** An agent that has offered a round must not begin it before it has the answer. */
  get awaitsAnswer(): boolean {
    return this.links.some(({ ours }) => ours !== undefined);
  }

  get isAlone(): boolean {
    return this.links.length > 0 && this.links.every((_, j) => !this.intervals.open(j));
  }

  get allHaveLeft(): boolean {
    return this.links.every(({ leftAt }) => leftAt !== undefined);
  }

  /** Whether a message belongs to the link's present interval. */
  admits(j: number, sequence: number): boolean {
    return sequence >= (this.intervals.open(j)?.first ?? this.links[j].ours ?? Infinity);
  }

  stored(revision: number): void {
    this.storedRevision = Math.max(this.storedRevision, revision);
  }

  private enter(interval: LinkInterval): void {
    const place = this.intervals.all.lastIndexOf(interval);
    const revision = ++this.revision;
    this.emit({ kind: 'interval', place, interval: { ...interval }, revision });
  }

  private giveUp(j: number, now: number): void {
    const { transport } = this;
    const interval = this.intervals.open(j);
    this.links[j].ours = undefined;
    transport.clear(j);
    if (!interval) return;
    const lastSent = transport.unbegun - 1;
    interval.end = { lastSent, lastUsed: transport.position - 1, seconds: now / 1000 };
    this.enter(interval);
  }

  connection(j: number, connected: boolean, now: number): void {
    const wasConnected = this.links[j].connected;
    if (this.started && (wasConnected || !connected)) this.giveUp(j, now);
    this.links[j] = { connected };
    this.dueAt = 0;
    if (connected && this.leftAt !== undefined)
      this.emit({ kind: 'notice', j, notice: { leftAt: this.leftAt } });
  }

  hear(j: number, { offer, leftAt }: Notice, now: number): void {
    const link = this.links[j];
    if (offer) {
      // The other end has given up an interval that this one still had.
      if (this.intervals.open(j)) this.giveUp(j, now);
      link.theirs = offer;
    }
    if (leftAt != null) {
      link.leftAt = leftAt;
      link.ours = undefined;
    }
    if (offer ?? leftAt != null) this.dueAt = 0;
  }

  /** Tells the neighbours that its input has no rows for this iteration. */
  leave(iteration: number): void {
    this.leftAt = iteration;
    this.links.forEach((_, j) => this.emit({ kind: 'notice', j, notice: { leftAt: iteration } }));
  }

  /** Gives up the links to neighbours that have left by the agent's iteration. */
  passLeavers(now: number): void {
    this.links.forEach(({ leftAt = Infinity }, j) => {
      if (leftAt <= this.transport.iteration && this.intervals.open(j)) this.giveUp(j, now);
    });
  }

  tick(now: number): void {
    this.started = true;
    this.dueAt = Infinity;
    this.passLeavers(now);
    this.links.forEach((link, j) => {
      const conditions = this.transport.conditionsOf(j);
      const { isCut, hasTimedOut, dueAt } = cutsAt(conditions, this.timeoutMs, now);
      this.dueAt = Math.min(this.dueAt, dueAt);
      if (hasTimedOut && (this.intervals.open(j) ?? link.ours !== undefined)) {
        this.connection(j, false, now);
        this.emit({ kind: 'drop', j });
      } else if (!isCut) this.negotiate(j, now);
    });
  }

  /** Each end offers the first round that it has not begun, and the link is in use from the larger offer. */
  private negotiate(j: number, now: number): void {
    const link = this.links[j];
    const hasLeft = (this.leftAt ?? link.leftAt) !== undefined;
    if (!link.connected || hasLeft || this.intervals.open(j)) return;
    if (link.ours === undefined) {
      link.ours = this.transport.unbegun;
      const offer = { incarnation: this.incarnation, sequence: link.ours };
      this.emit({ kind: 'notice', j, notice: { offer } });
    }
    if (!link.theirs) return;
    const first = Math.max(link.ours, link.theirs.sequence);
    const interval = { j, life: link.theirs.incarnation, first, seconds: now / 1000 };
    this.links[j] = { connected: true };
    this.intervals.add(interval);
    this.enter(interval);
  }
}
