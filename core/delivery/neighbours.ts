import type { BlockOptions } from '../agent/block.js';
import type { Emit, Packet } from '../agent/protocol.js';
import { roundOf, type RunSettings } from '../agent/settings.js';
import { Sleep } from '../agent/sleep.js';
import type { StateTree } from '../agent/state.js';
import { extended } from '../extended.js';
import { COUNTERS } from '../measurement/measurement.js';
import type { AgentConditions, LinkTotals } from '../network/link.js';
import { Pace } from '../network/pace.js';
import type { Fields, Received, Recipients } from '../plugin.js';
import { largestAge } from '../run-options.js';
import { scheduleOf } from '../schedule/random.js';
import { transformNamed } from '../transforms/index.js';
import { ActiveArcs } from './active-arcs.js';
import type { Delivery } from './delivery.js';
import { Inbox } from './inbox.js';
import { DrawnDelay, NewestArrived } from './lateness.js';
import type { MessageLayout } from './layout.js';
import type { LinkEnd } from './link-end.js';
import { MissingReadGuard } from './missing-read-guard.js';
import { Outbox, type ExchangeParts } from './outbox.js';
import { RunningSums } from './running-sums.js';
import { isAtHand, NONE, turnsOf } from './sources.js';
import { Transport, type TransportOptions } from './transport.js';
import { Unpacker } from './unpacker.js';

export interface DeliveryOptions extends BlockOptions, TransportOptions {
  /** There is one for each member. */
  conditions: AgentConditions[];
  /** To replay a run whose staleness depended on timing. */
  recordedAges?: Uint16Array;
}

/** The exchanges of one agent with its neighbours. */
export class Neighbours implements Delivery {
  readonly counters = new Float64Array(COUNTERS);
  readonly guard: MissingReadGuard;
  readonly sleep?: Sleep;
  readonly transport: Transport;
  readonly pace: Pace;
  private readonly settings: RunSettings;
  private readonly parts: ExchangeParts;
  private readonly outbox: Outbox;
  private readonly unpacker: Unpacker;
  private readonly inbox: Inbox;
  private readonly drawn?: DrawnDelay;
  private readonly newest?: NewestArrived;
  /** This counts the rounds that sent to and heard each neighbour, summed over rows. It is unset where all do. */
  private readonly use?: { sent: Float64Array; heard: Float64Array };
  private readonly isClient: boolean;
  private readonly isHub: boolean;
  private round = 0;
  /** This is the layout of the exchange under way, from when it is sent until it is opened. */
  private pending?: MessageLayout;
  private layout!: MessageLayout;
  /** The first neighbour that the exchange was last found to lack. */
  private awaited = 0;
  /** Under `measuresOnly`: when it last sent, and how long it has waited for its neighbours in all. */
  private sentMs = 0;
  private waitedMs = 0;

  constructor(options: DeliveryOptions, emit: Emit) {
    const { settings, catalogue, trials, members, conditions } = options;
    const [{ neighbourhood }] = members;
    const { neighbours, phases, role } = neighbourhood;
    const { linkDelay, maxStaleness, neighbourTimeoutMs, force, name } = settings.algorithm;
    const { selective = false } = catalogue.algorithm(name);
    const degree = neighbours.length;
    const age = largestAge(settings.algorithm);
    const arcs =
      phases && new ActiveArcs(scheduleOf(settings, neighbourhood), phases, degree, age + 1);
    const rows = linkDelay || selective ? settings.trials : (arcs?.rows ?? 1);
    const transport = new Transport(
      extended(options, {
        neighbourhood,
        conditions: conditions[0],
        rows,
        emit,
        check: (end: LinkEnd, packet: Packet) =>
          this.unpacker.check(
            end,
            packet,
            this.outbox.layouts[packet.sequence % settings.exchanges],
          ),
      }),
    );
    if (linkDelay) this.drawn = new DrawnDelay(linkDelay, settings, neighbourhood);
    if (maxStaleness > 0)
      this.newest = new NewestArrived(settings, degree, arcs, options.recordedAges);
    const turns = role === 'peer' ? undefined : turnsOf(role);
    const [codec] = settings.transforms.flatMap(({ name, parameters }) => {
      const context = { settings, neighbourhood, trials, catalogue };
      return transformNamed(name, catalogue).codec?.(parameters, context) ?? [];
    });
    const knowsArrivals = age === 0 && !neighbourTimeoutMs;
    this.parts = {
      settings,
      trials,
      transport,
      sources: [this.drawn, arcs, transport.intervals, turns, this.newest].filter(
        (it) => it !== undefined,
      ),
      counters: this.counters,
      allTrials: Array.from({ length: trials.count }, (_, trial) => trial),
      rowOf: (trial) => (rows === 1 ? 0 : trials.first + trial),
      selective,
      knowsArrivals,
      arcs,
      codec,
      sums: !codec && (arcs?.lossy || !knowsArrivals) ? new RunningSums(degree) : undefined,
    };
    const trialsDiffer =
      rows > 1 &&
      (selective ||
        (arcs !== undefined && settings.schedule !== undefined) ||
        (phases?.length ?? 1) > 1);
    this.settings = settings;
    this.transport = transport;
    this.pace = new Pace(conditions[0].pace, settings.seed, neighbourhood.index);
    this.isClient = role === 'client';
    this.isHub = role === 'hub';
    this.guard = new MissingReadGuard(neighbourhood, Boolean(force), trialsDiffer);
    this.outbox = new Outbox(this.parts);
    this.unpacker = new Unpacker(
      this.parts,
      neighbours.map(({ name }) => name),
    );
    this.inbox = new Inbox(this.parts, neighbourhood, this.outbox, this.unpacker, this.guard);
    if (arcs?.awake) this.sleep = new Sleep(arcs.awake, trials);
    if (arcs ?? selective)
      this.use = { sent: new Float64Array(degree), heard: new Float64Array(degree) };
  }

