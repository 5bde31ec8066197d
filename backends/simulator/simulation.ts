import { agentOf } from '../../core/agent/agent-of.js';
import type { AgentOptions } from '../../core/agent/agent.js';
import type { Start } from '../../core/agent/domain.js';
import type { AgentProtocol, Final, Input, Output, Snapshot } from '../../core/agent/protocol.js';
import { hasIncarnations, hasTimeout } from '../../core/agent/settings.js';
import type { Neighbourhood, RunSettings, Trials } from '../../core/agent/settings.js';
import type { LogPart } from '../../core/asynchrony/event-log.js';
import type { Catalogue } from '../../core/catalogue.js';
import type { AbsenceRecord, LinkInterval } from '../../core/delivery/absence-record.js';
import type { LinkTotals } from '../../core/network/link.js';
import { extended } from '../../core/extended.js';
import type { MaybeYield } from '../../core/maybe-yield.js';
import { Aggregator } from '../../core/measurement/aggregator.js';
import { Collector } from '../../core/measurement/collector.js';
import { COUNTER } from '../../core/measurement/measurement.js';
import type { Sample } from '../../core/measurement/sample.js';
import { deadlineOf, type AgentConditions, type StallTimeout } from '../../core/network/link.js';
import type { Objective } from '../../core/objectives/objective.js';
import { EventQueue, type Timed } from './event-queue.js';

/** A run, without what cannot be copied to another thread. */
export interface Simulated {
  settings: RunSettings;
  /** They are in agent order, and a hub comes last. */
  neighbourhoods: Neighbourhood[];
  starts: Start[];
  conditions: AgentConditions[];
  optimum?: Float64Array;
  /** Whether all agents may run as one block. */
  stacks: boolean;
  /** No sample past this virtual time is taken. */
  untilMs: number;
  /** These say how long an agent may have no link under `neighbourTimeoutMs`. */
  stallTimeouts: StallTimeout[];
  /** A replay uses these ages in place of timing. */
  recordedAges?: Uint16Array[];
  recordedLeads?: number[][];
  absence?: AbsenceRecord;
  /** These are the logs of an asynchronous run, by agent and incarnation. */
  logs?: Uint8Array[][];
  /** The replay of a run that its budget ended stops at this sample. */
  lastSample?: number;
}

/** A run and a range of its trials, on one thread. */
export interface SimulationParts {
  run: Simulated;
  objectives: Objective[];
  catalogue: Catalogue;
  trials: Trials;
}

export interface Ending {
  /** Set where a stream ended before the run did. */
  inputEndedAt?: number;
  endedInputs: number;
  /** Set where an agent had no link for too long. */
  absent?: { k: number; atMs: number; timeoutMs: number };
  agents: (Final & { iteration: number; links: LinkTotals[] })[];
}

/** Whoever follows a simulation. */
export interface Observer {
  sample(sample: Sample): void;
  snapshot(k: number, snapshot: Snapshot): void;
  interval(k: number, place: number, interval: LinkInterval): void;
  /** A run that is stopped has had all that its samples and snapshots rest on. */
  logs(parts: LogPart[]): void;
}

/** One agent, or the block of all, in the queue. */
export interface Participant extends Timed {
  readonly agent: AgentProtocol;
  readonly k: number;
  readonly incarnation: number;
  /** Its neighbours, and its own place among each one's. */
  readonly others: number[];
  readonly places: number[];
}

/** An event queue in virtual time around the agents, which hold all the logic of their links. */
export class Simulation {
  protected readonly run: Simulated;
  protected readonly participants: Participant[] = [];
  protected readonly queue = new EventQueue<Participant>();
  protected collector!: Collector;
  protected observer!: Observer;
  protected isOver = false;
  /** For each agent and neighbour: the agent's place among that one's neighbours. */
  protected readonly places: number[][];
  protected now = 0;
  private readonly wantingRows: { participant: Participant; first: number; count: number }[] = [];
  /** This has the time at which each absent agent lost its last link, earliest first. */
  private readonly absentSince = new Map<Participant, number>();
  private inputEndedAt?: number;
  private endedInputs = 0;
  private readonly logged: number[] = [];

  constructor(protected readonly parts: SimulationParts) {
    const { neighbourhoods } = (this.run = parts.run);
    // Neighbours are in agent order, so each agent's come up in its own order.
    const met = neighbourhoods.map(() => 0);
    this.places = neighbourhoods.map(({ neighbours }) =>
      neighbours.map(({ index }) => met[index]++),
    );
  }

