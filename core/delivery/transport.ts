import type { Emit, Input, Packet } from '../agent/protocol.js';
import { roundOf, type Neighbourhood, type RunSettings } from '../agent/settings.js';
import { savedUnder, type Saved } from '../agent/state.js';
import { Link, type AgentConditions, type LinkConditions } from '../network/link.js';
import { largestAge } from '../run-options.js';
import type { LinkInterval } from './absence-record.js';
import { MessageBuffer } from './buffer.js';
import { HeldMessages } from './held-messages.js';
import { LinkEnd } from './link-end.js';
import { firstIncarnation, LinkIntervals } from './link-intervals.js';
import { Timeouts, type TimedLinks } from './timeouts.js';

/** The rounds that a sender may be ahead on a link: as many as fit in this many numbers. */
const WINDOW = { fewest: 4, most: 64, numbers: 4_000_000 };

export interface TransportOptions {
  /** Its driver loses no message, so none is kept to be sent again. */
  reliable?: boolean;
  /** Under `neighbourTimeoutMs`, the agent has been started this often before. */
  incarnation?: number;
  /** With these it replays that incarnation, so it negotiates nothing and waits for no credit. */
  recordedIntervals?: LinkInterval[];
}

export interface TransportParts extends TransportOptions {
  settings: RunSettings;
  neighbourhood: Neighbourhood;
  conditions: AgentConditions;
  /** A link's answer has this many rows. */
  rows: number;
  emit: Emit;
  /** Throws for a message that is damaged, if the agent can tell yet. */
  check(end: LinkEnd, packet: Packet): void;
}

/**
 * Gets messages across an agent's links, whatever becomes of the connections. A receiver acknowledges by
 * its own messages, or by a credit where it sends none. A sender keeps the rest, and waits once they fill
 * its window. link.proto has these rules in full.
 */
export class Transport implements TimedLinks {
  readonly ends: LinkEnd[];
  readonly intervals?: LinkIntervals;
  readonly timeouts?: Timeouts;
  /** Buffers that nobody holds. */
  readonly free: MessageBuffer[] = [];
  iteration = 0;
  position = 0;
  unbegun = 0;
  /** The sequence number after that of the last message sent. */
  private unsent = 0;
  readonly held = new HeldMessages<LinkEnd>((end, message) => this.transmit(end, message));
  /** How far before its position the agent may still use a message. */
  private readonly lookback: number;
  /** The messages that are passed for each credit, and those that may be unacknowledged. */
  private readonly creditEvery: number;
  private readonly window: number;

  constructor(private readonly parts: TransportParts) {
    const { settings, neighbourhood, conditions, recordedIntervals, incarnation = 0 } = parts;
    const { seed, exchanges, trials, dimension, algorithm } = settings;
    const { index, neighbours } = neighbourhood;
    const fitting = Math.floor(WINDOW.numbers / (trials * dimension));
    const rounds = Math.min(WINDOW.most, Math.max(WINDOW.fewest, fitting));
    this.lookback = largestAge(algorithm) * exchanges;
    // At half the window, the agent that is furthest behind never waits for credit.
    this.creditEvery = (rounds * exchanges) / 2;
    this.window = recordedIntervals ? Infinity : rounds * exchanges + 2 * this.lookback;
    this.ends = neighbours.map((neighbour, j) => {
      const link = new Link(conditions.links[j], seed, index, neighbour.index);
      return new LinkEnd(j, link, parts.rows, exchanges);
    });
    const timeoutMs = algorithm.neighbourTimeoutMs;
    if (!timeoutMs) return;
    const degree = neighbours.length;
    const initial = incarnation === 0 ? firstIncarnation(degree).spells : [];
    this.intervals = new LinkIntervals(degree, exchanges, recordedIntervals ?? initial);
    if (!recordedIntervals)
      this.timeouts = new Timeouts(
        timeoutMs,
        incarnation,
        this.intervals,
        degree,
        this,
        parts.emit,
      );
  }

  conditionsOf(j: number): LinkConditions {
    return this.ends[j].link.conditions;
  }

  change(conditions: AgentConditions, now: number): void {
    for (const { j, link } of this.ends) link.change(conditions.links[j]);
    this.held.review(now);
    if (this.timeouts) this.timeouts.dueAt = 0;
  }

  deliver(input: Exclude<Input, { kind: 'rows' | 'conditions' | 'logged' }>, now: number): void {
    if (input.kind === 'stored') return this.timeouts?.stored(input.revision);
    const end = this.ends[input.j];
    if (input.kind === 'message') return this.receive(end, input.packet);
    if (input.kind === 'notice') {
      this.acknowledge(end, input.notice.credit ?? 0);
      return this.timeouts?.hear(end.j, input.notice, now);
    }
    this.timeouts?.connection(end.j, input.kind === 'opened', now);
    if (input.kind === 'closed') return;
    this.giveCredit(end);
    const waiting = this.held.on(end);
    for (const message of end.unacknowledged.all())
      if (!waiting.includes(message.sequence)) this.transmit(end, message);
  }

  private get oldest(): number {
    return this.position - this.lookback;
  }

