// The global of this name is a getter, which costs a call on every use.
import { performance } from 'node:perf_hooks';
import type { Agent, Snapshot } from '../core/agent/agent.js';
import { HUB, type Neighbourhood, type RunSettings } from '../core/agent/settings.js';
import type { RowStream } from '../core/data/table-types.js';
import { inForce, Link, type AgentConditions } from '../core/network/link.js';
import { bytesOf, numbersOf } from '../core/vector.js';
import type { wire } from '../proto/codec.js';
import { measurementToWire } from '../proto/measurement.js';
import { sameSecret } from '../system/digest.js';
import type { Trust } from '../system/route.js';
import { Alarm } from './alarm.js';
import type { Channel, Driver } from './channel.js';
import type { Checkpoints } from './checkpoints.js';
import type { Connection, Target } from './connection.js';
import { CreditChannel } from './credit-channel.js';
import type { LinkScope } from './frames.js';
import { Reporter, type Uplink } from './reporter.js';
import { RingChannel } from './ring-channel.js';

/** Samples from one checkpoint to the next: about twenty in a run. */
const CHECKPOINT_SAMPLES = 25;
const TURN_MS = 4;

export interface AttemptOptions {
  assignment: wire.Assignment;
  settings: RunSettings;
  neighbourhood: Neighbourhood;
  agent: Agent;
  trust: Trust;
  stream?: RowStream;
  checkpoints: Checkpoints;
  /** Where the iterates wait to be evaluated. */
  iterates: Checkpoints;
  uplink: Uplink;
}

/** Drives an agent over real links, from its start or a checkpoint to the end of a run. */
export class Attempt implements Driver {
  readonly id: number;
  readonly agent: Agent;
  readonly exchanges: number;
  readonly alarm = new Alarm();
  readonly channels: Channel[];
  readonly scope: LinkScope;
  readonly reporter: Reporter;
  originMs = 0;
  started = false;
  private conditions: AgentConditions;
  private peers: wire.IPeer[];
  /**
   * `paused` waits for an alarm, a turn of the event loop or data; `exchanging`, for its neighbours'
   * messages; and `blocked`, for leave to begin an iteration.
   */
  private state: 'paused' | 'between' | 'exchanging' | 'blocked' | 'stopped' = 'paused';
  private readonly outcome = { waitingForData: false, inputEnded: false, failure: '' };
  protected nextSample: number;
  private latest?: Snapshot;
  private computing?: { since: number; batches: number; end: () => void };
  /** Under `measuresOnly`: when it last sent, and how long it has waited for its neighbours in all. */
  private sentMs = 0;
  private waitedMs = 0;
  private readonly hub: boolean;

  constructor(readonly options: AttemptOptions) {
    const { assignment, settings, neighbourhood, agent, uplink } = options;
    const { index, neighbours } = neighbourhood;
    this.id = assignment.attempt;
    this.agent = agent;
    this.exchanges = settings.exchanges;
    this.hub = neighbours[0]?.index === HUB;
    this.peers = assignment.peers;
    this.scope = { attempt: this.id, exchanges: this.exchanges };
    this.conditions = JSON.parse(assignment.conditionsJson);
    this.channels = this.conditions.links.map((conditions, j) =>
      this.channelTo(j, new Link(conditions, settings.seed, index, neighbours[j].index)),
    );
    this.nextSample = settings.samples.indexOf(agent.iteration);
    this.reporter = new Reporter(this.nextSample, uplink, () => this.status());
  }

  protected channelTo(j: number, link: Link): Channel {
    return new (this.agent.links ? CreditChannel : RingChannel)(this, j, link);
  }

  protected status(): wire.IReport {
    const { checkpoints, iterates } = this.options;
    return {
      attempt: this.id,
      iteration: this.agent.iteration,
      checkpoint: checkpoints.newest,
      storageError: checkpoints.error || iterates.error,
      links: this.channels.map((channel) => channel.report()),
      latest: this.latest && {
        iteration: this.latest.iteration,
        measurement: measurementToWire(this.latest.measurement),
      },
      ...this.outcome,
    };
  }

