import type { AgentOptions } from '../agent/agent.js';
import { OutputQueue } from '../agent/output-queue.js';
import type { Final, Input, LinkStatus, LiveAgent, Output } from '../agent/protocol.js';
import { hasTimeout, type RunSettings } from '../agent/settings.js';
import type { Saved, StateTree } from '../agent/state.js';
import type { LinkInterval } from '../delivery/absence-record.js';
import type { MessageBuffer } from '../delivery/buffer.js';
import type { LinkTotals } from '../network/link.js';
import { firstIncarnation } from '../delivery/link-intervals.js';
import { LIMITS } from '../limits.js';
import { Pace } from '../network/pace.js';
import { EventLog, type LogPart } from './event-log.js';
import { Learner } from './learner.js';
import { Links } from './links.js';

/** Events of one instant come in this order, so that all that is sent then can be used then. */
const RANK = { links: -2, handling: -1, iterating: 0, sample: Number.MAX_VALUE };

/** With no rows, agents would pass the same iterates back and forth for ever. So a smaller change is no news. */
const ROUNDING = 1e-13;

const MOST_LATE_MS = 5;
const PUT_OFF = { ms: 50, samples: 16 };

function differs(a: Float64Array, b?: Float64Array): boolean {
  let [size, change] = [0, 0];
  for (let i = 0; i < a.length; i++) {
    size = Math.max(size, Math.abs(a[i]));
    change = Math.max(change, Math.abs(a[i] - (b?.[i] ?? Infinity)));
  }
  return change > ROUNDING * size;
}

/** An agent that runs by the clock and waits for nobody. It decides when its learner meets which event. */
export class AsynchronousAgent implements LiveAgent {
  wakeAt = 0;
  rank = RANK.links;
  readonly isAbsent = false;
  /** It rises whenever the agent has sent, so that its driver reads the links before it goes on. */
  turns = 0;
  private readonly settings: RunSettings;
  private readonly outputs = new OutputQueue();
  private readonly log: EventLog;
  private readonly learner: Learner;
  private readonly links: Links;
  private readonly pace: Pace;
  private now = 0;
  /** When its compute time is over. It is Infinity while it has neither rows nor news. */
  private workAt = 0;
  private isComputing = false;
  /** A real clock woke it this late from its last compute time, which the next makes up for. */
  private lateMs = 0;
  /** Whether the next iteration has had its compute time, and how many further batches have had theirs. */
  private isCharged = false;
  private chargedBatches = 0;
  /** It is unset unless the agent is on a stream. */
  private input?: 'open' | 'awaited' | 'ended';
  /** Whether a neighbour has come back since the agent last sent. */
  private hasReturned = false;
  private nextSample = 0;
  /** Nothing changes between its events, so a sample is taken before the next of those, or at the latest then. */
  private sampleAt = 0;
  /** A later incarnation cannot give the samples of the time before it. */
  private skipsSamples: boolean;
  private dueCheckpoint?: number;
  /** A checkpoint is of use only once the log that leads to it is stored. */
  private unstored?: { iteration: number; saved: Saved; logEnd: number };
  private readonly replaced: number[] = [];
  private readonly intervals: LinkInterval[];
  private revision = 0;
  /** When it last handled a message, and how many it has at that instant. */
  private handledMs = 0;
  private handledAtOnce = 0;

  constructor(private readonly options: AgentOptions) {
    const { settings, members, conditions, incarnation = 0 } = options;
    const [{ neighbourhood, objective }] = members;
    const emit = (output: Output) => this.outputs.push(output);
    this.settings = settings;
    this.log = new EventLog(neighbourhood.index, incarnation);
    this.learner = new Learner(options, this.send.bind(this), emit, this.log);
    this.links = new Links(options, this.log, this.learner.block.yields, emit);
    this.pace = new Pace(conditions[0].pace, settings.seed, neighbourhood.index);
    this.input = objective!.data.stream && 'open';
    this.skipsSamples = incarnation > 0;
    this.intervals =
      incarnation > 0 ? [] : firstIncarnation(neighbourhood.neighbours.length).spells;
  }

  get iteration(): number {
    return this.learner.block.view.iteration;
  }

  private get hasEnded(): boolean {
    return this.nextSample === this.settings.samples.length;
  }

  private send(j: number, message: MessageBuffer, bytes: number): void {
    const { links, now } = this;
    if (message.sequence % this.settings.exchanges < this.learner.block.yields) {
      if (links.senders.sendNewest(j, message, bytes, now)) this.replaced.push(j);
      // Otherwise it would reach a neighbour that has already closed all that it had open.
    } else if (!links.events.some((it) => it.j === j && 'isLost' in it))
      links.senders.sendAlways(j, message, bytes, now);
  }