  private receive(end: LinkEnd, packet: Packet): void {
    const { sequence } = packet;
    const { mailbox } = end;
    if (this.timeouts?.admits(end.j, sequence) === false || mailbox.get(sequence)) return;
    if (sequence < this.oldest) {
      // An agent that skips exchanges may get every message too late, and the sender gives no other credit.
      this.acknowledge(end, sequence - this.lookback);
      end.passed++;
      return this.review(end);
    }
    if (packet instanceof MessageBuffer) mailbox.add(sequence, packet.hold());
    else {
      const { settings, neighbourhood } = this.parts;
      // Where links change, the window counts only the rounds in which a message is sent.
      const ahead = neighbourhood.phases ? mailbox.size : (sequence - this.oldest) / 2;
      if (ahead > this.window + settings.exchanges)
        throw new Error('a message came from too far ahead');
      this.parts.check(end, packet);
      mailbox.add(sequence, MessageBuffer.copyOf(this.free, packet));
    }
    this.acknowledge(end, sequence - this.lookback);
  }

  private acknowledge(end: LinkEnd, credit: number): void {
    if (credit > end.credit) end.credit = credit;
    // After a rollback to its own position, the neighbour needs these again.
    end.unacknowledged.removeBefore(
      this.lookback > 0 ? Math.min(end.credit, this.oldest) : end.credit,
    );
  }

  private review(end: LinkEnd): void {
    if (end.passed >= this.creditEvery) this.giveCredit(end);
  }

  private giveCredit(end: LinkEnd): void {
    end.passed = 0;
    this.parts.emit({ kind: 'notice', j: end.j, notice: { credit: Math.max(0, this.oldest) } });
  }

  /** The agent has used all that it will of the exchanges before this one. */
  moveTo(sequence: number): void {
    if (sequence <= this.position) return;
    this.position = sequence;
    for (const end of this.ends) {
      end.passed += end.mailbox.removeBefore(this.oldest);
      if (this.lookback > 0) this.acknowledge(end, 0);
      this.review(end);
    }
  }

  /** The agent has run or slept through all earlier iterations, so it must offer none of their rounds. */
  standAt(iteration: number): void {
    const { settings } = this.parts;
    this.iteration = iteration;
    this.moveTo(roundOf(settings, iteration) * settings.exchanges);
    this.unbegun = Math.max(this.unbegun, this.position);
  }

  /** Gives its own iteration, a later one to sleep until, or undefined while it must wait. Infinity ends it. */
  nextIteration(iteration: number, now: number): number | undefined {
    const { intervals, timeouts, window } = this;
    const { settings } = this.parts;
    const round = roundOf(settings, iteration);
    this.standAt(iteration);
    timeouts?.passLeavers(now);
    if (timeouts && (!timeouts.isSettled || timeouts.awaitsAnswer)) return undefined;
    for (const end of this.ends) if (end.unacknowledged.size >= window) return undefined;
    const next = intervals?.nextRound(round) ?? round;
    if (next === Infinity && !timeouts?.allHaveLeft) return undefined;
    return next === round ? iteration : next * settings.roundLength;
  }

  /** `bytes` are one trial's on the wire. A message of none meets no injected conditions. */
  send(end: LinkEnd, message: MessageBuffer, bytes: number, now: number): void {
    this.unsent = message.sequence + 1;
    // A round that had begun when its link was given up counts as sent, and is not transmitted.
    if (this.timeouts?.intervals.at(end.j, message.sequence)?.end) return;
    this.keep(end, message);
    if (bytes > 0) this.held.send(end, message, bytes, now);
    else this.transmit(end, message);
    end.passed = 0;
  }

  private keep(end: LinkEnd, message: MessageBuffer): void {
    if (this.window === Infinity) return;
    end.unacknowledged.add(message.sequence, this.parts.reliable ? undefined : message.hold());
    if (message.sequence < end.credit) this.acknowledge(end, 0);
  }

  private transmit({ j }: LinkEnd, message: MessageBuffer): void {
    this.parts.emit({ kind: 'message', j, packet: message.hold() });
  }

  clear(j: number): void {
    const end = this.ends[j];
    end.mailbox.removeBefore(Infinity);
    end.unacknowledged.removeBefore(Infinity);
    end.credit = 0;
    this.held.discard(end);
  }

  /** All its messages on a link before this sequence number have been let go. */
  released(j: number): number {
    return Math.min(Math.max(this.unsent, this.position), ...this.held.on(this.ends[j]));
  }

  /** Between iterations, gives the messages that its neighbours use after going back to the same checkpoint. */
  saveMessages(): Saved {
    const saved: Saved = {};
    for (const { j, unacknowledged } of this.ends) {
      const kept = unacknowledged.all();
      for (const { sequence, payload, trials } of kept.filter((it) => it.sequence >= this.oldest)) {
        saved[`sent/${j}/${sequence}`] = payload.slice();
        if (trials) saved[`sent-trials/${j}/${sequence}`] = trials;
      }
    }
    return saved;
  }

  /** Goes on from a checkpoint. Its messages are sent as each connection opens. */
  resume(iteration: number, saved: Saved): void {
    const { settings } = this.parts;
    this.iteration = iteration;
    this.position = roundOf(settings, iteration) * settings.exchanges;
    this.unbegun = this.position;
    for (const end of this.ends) {
      const packets = savedUnder(saved, `sent/${end.j}`).map(([name, payload]) => {
        return { sequence: Number(name), payload, trials: saved[`sent-trials/${end.j}/${name}`] };
      });
      for (const packet of packets.sort((a, b) => a.sequence - b.sequence)) {
        const message = MessageBuffer.copyOf(this.free, packet);
        this.keep(end, message);
        message.release();
      }
    }
  }
}
