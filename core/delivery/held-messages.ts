import { meanDelay } from '../network/delay.js';
import { inForce, type Link } from '../network/link.js';
import type { MessageBuffer } from './buffer.js';

interface Held<End> {
  end: End;
  message: MessageBuffer;
  sentMs: number;
  /** When its delay is over, and when no cut holds it either. */
  dueMs: number;
  freeMs: number;
  /** The mean of its law, and the part of its wait that was drawn from that. */
  askedMs: number;
  delayMs: number;
}

/** The sender holds each message for its injected delay, and for as long as its link is cut. */
export class HeldMessages<End extends { link: Link }> {
  /** They are kept in order of `freeMs`. */
  private held: Held<End>[] = [];

  constructor(
    private readonly transmit: (end: End, message: MessageBuffer, atMs?: number) => void,
    /** The conditions cannot change, so a message is transmitted at once, with its time of arrival. */
    private readonly foresees = false,
  ) {}

  get dueAt(): number {
    return this.held.length > 0 ? this.held[0].freeMs : Infinity;
  }

  get count(): number {
    return this.held.length;
  }

  /** The sequence numbers of those on a link. */
  on(end: End): number[] {
    return this.held.filter((it) => it.end === end).map(({ message }) => message.sequence);
  }

  /** Transmits a message now, or when it is due. `bytes` are one trial's, and its wait counts from `sentMs`. */
  send(end: End, message: MessageBuffer, bytes: number, now: number, sentMs = now): void {
    const { link } = end;
    const dueMs = link.isInstant ? now : link.due(now, bytes);
    const freeMs = link.isInstant ? now : link.openAt(dueMs);
    if (freeMs > now && !(this.foresees && freeMs < Infinity)) {
      const { meanMs: askedMs, delayMs } = link;
      return this.insert({
        end,
        message: message.hold(),
        sentMs,
        dueMs,
        freeMs,
        askedMs,
        delayMs,
      });
    }
    link.passed(freeMs - sentMs);
    this.transmit(end, message, freeMs > now ? freeMs : undefined);
  }

  private insert(entry: Held<End>): void {
    const { held } = this;
    let place = held.length;
    for (; place > 0 && held[place - 1].freeMs > entry.freeMs; place--)
      held[place] = held[place - 1];
    held[place] = entry;
  }

  release(now: number): void {
    while (this.dueAt <= now) {
      const entry = this.held.shift()!;
      const { end, message } = entry;
      // A real clock is late, so a cut may have begun since.
      entry.freeMs = end.link.openAt(now);
      if (entry.freeMs > now) this.insert(entry);
      else {
        end.link.passed(now - entry.sentMs, entry.askedMs);
        this.transmit(end, message);
        message.release();
      }
    }
  }

  /** After a live change: a cut may be made or healed, and no message waits out a delay that was lifted. */
  review(now: number): void {
    for (const entry of this.held.splice(0)) {
      const { link } = entry.end;
      const askedMs = meanDelay(inForce(link.conditions.phases, now).delay);
      if (askedMs < entry.askedMs) {
        const delayMs = Math.min(askedMs, entry.delayMs);
        entry.dueMs -= entry.delayMs - delayMs;
        entry.delayMs = delayMs;
        // The time that it has waited so far was asked for.
        entry.askedMs = Math.max(askedMs, Math.min(entry.askedMs, now - entry.sentMs));
      }
      entry.freeMs = link.openAt(Math.max(now, entry.dueMs));
      this.insert(entry);
    }
  }

  discard(end: End): void {
    for (const entry of this.held) if (entry.end === end) entry.message.release();
    this.held = this.held.filter((it) => it.end !== end);
  }
}
