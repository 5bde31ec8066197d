import type { Agent, Snapshot } from '../core/agent/agent.js';
import { HUB, type RunSettings } from '../core/agent/settings.js';
import type { RowStream } from '../core/data/table-types.js';
import { inForce, Link, type AgentConditions } from '../core/network/link.js';
import { bytesOf, numbersOf } from '../core/vector.js';
import type { wire } from '../proto/codec.js';
import { measurementToWire } from '../proto/measurement.js';
import { Alarm } from './alarm.js';
import { Channel, type Driver } from './channel.js';
import type { Checkpoints } from './checkpoints.js';
import { Reporter, type Uplink } from './reporter.js';
import { Transmitter } from './transmitter.js';

/** Samples from one checkpoint to the next: about twenty in a run. */
const CHECKPOINT_SAMPLES = 25;
const TURN_MS = 4;

export interface AttemptOptions {
  assignment: wire.Assignment;
  settings: RunSettings;
  agent: Agent;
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
  readonly transmitter: Transmitter;
  readonly reporter: Reporter;
  originMs = 0;
  started = false;
  private conditions: AgentConditions;
  /** `paused` waits for an alarm, a turn of the event loop or data; `exchanging`, for neighbours. */
  private state: 'paused' | 'between' | 'exchanging' | 'stopped' = 'paused';
  private readonly outcome = { waitingForData: false, inputEnded: false, failure: '' };
  private nextSample: number;
  private latest?: Snapshot;
  private readonly hub: boolean;

  constructor(readonly options: AttemptOptions) {
    const { assignment, settings, agent, uplink } = options;
    this.id = assignment.attempt;
    this.agent = agent;
    this.exchanges = settings.exchanges;
    this.hub = assignment.neighbours[0]?.agent === HUB;
    this.transmitter = new Transmitter(this.id, this.exchanges, agent.outbox);
    this.conditions = JSON.parse(assignment.conditionsJson);
    this.channels = this.conditions.links.map((conditions, j) => {
      const link = new Link(
        conditions,
        settings.seed,
        assignment.agent,
        assignment.neighbours[j].agent!,
      );
      return new Channel(this, j, link);
    });
    this.nextSample = settings.samples.indexOf(agent.iteration);
    this.reporter = new Reporter(this.nextSample, uplink, () => ({
      attempt: this.id,
      iteration: agent.iteration,
      checkpoint: options.checkpoints.newest,
      storageError: options.checkpoints.error || options.iterates.error,
      links: this.channels.map((channel) => channel.report()),
      latest: this.latest && {
        iteration: this.latest.iteration,
        measurement: measurementToWire(this.latest.measurement),
      },
      ...this.outcome,
    }));
  }

  connect(ca?: string): void {
    const { agent, neighbours } = this.options.assignment;
    this.channels.forEach(({ connection }, j) => {
      const { agent: other, address, secret } = neighbours[j] as wire.Neighbour;
      if (agent < other) connection.dial(address, secret, ca);
    });
    this.linkOpened();
  }

  linkOpened(): void {
    if (this.channels.every(({ connection }) => connection.up)) this.reporter.send();
  }

  start({ elapsedMs, sample }: wire.Start): void {
    try {
      this.reporter.resumeFrom(sample);
    } catch (error) {
      this.fail(error);
    }
    if (this.started) return this.reporter.send();
    this.started = true;
    this.originMs = performance.now() - elapsedMs;
    this.resume();
  }

  change(conditions: AgentConditions): void {
    this.conditions = conditions;
    this.channels.forEach((channel, j) => {
      channel.link.conditions = conditions.links[j];
      channel.reviewAll();
    });
  }

  arrived(): void {
    if (this.state === 'exchanging') this.work();
  }

  fromHub({ iteration, exchange, values }: wire.HubMessage): void {
    this.agent.mailbox.put(0, iteration * this.exchanges + exchange, numbersOf(values));
    this.arrived();
  }

  private readonly resume = (computed = false): void => {
    if (this.state === 'stopped') return;
    this.state = 'between';
    this.work(computed);
  };

  /** Runs until the agent must wait. `computed` says that an iteration has begun and had its time. */
  private work(computed = false): void {
    const { agent } = this;
    let turnEnds = Infinity;
    // The newest message can be used only if the sockets are read between iterations.
    const free = this.options.settings.algorithm.maxStaleness > 0;
    try {
      if (computed) this.proceed();
      for (let fresh = !computed; ; fresh = false) {
        while (this.state === 'exchanging' && agent.ready()) this.proceed();
        if (this.state !== 'between' || !this.measure()) return;
        const now = performance.now();
        if (!fresh && (free || now > turnEnds)) return this.pause(() => setImmediate(this.resume));
        turnEnds = Math.min(turnEnds, now + TURN_MS);
        if (!agent.begin()) return this.pause(() => this.awaitData());
        const { computeMs } = inForce(this.conditions.pace, now - this.originMs);
        if (computeMs > 0)
          return this.pause(() => this.alarm.at(now + computeMs, () => this.resume(true)));
        this.proceed();
      }
    } catch (error) {
      this.fail(error);
    }
  }

  private pause(wake: () => unknown): void {
    this.state = 'paused';
    wake();
  }

  private proceed(): void {
    const { agent, channels } = this;
    this.state = agent.proceed() ? 'exchanging' : 'between';
    if (this.state === 'between') return;
    if (this.hub) return this.toHub();
    const now = performance.now();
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

  private get seconds(): number {
    return this.agent.iteration && (performance.now() - this.originMs) / 1000;
  }

  /** Measures and saves where the schedule says so. False once the run's last iteration is done. */
  private measure(): boolean {
    const { agent, reporter } = this;
    const { settings, checkpoints, iterates, stream } = this.options;
    if (stream && this.latest?.iteration !== agent.iteration)
      this.latest = agent.snapshot(this.seconds);
    if (agent.iteration !== settings.samples[this.nextSample]) return true;
    reporter.add(agent.measure(this.seconds));
    if (settings.evaluated.includes(agent.iteration))
      iterates.save(agent.iteration, { parts: [bytesOf(agent.iterates.slice())], named: {} });
    const repeatable = settings.algorithm.maxStaleness === 0;
    if (repeatable && agent.iteration > 0 && this.nextSample % CHECKPOINT_SAMPLES === 0) {
      checkpoints.save(agent.iteration, agent.save());
    }
    if (++this.nextSample < settings.samples.length) return true;
    this.finish();
    return false;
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
  private finish(): void {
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
    for (const { connection } of this.channels) connection.close();
  }
}