  /** The lower-numbered agent of an edge opens its connection. */
  private dials(j: number): boolean {
    const { index, neighbours } = this.options.neighbourhood;
    return index < neighbours[j].index;
  }

  protected targetOf(j: number, path = ''): Target {
    const { address, secret } = this.peers[j] as wire.Peer;
    return { address: address && address + path, secret, ...this.options.trust };
  }

  connect(peers: wire.IPeer[]): void {
    this.peers = peers;
    this.channels.forEach(
      ({ connection }, j) => this.dials(j) && connection.dial(this.targetOf(j)),
    );
    this.linkOpened();
  }

  /** Of the neighbour whose secret this is, or −1. */
  protected placeOf(secret: string): number {
    return this.peers.findIndex((it) => it.secret && sameSecret(it.secret, secret));
  }

  admit(secret: string, _path: string): Connection | undefined {
    const j = this.placeOf(secret);
    return j < 0 || this.dials(j) ? undefined : this.channels[j].connection;
  }

  linkOpened(): void {
    if (this.channels.every(({ connection }) => connection.up)) this.reporter.send();
  }

  start({ elapsedMs, sample }: wire.IStart): void {
    try {
      this.reporter.resumeFrom(sample!);
    } catch (error) {
      this.fail(error);
    }
    if (this.started) return this.reporter.send();
    this.started = true;
    this.originMs = performance.now() - elapsedMs!;
    this.resume();
  }

  commit({ samples, checkpoint }: wire.ICommit): void {
    this.reporter.stored(samples!);
    this.options.checkpoints.drop((iteration) => iteration < checkpoint!);
  }

  change(conditions: AgentConditions): void {
    this.conditions = conditions;
    this.channels.forEach((channel, j) => (channel.link.conditions = conditions.links[j]));
    // The change may come a moment before its time, by this node's clock.
    this.alarm.at(this.started ? this.originMs + (conditions.changedMs ?? 0) : 0, () => {
      const now = performance.now();
      for (const channel of this.channels) channel.reviewAll(now - this.originMs);
      const { computing } = this;
      if (computing)
        this.alarm.at(computing.since + computing.batches * this.computeMs(now), computing.end);
    });
  }

  arrived(): void {
    if (this.state === 'exchanging') this.work();
    else if (this.state === 'blocked') this.resume();
  }

  fromHub({ iteration, exchange, values }: wire.HubMessage): void {
    this.agent.mailbox.put(0, iteration * this.exchanges + exchange, numbersOf(values));
    this.arrived();
  }

  protected readonly resume = (first?: () => void): void => {
    if (this.state === 'stopped') return;
    this.state = 'between';
    this.work(first);
  };

  /** Runs until the agent must wait. `first` is what had to wait for its batches' time. */
  private work(first?: () => void): void {
    let turnEnds = Infinity;
    // The newest message can be used only if the sockets are read between iterations.
    const free = this.options.settings.algorithm.maxStaleness > 0;
    try {
      first?.();
      for (let fresh = !first; ; fresh = false) {
        while (this.state === 'exchanging' && this.ready()) this.proceed();
        if (this.state !== 'between' || !this.measure()) return;
        const now = performance.now();
        if (!fresh && (free || now > turnEnds)) return this.pause(() => setImmediate(this.resume));
        turnEnds = Math.min(turnEnds, now + TURN_MS);
        this.state = 'blocked';
        if (!this.mayBegin() || !this.begin(now)) return;
        this.proceed();
      }
    } catch (error) {
      this.fail(error);
    }
  }

  protected ready(): boolean {
    return this.agent.ready();
  }

  protected mayBegin(): boolean {
    for (const channel of this.channels) if (channel.full) return false;
    return true;
  }

  private computeMs(now: number): number {
    const { computeMs } = inForce(this.conditions.pace, now - this.originMs);
    return computeMs > 0 && this.agent.links?.allAsleep ? 0 : computeMs;
  }

  /** Begins an iteration. False if it has paused instead of going on. */
  protected begin(now: number): boolean {
    if (!this.agent.begin()) {
      this.pause(() => this.awaitData());
      return false;
    }
    return !this.computes(now, 1, this.resumeIteration);
  }

