import type { Delivery } from '../delivery/delivery.js';
import { Neighbours, type DeliveryOptions } from '../delivery/neighbours.js';
import type { Transport } from '../delivery/transport.js';
import { WholeNetwork } from '../delivery/whole-network.js';
import type { AgentConditions, LinkTotals } from '../network/link.js';
import { Block } from './block.js';
import { OutputQueue } from './output-queue.js';
import type { Final, Input, LinkStatus, LiveAgent, Output } from './protocol.js';
import {
  hasTimeout,
  keepsIterates,
  lastIteration,
  sendsIterates,
  type RunSettings,
} from './settings.js';
import { save, type Saved, type StateTree } from './state.js';

export interface AgentOptions extends DeliveryOptions {
  /** The iterations before which it gives a checkpoint. */
  checkpointsAt?: number[];
  /** Its driver holds each message of an asynchronous agent until its `atMs`. */
  carriesDelays?: boolean;
}

/** `between` measures, `beginning` waits for leave, compute time and rows, and `exchanging` for messages. */
type Phase = 'between' | 'beginning' | 'sending' | 'exchanging' | 'ended';

/** One agent that runs in rounds, or a block of all of them. */
export class Agent implements LiveAgent {
  wakeAt = 0;
  /** Due messages come first, then the work of the agent that is furthest behind, and last any timeout. */
  rank = 0;
  private readonly settings: RunSettings;
  private readonly block: Block;
  private readonly delivery: Delivery;
  /** A block of all agents has no links to anyone else. */
  private readonly neighbours?: Neighbours;
  private readonly transport?: Transport;
  private readonly outputs = new OutputQueue();
  private phase: Phase = 'between';
  /** When its own work can go on. It is Infinity while that waits for an input. */
  private workAt = 0;
  private waitsForRows = false;
  /** Whether a compute time is under way. */
  private computing = false;
  /** The last iteration whose first batch has had its compute time, and the further batches that have. */
  private chargedIteration = -1;
  private chargedBatches = 0;
  private nextSample = 0;
  /** The iteration with which it began, and the last that it ended within its budget. */
  private first = 0;
  private made = 0;
  private readonly streamed: boolean;

  constructor(private readonly options: AgentOptions) {
    const { settings, members } = options;
    const emit = (output: Output) => this.outputs.push(output);
    this.settings = settings;
    this.streamed = members[0].objective?.data.stream !== undefined;
    this.neighbours = members.length === 1 ? new Neighbours(options, emit) : undefined;
    this.transport = this.neighbours?.transport;
    this.delivery = this.neighbours ?? new WholeNetwork(options);
    this.block = new Block(options, this.delivery);
  }

  get iteration(): number {
    return this.block.view.iteration;
  }

  get turns(): number {
    return this.block.view.iteration;
  }

  /** Finds its next event, after anything that may have changed it. */
  private reschedule(): void {
    const { workAt, transport } = this;
    const releaseAt = transport ? transport.held.dueAt : Infinity;
    const timeoutAt = transport?.timeouts ? transport.timeouts.dueAt : Infinity;
    const sent = this.block.exchange + Number(this.phase !== 'sending');
    this.wakeAt = Math.min(releaseAt, workAt, timeoutAt);
    if (releaseAt === this.wakeAt) this.rank = -1;
    else if (timeoutAt < workAt) this.rank = Number.MAX_VALUE;
    else this.rank = this.iteration * Math.max(1, this.settings.exchanges) + sent;
  }

  deliver(input: Input, now: number): void {
    if (input.kind === 'conditions') this.change(input.conditions, now);
    else if (input.kind === 'rows') {
      this.waitsForRows = false;
      if (!input.more) this.end(true);
    } else if (input.kind !== 'logged') this.transport?.deliver(input, now);
    if (input.kind !== 'message' || this.neighbours!.waitsFor(input.j)) this.wake(now);
    this.reschedule();
  }

  /** A live change cuts short the waits that are under way. It may come a moment before its time. */
  private change(conditions: AgentConditions, now: number): void {
    const at = Math.max(now, conditions.changedMs ?? 0);
    this.transport?.change(conditions, at);
    const latest = this.neighbours?.pace.change(conditions.pace, at) ?? Infinity;
    if (this.computing) this.workAt = Math.min(this.workAt, latest);
  }

  tick(now: number): void {
    const { transport } = this;
    const timeouts = transport?.timeouts;
    if (now < this.wakeAt) return;
    try {
      if (transport && transport.held.dueAt <= now) transport.held.release(now);
      else if (!timeouts || (this.workAt <= now && timeouts.dueAt >= now)) this.work(now);
      else {
        timeouts.tick(now);
        this.wake(now);
      }
      this.reschedule();
    } catch (error) {
      throw this.block.failure(error);
    }
  }

  poll(): Output | undefined {
    return this.outputs.take();
  }

  private wake(now: number): void {
    if (this.workAt === Infinity && !this.waitsForRows && this.phase !== 'ended') this.workAt = now;
  }

  private work(now: number): void {
    const { block, delivery } = this;
    this.computing = false;
    const owed = block.extraBatches - this.chargedBatches;
    this.chargedBatches += owed;
    if (owed > 0 && this.computes(owed, now)) return;
    if (this.phase === 'sending') {
      delivery.send(now);
      this.phase = 'exchanging';
      if (!delivery.isReady(now)) this.workAt = Infinity;
    } else if (this.phase === 'exchanging') {
      if (delivery.isReady(now)) this.proceed();
      else this.workAt = Infinity;
    } else {
      if (this.phase === 'between') this.measure(now);
      if (this.phase === 'beginning') this.begin(now);
    }
  }

