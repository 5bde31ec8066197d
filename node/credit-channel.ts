import type { Payload } from '../core/agent/codec.js';
import { bytesOf } from '../core/vector.js';
import type { wire } from '../proto/codec.js';
import { QueuedChannel } from './queued-channel.js';

/** The iterations that a sender may be ahead on a link: as many as fit in this many numbers. */
const WINDOW = { fewest: 4, most: 64, numbers: 4_000_000 };

/**
 * For a link that goes one way, or is not always there, so that a sender need not wait for its receiver.
 * The receiver gives credit for the messages that it has passed. The sender keeps the others, to send
 * them again on a new connection, and waits once they fill the window.
 */
export class CreditChannel extends QueuedChannel {
  private readonly window =
    this.driver.exchanges *
    Math.min(
      WINDOW.most,
      Math.max(WINDOW.fewest, Math.floor(WINDOW.numbers / this.driver.agent.iterates.length)),
    );
  protected readonly mostEarly = this.window + this.driver.exchanges;
  private readonly uncredited = new Map<number, Payload>();
  /** The neighbour needs no message before this one. */
  private credit = 0;
  /** Its messages that the agent has come to since the last credit. */
  private passed = 0;

  override get full(): boolean {
    return this.uncredited.size >= this.window;
  }

  override post(now: number): void {
    // At half the window, so the slowest agent never waits for credit, and none can wait for ever.
    if (2 * this.passed >= this.window) this.giveCredit();
    if (this.driver.agent.links!.arrives(this.j)) this.passed++;
    super.post(now);
  }

  private giveCredit(): void {
    this.passed = 0;
    this.notify({ credit: this.sequence });
  }

  protected override send(sequence: number, payload: Payload, now: number): void {
    const kept = bytesOf(payload).slice();
    if (sequence >= this.credit) this.uncredited.set(sequence, kept);
    super.send(sequence, kept, now);
  }

  protected opened(): void {
    this.notify({ credit: this.sequence });
    for (const [sequence, payload] of this.uncredited) this.resend(sequence, payload);
  }

  protected override heard(notice?: wire.INotice | null): void {
    if (!notice) return;
    this.credit = Math.max(this.credit, notice.credit!);
    for (const sequence of this.uncredited.keys()) {
      if (sequence >= this.credit) break;
      this.uncredited.delete(sequence);
    }
    this.driver.arrived();
  }
}
