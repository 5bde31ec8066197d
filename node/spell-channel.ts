import type { Spells } from '../core/absence/spells.js';
import type { Spell } from '../core/absence/types.js';
import type { Link } from '../core/network/link.js';
import type { wire } from '../proto/codec.js';
import type { Driver } from './channel.js';
import { Connection } from './connection.js';
import { QueuedChannel } from './queued-channel.js';

/** More than pings come to in a tick. They pass through an injected cut, so they show no life. */
const PING_BYTES = 100;

export interface SpellDriver extends Driver {
  readonly life: number;
  readonly spells: Spells;
  readonly started: boolean;
  /** On the run's clock. */
  readonly nowMs: number;
  /** A spell has begun or ended. */
  enter(spell: Spell): void;
}

/** A link under `neighbourTimeoutMs`. Nothing is sent twice: a link that fails is given up, and agreed on anew. */
export class SpellChannel extends QueuedChannel {
  declare protected readonly driver: SpellDriver;
  /** From the neighbour's heartbeat thread, which speaks while a gradient holds up the rest of its node. */
  readonly heartbeats: Connection;
  /** The last round that has been used, that under way and the next. */
  protected readonly mostEarly = 3;
  /** Counted in ticks, so that a pause of this node is not held against the neighbour. */
  private silentMs = 0;
  private bytesRead = 0;
  /** How often the connection has been opened. */
  openings = 0;
  private theirOffer?: { life: number; round: number };

  constructor(
    driver: SpellDriver,
    j: number,
    link: Link,
    private readonly timeoutMs: number,
  ) {
    super(driver, j, link);
    this.heartbeats = new Connection(driver.scope, {
      message: () => {
        this.silentMs = 0;
        this.connection.excuse();
      },
      opened: () => driver.linkOpened(),
    });
    this.connection.patienceMs = Math.max(this.connection.patienceMs, 2 * timeoutMs);
    if (!driver.spells.open(j)) this.silentMs = Infinity;
  }

  /** When its direction is next cut, on the run's clock. It may be now. */
  get cutFromMs(): number {
    const { nowMs, started } = this.driver;
    const cut = this.link.conditions.cuts.find(({ until }) => (until ?? Infinity) > nowMs);
    return cut && started ? cut.from : Infinity;
  }

  private get isCut(): boolean {
    return this.cutFromMs <= this.driver.nowMs;
  }

  private get engaged(): boolean {
    const { spells } = this.driver;
    return spells.hasOffered(this.j) || spells.open(this.j) !== undefined;
  }

  tick(ms: number): void {
    if (!this.isCut) this.notify({});
    if (!this.driver.started) return;
    // On a slow link one frame can take longer than the timeout, and heartbeats queue behind it.
    const { bytesRead } = this.connection;
    const receiving = this.engaged && bytesRead > this.bytesRead + PING_BYTES;
    this.bytesRead = bytesRead;
    this.silentMs = receiving ? ms : this.silentMs + ms;
    if (!this.engaged) this.negotiate();
    else if (this.silentMs > this.timeoutMs) {
      this.connection.drop('it was silent for longer than neighbourTimeoutMs');
      this.closed();
    }
  }

  /** Until the run starts nothing has been sent, so nothing is lost. */
  protected override closed(): void {
    this.theirOffer = undefined;
    if (!this.driver.started) return;
    this.silentMs = Infinity;
    this.giveUp();
  }

  protected opened(): void {
    this.openings++;
    this.closed();
    if (!this.isCut) this.notify({});
  }

  private giveUp(): void {
    const { driver, j } = this;
    if (!this.engaged) return;
    const { outbox, iteration } = driver.agent;
    const spell = driver.spells.giveUp(j, outbox.next, iteration, driver.nowMs / 1000);
    this.early.clear();
    this.held.clear();
    if (spell) driver.enter(spell);
    else driver.arrived();
  }

  protected override heard(notice?: wire.INotice | null): void {
    this.silentMs = 0;
    if (notice?.offer) {
      // The other end has given up a spell that this one still had.
      if (this.driver.spells.open(this.j)) this.giveUp();
      this.theirOffer = notice.offer as wire.Offer;
    }
    if (notice) this.negotiate();
  }

  private negotiate(): void {
    const { driver, j, theirOffer } = this;
    const { spells, life, agent, started } = driver;
    if (spells.open(j)) return;
    if (!spells.hasOffered(j)) {
      // A neighbour that is about to time out would only hold the agent up.
      const alive = this.silentMs <= this.timeoutMs / 2 && this.connection.up && this.heartbeats.up;
      // One that has offered waits, so it is always answered.
      if (!started || !(alive || theirOffer) || this.isCut) return;
      spells.offer(j, agent.outbox.next);
      this.notify({ offer: { life, round: agent.outbox.next } });
    }
    if (!theirOffer) return;
    this.theirOffer = undefined;
    driver.enter(spells.agree(j, theirOffer, driver.nowMs / 1000));
  }

  protected override wants(sequence: number): boolean {
    return (
      sequence >= (this.driver.spells.open(this.j)?.first ?? Infinity) && super.wants(sequence)
    );
  }

  override report(): wire.ILinkReport {
    const { heartbeats, driver } = this;
    const report = super.report();
    const error =
      report.up && !heartbeats.up ? "the other node's heartbeats do not arrive" : report.error;
    const usable = driver.started ? driver.spells.open(this.j) !== undefined : heartbeats.up;
    return { ...report, error, up: report.up && usable };
  }

  override close(): void {
    super.close();
    this.heartbeats.close();
  }
}