  private reschedule(): void {
    const { links, learner, workAt } = this;
    if (this.hasEnded) return void (this.wakeAt = Infinity);
    const linksAt = Math.min(links.reviewAt, links.senders.dueAt);
    const handlesAt = links.events.length > 0 && !learner.isExchanging ? this.now : Infinity;
    this.wakeAt = Math.min(linksAt, handlesAt, workAt, this.sampleAt);
    if (this.wakeAt === linksAt) this.rank = RANK.links;
    else if (this.wakeAt === handlesAt) this.rank = RANK.handling;
    else if (this.wakeAt === workAt) this.rank = RANK.iterating + learner.block.exchange + 1;
    else this.rank = RANK.sample;
  }

  deliver(input: Input, now: number): void {
    const { links, learner } = this;
    this.now = now;
    if (input.kind === 'logged') this.logged(input.logs);
    else if (input.kind === 'stored' || this.hasEnded) return;
    else if (input.kind === 'rows') this.rowsCame(input.more);
    else if (input.kind === 'conditions') {
      const at = Math.max(now, input.conditions.changedMs ?? 0);
      const latest = this.pace.change(input.conditions.pace, at);
      links.change(input.conditions, at);
      if (this.workAt < Infinity) this.workAt = Math.min(this.workAt, latest);
    } else {
      if (input.kind === 'message' && !this.options.reliable) learner.check(input.j, input.packet);
      links.deliver(input, now);
      // Most messages only lie there until the next exchange.
      if (input.kind === 'message' && !this.input && !links.isDue) return;
      if (input.kind === 'message') this.wake();
    }
    this.reschedule();
  }

  private logged(logs: Omit<LogPart, 'bytes'>[]): void {
    const { unstored } = this;
    this.links.copies!.stored(logs);
    if (!unstored || this.log.offset < unstored.logEnd) return;
    this.outputs.push({ kind: 'checkpoint', iteration: unstored.iteration, saved: unstored.saved });
    this.unstored = undefined;
  }

  private rowsCame(more: boolean): void {
    this.input = more ? 'open' : 'ended';
    if (!more) this.outputs.push({ kind: 'ended', early: true });
    if (this.workAt === Infinity) this.workAt = this.now;
  }

  /** In virtual time, which stands still while a stream is waited for, rows are never late. */
  private wake(): void {
    const isBlocked = this.input === 'awaited' && this.options.reliable;
    if (this.workAt === Infinity && !isBlocked) this.workAt = this.now;
  }

  tick(now: number): void {
    const { links, learner } = this;
    if (now < this.wakeAt) return;
    this.now = now;
    try {
      if (links.reviewAt <= now) links.review(now);
      else if (links.senders.dueAt <= now) links.senders.flush(now);
      else if (this.settings.times![this.nextSample] < now) this.sample();
      else if (links.events.length > 0 && !learner.isExchanging) this.handle();
      else if (this.workAt <= now) this.work();
      else this.sample();
      this.reschedule();
    } catch (error) {
      throw learner.block.failure(error);
    }
  }

  poll(): Output | undefined {
    return this.outputs.take();
  }

  private sample(): void {
    const { options, outputs } = this;
    const times = this.settings.times!;
    const index = this.nextSample++;
    this.sampleAt = Math.min(
      times[index + 1] + PUT_OFF.ms,
      times[index + PUT_OFF.samples] ?? times.at(-1),
    );
    if (this.skipsSamples) outputs.push({ kind: 'sample', index });
    else {
      this.learner.sample(index);
      if (options.checkpointsAt?.includes(index)) this.dueCheckpoint = index;
    }
    if (!this.learner.isExchanging) this.checkpoint();
    if (this.hasEnded) outputs.push({ kind: 'ended', early: false });
  }

  private checkpoint(): void {
    const { dueCheckpoint: iteration } = this;
    // One that waits is not replaced, or in a short run none might ever be stored.
    if (iteration !== undefined && !this.unstored)
      this.unstored = {
        iteration,
        saved: this.learner.checkpoint(iteration),
        logEnd: this.log.end,
      };
    this.dueCheckpoint = undefined;
  }

