import type { Link } from '../network/link.js';
import type { MessageBuffer } from './buffer.js';
import { SequenceQueue } from './sequence-queue.js';
import type { Answer } from './sources.js';

/** An agent's end of one link: what has come, and what the other end may still need. */
export class LinkEnd implements Answer {
  readonly rounds: number[];
  readonly sends: number[];
  /** Messages may come early, late or twice. */
  readonly mailbox = new SequenceQueue();
  /** What was sent, to send again on a new connection. It has only the numbers where nothing can be lost. */
  readonly unacknowledged = new SequenceQueue();
  /** The neighbour needs no message before this one. */
  credit = 0;
  /** The agent has passed this many of the neighbour's messages since it last acknowledged any. */
  passed = 0;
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
}