  get state(): StateTree {
    const { sums, codec } = this.parts;
    const { drawn, use, ages } = this;
    return { lateness: drawn?.state, use, ages, sums: sums?.state, codec: codec?.state };
  }

  get ages(): Uint16Array | undefined {
    return this.newest?.ages;
  }

  reserveAges(iterations: number): void {
    this.newest?.reserve(iterations);
  }

  setStart(w: Float64Array): void {
    if (this.newest) this.unpacker.start = w.slice();
  }

  compute(iteration: number, batches: number, now: number): number {
    this.parts.arcs?.moveTo(roundOf(this.settings, iteration));
    return this.sleep?.awakeShare === 0 ? now : this.pace.after(now, batches);
  }

  begin(iteration: number): void {
    const { settings } = this;
    this.round = roundOf(settings, iteration);
    this.reserveAges(iteration + 1);
    this.transport.unbegun = (this.round + 1) * settings.exchanges;
    if ((iteration + 1) % settings.roundLength === 0) this.drawn?.draw(this.round);
  }

  post(exchange: number, fields: Fields, to?: Recipients): void {
    const { outbox, settings, round, use } = this;
    this.layout = outbox.post(round, exchange, fields, to);
    this.transport.moveTo(round * settings.exchanges + exchange);
    // A hub is not measured, so each client counts the hub's messages as well as its own.
    if (this.isClient) outbox.count([this.transport.ends[0].sends.length]);
    else if (!this.isHub && !settings.measuresOnly) outbox.count();
    if (!use) return;
    for (let j = 0; j < use.sent.length; j++)
      use.sent[j] += outbox.sentRows[j] / settings.exchanges;
  }

  send(now: number): void {
    this.outbox.send(now);
    this.pending = this.layout;
    this.awaited = 0;
    this.sentMs = now;
  }

  /** Whether the exchange under way must still wait for a neighbour. If not, it has set the answer. */
  lacks(end: LinkEnd): boolean {
    if (!this.pending) return false;
    const { round } = this;
    const { exchange } = this.pending;
    const { rounds } = end;
    for (let row = 0; row < rounds.length; row++) rounds[row] = round;
    for (const source of this.parts.sources) if (!source.choose(end, round, exchange)) return true;
    return !isAtHand(end, exchange);
  }

  /** Whether a message of the j-th neighbour can be what the agent is waiting for. */
  waitsFor(j: number): boolean {
    return !this.pending || j === this.awaited;
  }

  isReady(now: number): boolean {
    const { ends, timeouts } = this.transport;
    if (timeouts?.isSettled === false) return false;
    // Only an answer that depends on timing can have changed since it was last found.
    if (this.newest ?? timeouts) this.awaited = 0;
    for (; this.awaited < ends.length; this.awaited++)
      if (this.lacks(ends[this.awaited])) return false;
    if (this.settings.measuresOnly) this.waitedMs += now - this.sentMs;
    return true;
  }

  open(): Received {
    const { inbox, parts } = this;
    this.pending = undefined;
    // A thread learns only of its own trials what their senders chose, and must count like the others.
    if (!parts.selective) this.countHeard();
    inbox.open(this.round, this.layout);
    if (parts.selective) this.countHeard();
    if (this.drawn ?? this.newest) inbox.countAges(largestAge(this.settings.algorithm));
    return inbox;
  }

  private countHeard(): void {
    const { use } = this;
    if (!use) return;
    for (const { j, rounds } of this.transport.ends) {
      let count = 0;
      for (const round of rounds) if (round !== NONE) count++;
      use.heard[j] += count / this.settings.exchanges;
    }
  }

  close(): void {
    this.inbox.close();
  }

  endRound(made: number): void {
    const { settings, round, transport } = this;
    for (let exchange = made; exchange < settings.exchanges; exchange++)
      this.outbox.skip(round, exchange);
    transport.moveTo((round + 1) * settings.exchanges);
  }

  secondsAt(now: number): number {
    return (now - this.waitedMs) / 1000;
  }

  totals(iterations: number): LinkTotals[][] {
    const { use } = this;
    const totalsOf = ({ j, link, rounds: { length: rows } }: LinkEnd): LinkTotals => ({
      use: use && {
        sent: use.sent[j] / rows,
        heard: use.heard[j] && use.heard[j] / rows / iterations,
      },
      ...link.counts,
    });
    return [this.transport.ends.map(totalsOf)];
  }
}
