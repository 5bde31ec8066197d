import type { Incarnation, LinkInterval } from './absence-record.js';
import { NONE, type Answer, type MessageSource } from './sources.js';

/** In a first incarnation, all links are in use from the start. */
export const firstIncarnation = (degree: number): Incarnation => ({
  seconds: 0,
  reached: 0,
  spells: Array.from({ length: degree }, (_, j) => ({ j, life: 0, first: 0, seconds: 0 })),
});

/** The source under `neighbourTimeoutMs`: a link carries messages only within one of its intervals. */
export class LinkIntervals implements MessageSource {
  /** For each neighbour, these intervals may still have a message to come. */
  private readonly ahead: LinkInterval[][];
  /** They are in the order in which they began. */
  readonly all: LinkInterval[] = [];

  constructor(
    degree: number,
    private readonly exchanges: number,
    intervals: LinkInterval[],
  ) {
    this.ahead = Array.from({ length: degree }, () => []);
    for (const interval of intervals) this.add(interval);
  }

  add(interval: LinkInterval): void {
    this.all.push(interval);
    this.ahead[interval.j].push(interval);
  }

  /** The one with the j-th neighbour that has not been given up. */
  open(j: number): LinkInterval | undefined {
    const last = this.ahead[j].at(-1);
    return last?.end ? undefined : last;
  }

  /** The one that sends a message. Rounds must be asked for in order. */
  at(j: number, sequence: number): LinkInterval | undefined {
    const ahead = this.ahead[j];
    while (ahead[0]?.end && ahead[0].end.lastSent < Math.max(sequence, ahead[0].first))
      ahead.shift();
    return ahead[0]?.first <= sequence ? ahead[0] : undefined;
  }

  /** The first round from this one on with a link in use, or Infinity. */
  nextRound(round: number): number {
    const { ahead, exchanges } = this;
    let next = ahead.length > 0 ? Infinity : round;
    for (let j = 0; j < ahead.length; j++) {
      if (this.at(j, round * exchanges)) return round;
      next = Math.min(next, (ahead[j][0]?.first ?? Infinity) / exchanges);
    }
    return next;
  }

  limitSending({ j, sends }: Answer, round: number): void {
    if (!this.at(j, round * this.exchanges)) sends.fill(0);
  }

  choose({ j, rounds }: Answer, round: number, exchange: number): boolean {
    const sequence = round * this.exchanges + exchange;
    const interval = this.at(j, sequence);
    if (!interval || sequence > (interval.end?.lastUsed ?? sequence)) rounds.fill(NONE);
    // A late message may be of a round before the link was taken up.
    else
      for (let row = 0; row < rounds.length; row++)
        if (rounds[row] * this.exchanges < interval.first) rounds[row] = NONE;
    return true;
  }
}