  protected agentOf(options: AgentOptions): AgentProtocol {
    return agentOf(options);
  }

  /** Adds a block of these agents. */
  protected add(indices: number[], more: Partial<AgentOptions> = {}): Participant {
    const { objectives, catalogue, trials } = this.parts;
    const { settings, neighbourhoods, starts, conditions, optimum, recordedAges } = this.run;
    const [k] = indices;
    const agent = this.agentOf({
      settings,
      catalogue,
      trials,
      optimum,
      members: indices.map((l) => ({
        neighbourhood: neighbourhoods[l],
        objective: objectives[l],
        start: starts[l] ?? 0,
      })),
      conditions: indices.map((l) => conditions[l]),
      recordedAges: recordedAges?.[k],
      reliable: true,
      ...more,
    });
    const { incarnation = 0 } = more;
    const id = this.participants.length;
    const others = neighbourhoods[k].neighbours.map(({ index }) => index);
    const places = this.places[k];
    const participant = {
      agent,
      k,
      incarnation,
      others,
      places,
      id,
      atMs: Infinity,
      rank: 0,
      place: -1,
    };
    this.participants.push(participant);
    return participant;
  }

  /** Makes the participants, and gives how many of them are measured. */
  protected begin(): number {
    const { stacks, neighbourhoods, settings } = this.run;
    const all = [...neighbourhoods.keys()];
    try {
      if (stacks) this.add(all);
    } catch (error) {
      // WebAssembly reserves gigabytes of address space, which a batch system's limit may not allow.
      if (!(error instanceof RangeError)) throw error;
    }
    if (this.participants.length === 0) for (const k of all) this.add([k]);
    for (const participant of this.participants) {
      if (hasIncarnations(settings))
        for (const j of this.places[participant.k].keys())
          this.deliver(participant, { kind: 'opened', j });
      this.schedule(participant);
    }
    return Math.min(this.participants.length, this.parts.objectives.length);
  }

  async play(observer: Observer, maybeYield: MaybeYield): Promise<Ending> {
    const { queue, participants, wantingRows, run } = this;
    const { objectives, catalogue, trials } = this.parts;
    const neighbourhoods = run.neighbourhoods.slice(0, objectives.length);
    const aggregator = new Aggregator({ ...run, neighbourhoods, catalogue }, trials.count);
    this.observer = observer;
    this.collector = new Collector(aggregator, this.begin(), 0, run.recordedLeads);
    for (let steps = 1; !this.isOver; steps++) {
      const next = queue.first;
      // Virtual time stands still while a stream is waited for.
      if (wantingRows.length > 0 && !(next && next.atMs <= this.now)) await this.awaitRows();
      else if (next && next.atMs <= this.deadline().atMs) this.step(next);
      else return this.stop();
      const pause = steps % participants.length === 0 && maybeYield();
      if (pause) await pause;
    }
    return this.ending();
  }

  /** Lets an agent work for as long as nobody else comes before it. */
  protected step(participant: Participant): void {
    const { agent, rank } = participant;
    const now = (this.now = Math.max(this.now, participant.atMs));
    do {
      agent.tick(now);
      this.drain(participant);
    } while (agent.wakeAt <= now && agent.rank === rank);
    this.schedule(participant);
  }

  protected schedule(participant: Participant): void {
    const { wakeAt, rank } = participant.agent;
    this.queue.set(participant, Math.max(this.now, wakeAt), rank);
  }

  protected deliver(participant: Participant, input: Input): void {
    const { agent } = participant;
    const { wakeAt, rank } = agent;
    agent.deliver(input, this.now);
    this.drain(participant);
    if (input.kind !== 'message' || agent.wakeAt !== wakeAt || (agent.rank < 0 && rank >= 0))
      this.schedule(participant);
  }

  protected drain(from: Participant): void {
    for (let output = from.agent.poll(); output; output = from.agent.poll()) {
      if (output.kind === 'message') this.carry(from, output);
      else this.handle(from, output);
    }
  }

  private neighbourOf({ others }: Participant, j: number): Participant {
    return this.participants[others[j]];
  }

  protected carry(from: Participant, { j, packet }: Output & { kind: 'message' }): void {
    this.deliver(this.neighbourOf(from, j), { kind: 'message', j: from.places[j], packet });
  }