  private handle(): void {
    const event = this.links.events.shift()!;
    this.handledAtOnce = this.now > this.handledMs ? 1 : this.handledAtOnce + 1;
    this.handledMs = this.now;
    if (this.handledAtOnce > 2 * LIMITS.unsent)
      throw new Error(
        'its handlers answer each other without end, and no time passes. Set network.delay',
      );
    if ('message' in event) this.learner.receive(event.j, event.incarnation, event.message);
    else {
      this.learner.setLost(event.j, event.isLost);
      this.hasReturned ||= !event.isLost;
      if (hasTimeout(this.settings)) this.noteInterval(event.j, event.isLost);
    }
    this.wake();
  }

  /** The run's events are told from these. No replay needs them. */
  private noteInterval(j: number, isLost: boolean): void {
    const { intervals } = this;
    const seconds = this.now / 1000;
    if (!isLost) intervals.push({ j, life: this.links.incarnationOf(j), first: 0, seconds });
    const place = intervals.findLastIndex((it) => it.j === j);
    if (place < 0) return;
    if (isLost) intervals[place].end = { lastSent: -1, lastUsed: -1, seconds };
    const interval = { ...intervals[place] };
    this.outputs.push({ kind: 'interval', place, interval, revision: ++this.revision });
  }

  private work(): void {
    const { learner, links, now } = this;
    const { block, delivery } = learner;
    const owed = block.extraBatches - this.chargedBatches;
    const batches = owed + Number(!this.isCharged && !learner.isExchanging);
    this.skipsSamples = false;
    if (this.isComputing) this.lateMs = Math.min(now - this.workAt, MOST_LATE_MS);
    this.isComputing = false;
    if (batches > 0) {
      this.chargedBatches += owed;
      this.isCharged ||= !learner.isExchanging;
      this.workAt = this.pace.after(now - this.lateMs, batches);
      this.lateMs = 0;
      this.isComputing = this.workAt > now;
      if (this.isComputing) return;
    }
    if (learner.isExchanging) {
      for (let j = 0; j < delivery.ends.length; j++) {
        const message = links.take(j, block.exchange, now);
        if (message) learner.receive(j, links.incarnationOf(j), message);
      }
      learner.exchange();
    } else if (!this.iterate()) return void (this.workAt = Infinity);
    while (this.replaced.length > 0) learner.replaced(this.replaced.pop()!);
    if (learner.isExchanging || block.yields === 0 || !block.isLinked) this.turns++;
    if (learner.isExchanging) return;
    this.checkpoint();
    if (this.input) learner.snapshot(now / 1000);
  }

  /** False if it has neither rows nor a reason to go without. */
  private iterate(): boolean {
    const { learner, settings, iteration } = this;
    if (this.input === 'open' && iteration >= settings.horizon) this.rowsCame(false);
    const mayHaveRows = !this.input || this.input === 'open';
    if (!mayHaveRows || !learner.iterate(false)) {
      if (mayHaveRows) this.askForRows();
      if ((mayHaveRows && this.options.reliable) || !this.hasNews()) return false;
      learner.iterate(true);
    }
    this.isCharged = false;
    this.hasReturned = false;
    return true;
  }

  private askForRows(): void {
    const count = this.settings.batch as number;
    this.input = 'awaited';
    this.learner.snapshot(this.now / 1000);
    this.outputs.push({ kind: 'wants-rows', first: this.iteration * count, count });
  }

  /** Whether an iteration with no row would tell its neighbours anything. */
  private hasNews(): boolean {
    const { block, delivery, before } = this.learner;
    const hasMoved = differs(block.view.w, before);
    if (this.hasReturned || (block.yields === 0 && hasMoved)) return this.settings.exchanges > 0;
    // With no new message it would only fall back to the neighbours' old ones.
    return delivery.ends.some(({ j, messages }) => {
      const arrived = this.links.untaken(j, 0);
      return arrived && (hasMoved || differs(arrived.numbers, messages[0]?.numbers));
    });
  }

  logs(): LogPart[] {
    return this.links.copies?.unstored ?? [this.log.part()];
  }

  linkTotals(): LinkTotals[][] {
    return [this.links.totals()];
  }

  linkStatus(j: number): LinkStatus {
    return { awaited: false, sequence: 0, released: 0, inUse: !this.links.isLost(j) };
  }

  finals(): Final[] {
    return [this.learner.final()];
  }

  get state(): StateTree {
    return this.learner.state;
  }

  /** The checkpoint is named by the sample before it. */
  restore(sample: number, saved: Saved): void {
    this.learner.restore(saved);
    this.chargedBatches = this.learner.block.extraBatches;
    this.nextSample = sample;
  }
}
