import type { Link } from '../network/link.js';
import type { MessageBuffer } from './buffer.js';
import type { Answer } from './sources.js';

/** An agent's end of one link: what has come, and what the other end may still need. */
export class LinkEnd implements Answer {
  readonly rounds: number[];
  readonly sends: number[];
  /** By sequence number. Messages may come early, late or twice. */
  readonly mailbox = new Map<number, MessageBuffer>();
  /** The sequence numbers that were sent and are not yet acknowledged, in order. */
  readonly unacknowledged: number[] = [];
  /** Their messages, to send again on a new connection. There are none where nothing can be lost. */
  readonly kept: MessageBuffer[] = [];
  /** The neighbour needs no message before this one. */
  credit = 0;
  /** Its messages that the agent has passed since it last told the neighbour where it stands. */
  passed = 0;
  /** By exchange: the bytes of its messages that had all trials. */
  readonly lengths: number[] = [];

  constructor(
    readonly j: number,
    readonly link: Link,
    rows: number,
    private readonly exchanges: number,
  ) {
    this.rounds = new Array<number>(rows).fill(0);
    this.sends = new Array<number>(rows).fill(0);
  }

  get(round: number, exchange: number): MessageBuffer | undefined {
    return this.mailbox.get(round * this.exchanges + exchange);
  }

  has(round: number, exchange: number): boolean {
    return this.mailbox.has(round * this.exchanges + exchange);
  }

  /** Lets go of the messages that have come, from one sequence number up to another. */
  pass(from: number, until: number): void {
    const { mailbox } = this;
    if (mailbox.size === 0) return;
    if (until - from === 1) return this.remove(from);
    for (const sequence of mailbox.keys()) if (sequence < until) this.remove(sequence);
  }

  private remove(sequence: number): void {
    const message = this.mailbox.get(sequence);
    if (!message) return;
    this.mailbox.delete(sequence);
    message.release();
    this.passed++;
  }

  /** Lets go of the messages that were sent before this one. */
  forgetSent(until: number): void {
    const { unacknowledged, kept } = this;
    while (unacknowledged.length > 0 && unacknowledged[0] < until) {
      unacknowledged.shift();
      kept.shift()?.release();
    }
  }
}
