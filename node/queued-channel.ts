import type { Payload } from '../core/agent/codec.js';
import { Channel } from './channel.js';

/** For a neighbour that can be any number of rounds ahead: its messages wait here until the agent is there. */
export abstract class QueuedChannel extends Channel {
  protected readonly early = new Map<number, Payload>();
  /** The most that a neighbour which keeps the rules can have waiting. */
  protected abstract readonly mostEarly: number;

  /** That of the exchange under way, or of the last one. */
  protected get sequence(): number {
    return this.driver.agent.outbox.next - 1;
  }

  post(now: number): void {
    const { sequence } = this;
    this.early.delete(sequence - 1);
    this.hand();
    const { outbox } = this.driver.agent;
    if (outbox.isFor(sequence, this.j)) this.send(sequence, outbox.payload(sequence, this.j), now);
  }

  private hand(): void {
    const payload = this.early.get(this.sequence);
    if (payload) this.driver.agent.mailbox.put(this.j, this.sequence, payload);
  }

  protected wants(sequence: number): boolean {
    if (sequence < this.sequence || this.early.has(sequence)) return false;
    if (this.early.size >= this.mostEarly) throw new Error('a message came from too far ahead');
    return true;
  }

  protected space(_sequence: number, byteLength: number): Payload {
    return this.driver.agent.mailbox.codec.allocate(byteLength);
  }

  protected put(sequence: number, payload: Payload): void {
    this.early.set(sequence, payload);
    this.hand();
  }
}
