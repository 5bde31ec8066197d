import { Block, type BlockOptions } from '../agent/block.js';
import type { Emit, Final, Packet } from '../agent/protocol.js';
import type { RunSettings } from '../agent/settings.js';
import { save, type Saved, type StateTree } from '../agent/state.js';
import type { MessageBuffer } from '../delivery/buffer.js';
import { SPENT, type Measurement } from '../measurement/measurement.js';
import { EVENT, type EventLog } from './event-log.js';
import { NewestMessages, type Send } from './newest-messages.js';

/**
 * The part of an asynchronous agent that knows nothing of time. Each call that changes it is an event, so
 * the same calls in the same order give the same bits. A clock makes them in a run, and a log in a replay.
 */
export class Learner {
  readonly block: Block;
  readonly delivery: NewestMessages;
  /** Whether an iteration stands at an exchange. Only that exchange and a sample may then come. */
  isExchanging = false;
  /** The iterates at the start of the last iteration, which count until it has ended. */
  readonly before: Float64Array;
  /** How many events there have been. */
  private events = 0;
  private readonly settings: RunSettings;
  /** By neighbour, these are of the last message in the log. */
  private readonly sequences: number[];
  private readonly incarnations: number[];
  private firstIteration = 0;

  constructor(
    options: BlockOptions,
    send: Send,
    private readonly emit: Emit,
    private readonly log?: EventLog,
  ) {
    this.settings = options.settings;
    this.delivery = new NewestMessages(options, send);
    this.block = new Block(options, this.delivery);
    this.before = this.block.view.w.slice();
    this.sequences = this.delivery.ends.map(() => 0);
    this.incarnations = this.delivery.ends.map(() => 0);
  }

  get position(): number {
    return this.events;
  }

  private record(kind: number, j = 0, value = 0): void {
    const { log } = this;
    this.events++;
    if (log && log.end < this.settings.logLimit!) log.write(kind, j, value);
  }

  /** False, with nothing changed, if a stream does not have the rows. */
  iterate(idle: boolean): boolean {
    if (!this.block.begin(idle)) return false;
    this.record(idle ? EVENT.idle : EVENT.iterate);
    this.before.set(this.block.view.w);
    this.proceed();
    return true;
  }

  exchange(): void {
    this.record(EVENT.exchange);
    this.proceed();
  }

  private proceed(): void {
    this.isExchanging = this.block.proceed();
    if (this.isExchanging) this.delivery.send();
  }

  /** Throws for a message that is damaged, if the agent can tell yet. */
  check(j: number, packet: Packet): void {
    const { unpacker, ends } = this.delivery;
    const isYielded = packet.sequence % this.settings.exchanges < this.block.yields;
    if (isYielded || packet.payload.length % 8 !== 0) unpacker.check(ends[j], packet);
  }

  /** It takes over the caller's hold on the message. */
  receive(j: number, incarnation: number, message: MessageBuffer): void {
    const { sequences, incarnations, block } = this;
    const exchange = message.sequence % this.settings.exchanges;
    if (incarnation !== incarnations[j]) this.record(EVENT.incarnation, j, incarnation);
    this.record(EVENT.message, j, message.sequence - sequences[j]);
    incarnations[j] = incarnation;
    sequences[j] = message.sequence;
    if (exchange < block.yields) return this.delivery.adopt(j, message);
    block.handle(j, exchange, message.numbers);
    message.release();
  }

  setLost(j: number, isLost: boolean): void {
    this.record(isLost ? EVENT.lost : EVENT.back, j);
    this.delivery.setLost(j, isLost);
    if (isLost) this.block.lose(j);
  }

  replaced(j: number): void {
    this.record(EVENT.replaced, j);
    this.delivery.uncount(j);
  }

  /** Measures the agent as it stands, which within an iteration is as it began that. */
  measure(seconds: number, withIterates: boolean): Measurement {
    const { view, recorder } = this.block;
    const underWay = this.isExchanging ? view.w.slice() : undefined;
    if (underWay) view.w.set(this.before);
    const measurement = recorder.measure(seconds, withIterates);
    if (underWay) view.w.set(underWay);
    measurement.made = view.iteration - this.firstIteration;
    return measurement;
  }

  sample(index: number): void {
    const { times, evaluated, vectors } = this.settings;
    const isEvaluated = evaluated.includes(index);
    this.record(EVENT.sample, 0, index);
    const measurement = this.measure(times![index] / 1000, vectors || isEvaluated);
    const iterates = isEvaluated ? measurement.iterates : undefined;
    this.emit({ kind: 'sample', index, measurement, iterates });
  }

  snapshot(seconds: number): void {
    const { position } = this;
    const { iteration } = this.block.view;
    const measurement = this.measure(seconds, true);
    this.emit({ kind: 'snapshot', snapshot: { iteration, position, measurement } });
  }

  get state(): StateTree {
    return Object.assign(this.block.state, { delivery: this.delivery.state });
  }

  /** It is named by the sample before it. */
  checkpoint(index: number): Saved {
    this.record(EVENT.checkpoint, 0, index);
    const iteration = Float64Array.of(this.block.view.iteration);
    return Object.assign(save(this.state), save({ iteration }));
  }

  restore(saved: Saved): void {
    const { block, delivery } = this;
    const iteration = new Float64Array(1);
    block.restore(Object.assign(this.state!, { iteration }), saved);
    block.view.iteration = this.firstIteration = iteration[0];
    // The run adds up what each incarnation has spent.
    for (const counter of SPENT) delivery.counters[counter] = 0;
    delivery.setStart(block.view.w);
  }

  final(): Final {
    const { w, dimension } = this.block.view;
    return { iterate: (this.isExchanging ? this.before : w).slice(0, dimension) };
  }
}
