import type { Emit } from '../agent/protocol.js';
import { EventLog, type LogPart } from './event-log.js';

/** The most bytes of a log in one notice. */
const PART_BYTES = 65_536;

/**
 * A node may be killed before it has reported the events behind a message that a neighbour has used. So each
 * message is preceded by its sender's log, which the neighbour reports too, until it is stored.
 */
export class LogCopies {
  private copies: EventLog[] = [];
  /** By neighbour: how much of the agent's own log this connection has carried, or −1. */
  private readonly sent: number[];

  constructor(
    private readonly own: EventLog,
    private readonly neighbours: number[],
    private readonly emit: Emit,
  ) {
    this.sent = neighbours.map(() => -1);
  }

  /** Even an empty log goes before a connection's first message, since it names the incarnation. */
  sendTo(j: number): void {
    const { own, sent } = this;
    while (sent[j] < own.end) {
      const { incarnation, offset, bytes } = own.part(sent[j], PART_BYTES);
      sent[j] = offset + bytes.length;
      this.emit({
        kind: 'notice',
        j,
        notice: { log: { incarnation, offset, bytes: bytes.slice() } },
      });
    }
  }

  closed(j: number): void {
    this.sent[j] = -1;
  }

  keep(j: number, { incarnation, offset, bytes }: Omit<LogPart, 'agent'>): void {
    const agent = this.neighbours[j];
    let copy = this.copies.find((it) => it.agent === agent && it.incarnation === incarnation);
    if (!copy) this.copies.push((copy = new EventLog(agent, incarnation)));
    // Its sender skips only what is stored.
    if (offset > copy.end) copy.dropBefore(offset);
    copy.merge({ agent, incarnation, offset, bytes });
  }

  get unstored(): LogPart[] {
    return [this.own, ...this.copies].map((it) => it.part()).filter(({ bytes }) => bytes.length);
  }

  /** Each log is stored up to `offset`. */
  stored(logs: Omit<LogPart, 'bytes'>[]): void {
    for (const { agent, incarnation, offset } of logs)
      for (const log of [this.own, ...this.copies])
        if (log.agent === agent && log.incarnation === incarnation) log.dropBefore(offset);
    this.copies = this.copies.filter(({ offset, end }) => offset < end);
  }
}