  /** Lets batches take their time. False if they take none. */
  private computes(batches: number, now: number): boolean {
    const until = this.delivery.compute(this.chargedIteration, batches, now);
    if (until <= now) return false;
    this.computing = true;
    this.workAt = until;
    return true;
  }

  private begin(now: number): void {
    const { block, iteration } = this;
    const next = this.transport ? this.transport.nextIteration(iteration, now) : iteration;
    if (next === undefined) return void (this.workAt = Infinity);
    if (next === Infinity) return this.end(true);
    if (next > iteration) return this.sleepUntil(next);
    // The compute time comes first, since the links may go meanwhile, and a round that has begun is sent.
    if (this.chargedIteration < iteration) {
      this.chargedIteration = iteration;
      if (this.computes(1, now)) return;
    }
    if (block.begin()) return this.proceed();
    const count = this.settings.batch as number;
    this.waitsForRows = true;
    this.workAt = Infinity;
    this.outputs.push({ kind: 'wants-rows', first: iteration * count, count });
  }

  private proceed(): void {
    this.phase = this.block.proceed() ? 'sending' : 'between';
  }

  private measure(now: number): void {
    const { settings, outputs, iteration, options } = this;
    const { recorder, view } = this.block;
    const elapsed = iteration && this.delivery.secondsAt(now);
    const seconds = Math.min(elapsed, (settings.budgetMs ?? Infinity) / 1000);
    // After a rollback the run needs this sample, however late it is.
    if (seconds < elapsed && iteration > this.first) return this.end(false);
    this.made = iteration;
    this.phase = 'beginning';
    if (this.streamed) {
      const measurement = recorder.measure(seconds, true);
      outputs.push({ kind: 'snapshot', snapshot: { iteration, measurement } });
    }
    if (iteration !== settings.samples[this.nextSample]) return;
    if (options.members[0].neighbourhood.role !== 'hub') {
      const evaluated = settings.evaluated.includes(iteration);
      const atOnce = keepsIterates(settings, iteration);
      const measurement = recorder.measure(seconds, sendsIterates(settings) || atOnce);
      const iterates = atOnce ? measurement.iterates : evaluated ? view.w.slice() : undefined;
      outputs.push({ kind: 'sample', index: this.nextSample, measurement, iterates });
    }
    if (options.checkpointsAt?.includes(iteration))
      outputs.push({ kind: 'checkpoint', iteration, saved: this.save() });
    if (++this.nextSample === settings.samples.length) this.end(false);
  }

  /** Passes over the iterations before this one, and changes nothing else. */
  private sleepUntil(iteration: number): void {
    const { samples } = this.settings;
    this.block.skipTo(Math.min(iteration, lastIteration(this.settings)));
    this.transport!.standAt(this.iteration);
    for (; samples[this.nextSample] <= iteration; this.nextSample++)
      this.outputs.push({ kind: 'sample', index: this.nextSample });
    this.phase = 'beginning';
    if (this.nextSample === samples.length) this.end(false);
  }

  private end(early: boolean): void {
    this.phase = 'ended';
    this.workAt = Infinity;
    if (early) this.transport?.timeouts?.leave(this.iteration);
    this.outputs.push({ kind: 'ended', early });
  }

  get isAbsent(): boolean {
    return this.phase !== 'ended' && this.transport?.timeouts?.isAlone === true;
  }

  linkTotals(): LinkTotals[][] {
    return this.delivery.totals(this.iteration);
  }

  linkStatus(j: number): LinkStatus {
    const transport = this.transport!;
    return {
      awaited: this.workAt === Infinity && this.neighbours!.lacks(transport.ends[j]),
      sequence: transport.position,
      released: transport.released(j),
      inUse: !transport.intervals || transport.intervals.open(j) !== undefined,
    };
  }

  finals(): Final[] {
    const { w, dimension } = this.block.view;
    const { members, trials } = this.options;
    // A stream or a budget may have ended it before the horizon.
    const entries =
      (this.settings.budgetMs ? this.iteration : lastIteration(this.settings)) *
      this.settings.exchanges *
      members[0].neighbourhood.neighbours.length;
    return members.map((_, k) => {
      const at = k * trials.count * dimension;
      return {
        iterate: w.slice(at, at + dimension),
        made: this.made,
        ages: this.delivery.ages?.subarray(0, entries),
      };
    });
  }

  get state(): StateTree {
    return Object.assign(this.block.state, { delivery: this.delivery.state });
  }

  private save(): Saved {
    return Object.assign(save(this.state), this.transport?.saveMessages());
  }

  /** A hub keeps nothing, and needs no checkpoint. */
  restore(iteration: number, saved?: Saved): void {
    const { block, settings } = this;
    this.first = iteration;
    this.neighbours?.reserveAges(iteration);
    if (saved) block.restore(this.state, saved);
    block.view.iteration = iteration;
    this.chargedBatches = block.extraBatches;
    this.nextSample = settings.samples.findIndex((it) => it >= iteration);
    this.transport?.resume(iteration, saved ?? {});
    // Nobody rolls back under a timeout, so this sample was the earlier incarnation's to give.
    if (hasTimeout(settings) && iteration > 0) this.sleepUntil(iteration);
    this.reschedule();
  }
}
