import type { AgentOptions } from '../agent/agent.js';
import { OutputQueue } from '../agent/output-queue.js';
import type { AgentProtocol, Final, Input, Output, Packet } from '../agent/protocol.js';
import type { Saved, StateTree } from '../agent/state.js';
import type { MessageBuffer } from '../delivery/buffer.js';
import { EVENT, EventReader } from './event-log.js';
import { Learner } from './learner.js';

export interface Recorded {
  log: Uint8Array;
  /** It gives a snapshot after this many events. */
  snapshot?: { position: number; seconds: number };
}

/** Goes through a log, and knows which message each event names. */
class Script extends EventReader {
  private readonly sequences: number[] = [];
  private readonly incarnations: number[] = [];
  incarnation = 0;
  sequence = 0;

  override next(): boolean {
    const { sequences, incarnations } = this;
    while (super.next()) {
      const { kind, j, value } = this;
      if (kind === EVENT.incarnation) incarnations[j] = value;
      else {
        if (kind === EVENT.message) this.sequence = sequences[j] = (sequences[j] ?? 0) + value;
        this.incarnation = incarnations[j] ?? 0;
        return true;
      }
    }
    return false;
  }
}

/** The messages of one incarnation of a neighbour that the log names. */
interface Wanted {
  /** In rising order. */
  sequences: Float64Array;
  arrived: Map<number, MessageBuffer>;
}

function includes(sorted: Float64Array, value: number): boolean {
  let low = 0;
  for (let high = sorted.length; low < high;) {
    const middle = (low + high) >> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return sorted[low] === value;
}

/** One incarnation of an asynchronous agent, which meets the events of its log and waits for their messages. */
export class RecordedAgent implements AgentProtocol {
  wakeAt = 0;
  /** The agent that is furthest behind goes first, so that few messages wait. */
  rank = 0;
  readonly isAbsent = false;
  private hasEnded = false;
  private readonly outputs = new OutputQueue();
  private readonly learner: Learner;
  private readonly script: Script;
  /** By neighbour, and then by incarnation. */
  private readonly wanted: Wanted[][];
  /** Whether the script stands at an event that has yet to happen. */
  private isPending = false;

  constructor(
    private readonly options: AgentOptions,
    private readonly recorded: Recorded,
  ) {
    const { outputs } = this;
    this.learner = new Learner(
      options,
      (j, message) => outputs.push({ kind: 'message', j, packet: message.hold() }),
      (output) => outputs.push(output),
    );
    this.script = new Script(recorded.log);
    const named = this.learner.delivery.ends.map((): number[][] => []);
    for (const script = new Script(recorded.log); script.next();)
      if (script.kind === EVENT.message && script.j < named.length)
        (named[script.j][script.incarnation] ??= []).push(script.sequence);
    this.wanted = named.map((all) =>
      all.map((it) => ({ sequences: Float64Array.from(it).sort(), arrived: new Map() })),
    );
  }

  get iteration(): number {
    return this.learner.block.view.iteration;
  }

  /** Whether it has met all events, among them the one of its snapshot. */
  get isWhole(): boolean {
    return this.hasEnded && this.learner.position >= (this.recorded.snapshot?.position ?? 0);
  }

  /** Takes a message that an incarnation of the j-th neighbour has made. False if that changes nothing yet. */
  offer(j: number, incarnation: number, packet: Packet): boolean {
    const { script } = this;
    const wanted = this.wanted[j][incarnation];
    if (!wanted || !includes(wanted.sequences, packet.sequence)) return false;
    wanted.arrived.set(packet.sequence, (packet as MessageBuffer).hold());
    const isAwaited = script.kind === EVENT.message && script.j === j && this.wakeAt > 0;
    if (isAwaited) this.wakeAt = 0;
    return isAwaited;
  }

  deliver(input: Input): void {
    if (input.kind === 'rows' && input.more) this.wakeAt = 0;
  }

  tick(): void {
    const { learner, script } = this;
    const { snapshot } = this.recorded;
    if (!this.isPending && snapshot?.position === learner.position)
      learner.snapshot(snapshot.seconds);
    this.hasEnded ||= !this.isPending && !script.next();
    try {
      this.isPending = this.hasEnded || !this.apply();
    } catch (error) {
      // The recorded run failed at its last event, and the others have yet to get that far.
      if (script.next()) throw learner.block.failure(error);
      this.hasEnded = this.isPending = true;
    }
    if (this.isPending) this.wakeAt = Infinity;
  }

  /** False if the event must wait, or cannot be of this agent. */
  private apply(): boolean {
    const { learner, outputs, options } = this;
    const { kind, j, value, incarnation, sequence } = this.script;
    const { isExchanging } = learner;
    if (j > 0 && j >= this.wanted.length) return false;
    if (kind === EVENT.message) {
      const { arrived } = this.wanted[j][incarnation];
      const message = arrived.get(sequence);
      if (message) learner.receive(j, incarnation, message);
      return arrived.delete(sequence);
    }
    if (kind === EVENT.sample) {
      learner.sample(value);
      this.rank = value + 1;
    } else if (kind === EVENT.replaced && isExchanging) learner.replaced(j);
    else if (kind === EVENT.exchange && isExchanging) learner.exchange();
    else if (isExchanging) return false;
    else if (kind === EVENT.lost || kind === EVENT.back) learner.setLost(j, kind === EVENT.lost);
    else if (kind === EVENT.checkpoint)
      outputs.push({ kind: 'checkpoint', iteration: value, saved: learner.checkpoint(value) });
    else if (kind !== EVENT.iterate && kind !== EVENT.idle) return false;
    else if (!learner.iterate(kind === EVENT.idle)) {
      const count = options.settings.batch as number;
      outputs.push({ kind: 'wants-rows', first: this.iteration * count, count });
      return false;
    }
    return true;
  }

  poll(): Output | undefined {
    return this.outputs.take();
  }

  linkTotals() {
    return [[]];
  }

  finals(): Final[] {
    return [this.learner.final()];
  }

  get state(): StateTree {
    return this.learner.state;
  }

  restore(sample: number, saved: Saved): void {
    this.learner.restore(saved);
    this.rank = sample;
  }
}