  private readonly resumeIteration = () => this.resume(() => this.proceed());

  /** Lets batches take their time, unless a live change gives them a shorter one. False if they take none. */
  protected computes(since: number, batches: number, then: () => void): boolean {
    const ms = batches * this.computeMs(since);
    if (ms === 0) return false;
    const end = () => {
      if (this.computing?.end !== end) return;
      this.computing = undefined;
      then();
    };
    this.computing = { since, batches, end };
    this.pause(() => this.alarm.at(since + ms, end));
    return true;
  }

  protected pause(wake: () => unknown): void {
    this.state = 'paused';
    wake();
  }

  private proceed(): void {
    const { agent } = this;
    if (this.options.settings.measuresOnly && this.state === 'exchanging')
      this.waitedMs += performance.now() - this.sentMs;
    const sends = agent.proceed();
    const batches = agent.furtherBatches;
    const pauses =
      batches > 0 &&
      this.computes(performance.now(), batches, () => this.resume(() => this.follow(sends)));
    if (!pauses) this.follow(sends);
  }

  /** Sends the agent's message, if it has stopped at an exchange. */
  private follow(sends: boolean): void {
    const { channels } = this;
    this.state = sends ? 'exchanging' : 'between';
    if (!sends) return;
    if (this.hub) return this.toHub();
    const now = (this.sentMs = performance.now());
    for (let j = 0; j < channels.length; j++) channels[j].post(now);
  }

  private toHub(): void {
    const { iteration, outbox } = this.agent;
    const sequence = outbox.next - 1;
    const values = bytesOf(outbox.payload(sequence, 0));
    this.options.uplink.send({
      toHub: { attempt: this.id, iteration, exchange: sequence % this.exchanges, values },
    });
  }

  protected get seconds(): number {
    return this.agent.iteration && (performance.now() - this.originMs - this.waitedMs) / 1000;
  }

  /** Measures and saves where the schedule says so. False once the run's last iteration is done. */
  private measure(): boolean {
    const { agent } = this;
    const { settings, stream } = this.options;
    if (stream && this.latest?.iteration !== agent.iteration)
      this.latest = agent.snapshot(this.seconds);
    if (agent.iteration !== settings.samples[this.nextSample]) return true;
    this.sample(settings.evaluated.includes(agent.iteration));
    this.checkpoint(agent.iteration > 0 && this.nextSample % CHECKPOINT_SAMPLES === 0);
    if (++this.nextSample < settings.samples.length) return true;
    this.finish();
    return false;
  }

  protected sample(evaluated: boolean): void {
    const { agent, options } = this;
    this.reporter.add(agent.measure(this.seconds));
    if (!evaluated) return;
    options.iterates.save(agent.iteration, { parts: [bytesOf(agent.iterates.slice())], named: {} });
  }

  protected checkpoint(due: boolean): void {
    const { agent, options } = this;
    const repeatable = options.settings.algorithm.maxStaleness === 0;
    if (due && repeatable) options.checkpoints.save(agent.iteration, agent.save());
  }

  private async awaitData(): Promise<void> {
    const batch = this.options.settings.batch as number;
    this.outcome.waitingForData = true;
    try {
      const more = await this.options.stream!.wait(this.agent.iteration * batch, batch);
      Object.assign(this.outcome, { waitingForData: false, inputEnded: !more });
      if (more) this.resume();
      else this.finish();
    } catch (error) {
      this.fail(error);
    }
  }

  private fail(error: unknown): void {
    this.outcome.failure = this.agent.blame(error);
    this.finish();
  }

  /** The links stay, for the neighbours that are not done. */
  protected finish(): void {
    this.state = 'stopped';
    this.reporter.send();
  }

  collect(): wire.IFinal {
    this.state = 'stopped';
    const { iterate, ages } = this.agent.final();
    return {
      iterate: bytesOf(iterate),
      ages: ages && bytesOf(ages),
      links: this.channels.map((channel) => channel.report()),
    };
  }

  close(): void {
    this.state = 'stopped';
    this.alarm.clear();
    this.reporter.stop();
    for (const channel of this.channels) channel.close();
  }
}