  protected handle(from: Participant, output: Output): void {
    const { k, agent } = from;
    switch (output.kind) {
      case 'notice':
        return this.deliver(
          this.neighbourOf(from, output.j),
          extended(output, {
            j: this.places[k][output.j],
          }),
        );
      case 'drop':
        for (const kind of ['closed', 'opened'] as const)
          this.deliver(this.neighbourOf(from, output.j), { kind, j: this.places[k][output.j] });
        return agent.deliver({ kind: 'opened', j: output.j }, this.now);
      case 'interval':
        this.observer.interval(k, output.place, output.interval);
        agent.deliver({ kind: 'stored', revision: output.revision }, this.now);
        return this.noteAbsence(from);
      case 'sample':
        this.collect(from, output);
        while (!this.isOver && this.collector.isComplete) this.closeSample();
        return;
      case 'snapshot':
        return this.observer.snapshot(k, output.snapshot);
      case 'wants-rows':
        return void this.wantingRows.push({ participant: from, ...output });
      case 'ended':
        if (output.early) this.inputEnded(agent.iteration);
        return this.noteAbsence(from);
    }
  }

  /** Under a timeout the others go on without that agent, and in an asynchronous run with it. */
  private inputEnded(iteration: number): void {
    const { settings } = this.run;
    this.inputEndedAt ??= iteration;
    this.endedInputs++;
    // The recorded run went on until its budget was used up.
    if (this.run.lastSample !== undefined) return;
    this.isOver ||= settings.times
      ? this.endedInputs === this.participants.length
      : !hasTimeout(settings);
  }

  protected collect(
    { k, incarnation }: Participant,
    { index, measurement, iterates }: Output & { kind: 'sample' },
  ) {
    this.collector.add(k, index, measurement && { measurement, iterates, incarnation });
  }

  protected closeSample(sample = this.collector.close()): void {
    const { counters } = sample;
    const isLate = counters[COUNTER.seconds] * 1000 > this.run.untilMs;
    if (!isLate) this.observer.sample(sample);
    const isLast =
      this.collector.next > (this.run.lastSample ?? this.run.settings.samples.length - 1);
    this.isOver = isLate || isLast || counters[COUNTER.divergedAt] > 0;
  }

  /** Waits for the rows of the agent that is furthest behind, since the others may be waiting for it. */
  private async awaitRows(): Promise<void> {
    const { wantingRows } = this;
    let least = 0;
    wantingRows.forEach(({ first }, i) => first < wantingRows[least].first && (least = i));
    const [{ participant, first, count }] = wantingRows.splice(least, 1);
    const more = await this.parts.objectives[participant.k].data.stream!.wait(first, count);
    this.deliver(participant, { kind: 'rows', more });
  }

  private noteAbsence(participant: Participant): void {
    const { absentSince } = this;
    if (!participant.agent.isAbsent) absentSince.delete(participant);
    else if (!absentSince.has(participant)) absentSince.set(participant, this.now);
  }

  /** When the run fails, unless something changes. */
  private deadline(): { atMs: number } | Required<Ending>['absent'] {
    if (this.absentSince.size === 0) return { atMs: this.run.untilMs };
    const [[{ k }, sinceMs]] = this.absentSince;
    const deadline = deadlineOf(this.run.stallTimeouts, sinceMs);
    return deadline.atMs < this.run.untilMs ? { k, ...deadline } : { atMs: this.run.untilMs };
  }

  /** Nothing more can happen in time. Under a timeout, the samples do not wait for those who are away. */
  protected stop(): Ending {
    const { collector, participants, absentSince } = this;
    const deadline = this.deadline();
    const waits = absentSince.size > 0 || this.queue.first !== undefined;
    const present = participants.map((it) => waits && !absentSince.has(it));
    while (hasTimeout(this.run.settings) && !this.isOver && collector.isDue(present))
      this.closeSample();
    return { ...this.ending(), absent: 'k' in deadline ? deadline : undefined };
  }

  /** Gives what its asynchronous agents have logged since the last call. */
  newLogs(): LogPart[] {
    return this.participants.flatMap(({ agent, id }) => {
      const [log] = agent.logs?.() ?? [];
      if (!log) return [];
      const offset = this.logged[id] ?? 0;
      this.logged[id] = log.bytes.length;
      return { ...log, offset, bytes: log.bytes.slice(offset) };
    });
  }

  protected ending(finishers = this.participants): Ending {
    const agents = finishers.flatMap(({ agent }) => {
      const links = agent.linkTotals();
      return agent
        .finals()
        .map((final, i) => ({ ...final, iteration: agent.iteration, links: links[i] }));
    });
    return {
      inputEndedAt: this.inputEndedAt,
      endedInputs: this.endedInputs,
      agents: agents.slice(0, this.parts.objectives.length),
    };
  }
}
