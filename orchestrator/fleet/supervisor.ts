import { randomInt } from 'node:crypto';
import { lastIteration } from '../../core/agent/settings.js';
import { migrateCounters } from '../../core/metrics/measurement.js';
import type { Live } from '../../core/status.js';
import { listed } from '../../core/text.js';
import { FleetLost } from '../../engine/fleet.js';
import type { Run } from '../../engine/run.js';
import { numbersOf, type wire } from '../../proto/codec.js';
import { digestOf } from '../../runtime/digest.js';
import { assignmentsOf } from './assignments.js';
import { Collector, Hub } from './collector.js';
import { MOST_RETURNS, type Crew, type Watcher } from './crew.js';
import type { Journal, RunState } from './journal.js';
import { LinkWatch } from './link-watch.js';
import { liveOf } from './live.js';
import { Disconnected, type Member } from './member.js';
import { Rollback } from './rollback.js';

const COMMIT_MS = 500;
/** Healthy nodes find a restarted orchestrator within this time. */
const RECONNECT_MS = 3000;

/** One go at a run, from its start or a checkpoint. */
interface Attempt {
  id: number;
  started: boolean;
  /** By agent: the connection that is known to be in this attempt, and its newest report. */
  members: (Member | undefined)[];
  reports: (wire.Report | undefined)[];
  collector: Collector;
  links: LinkWatch;
  hub: Hub;
}

/** Sees one run through on real nodes, rolling it back as often as faults require. */
export class Supervisor implements Watcher {
  private readonly state: RunState;
  private readonly places: Map<string, number>;
  private attempt?: Attempt;
  private readonly rollback: Rollback;
  private failure?: string;
  private stall?: { atMs: number; reason: string };
  /** `performance.now()` at the run's time 0. */
  private originMs?: number;
  private stored = 0;
  private sinceCommitMs = 0;
  private graceMs = 0;
  private readonly lost = new Set<string>();

  constructor(
    readonly run: Run,
    private readonly nodes: string[],
    private readonly crew: Crew,
    private readonly journal: Journal,
    /** Resolves once all nodes are there and fit to run. */
    private readonly muster: () => Promise<void>,
  ) {
    const { index } = run;
    this.rollback = new Rollback(run, nodes);
    this.places = new Map(nodes.map((name, k) => [name, k]));
    const stored = journal.state.run;
    const earlier = (stored?.index ?? index) === index ? stored : undefined;
    this.state = journal.state.run = earlier ?? {
      index,
      key: digestOf([run.prepared.setup.id, index]),
      attempt: 0,
      iterations: 0,
      events: [],
      placed: {},
    };
    run.events = this.state.events;
    run.placed = this.state.placed;
    if (earlier?.startedAt) this.takeOver(earlier);
    this.conditionsChanged();
  }

  private takeOver({ attempt, startedAt, iterations }: RunState): void {
    const { run } = this;
    run.endAt(iterations);
    for (const sample of this.journal.samples())
      run.tally.add({ ...sample, counters: migrateCounters(sample.counters, run.settings.trials) });
    this.stored = run.tally.samples.length;
    run.seconds = Math.max(run.tally.counter('seconds'), (Date.now() - startedAt!) / 1000);
    this.originMs = performance.now() - 1000 * run.seconds;
    this.attempt = { ...this.newAttempt(attempt, []), started: true };
    this.graceMs = RECONNECT_MS;
    run.log('resumed', 'the orchestrator was restarted');
  }

  private newAttempt(id: number, members: Member[]): Attempt {
    const { run } = this;
    const [collector, links, hub] = [
      new Collector(run),
      new LinkWatch(run),
      new Hub(run.seats.length),
    ];
    return { id, started: false, members: [...members], reports: [], collector, links, hub };
  }

  get nowMs(): number {
    return this.originMs === undefined ? 0 : performance.now() - this.originMs;
  }

  get stallTimeoutMs(): number {
    return this.run.conditions.at(this.nowMs).stallTimeoutMs;
  }

  private get present(): (Member | undefined)[] {
    return this.nodes.map((name) => this.crew.member(name));
  }

  async supervise(): Promise<void> {
    const { run, crew } = this;
    const falseStarts = { count: 0, sinceMs: 0 };
    while (!run.finals) {
      let launched = false;
      try {
        if (!this.attempt) await this.launch();
        launched = true;
        falseStarts.count = 0;
        await crew.until(() => this.stands() && run.over && this.present.every(Boolean));
        await this.collect();
      } catch (error) {
        if (!(error instanceof Disconnected)) throw error;
        if (this.attempt?.started === false) this.attempt = undefined;
        if (launched) continue;
        if (falseStarts.count++ === 0) falseStarts.sinceMs = performance.now();
        if (
          falseStarts.count > MOST_RETURNS &&
          performance.now() - falseStarts.sinceMs > this.stallTimeoutMs
        )
          throw new FleetLost(
            `the run could not start within network.stallTimeoutMs, ${this.stallTimeoutMs} ms: ${error.message || 'a node keeps disconnecting'}`,
          );
      }
    }
  }

  /** Takes back the nodes that have only reconnected. Throws Disconnected if the attempt cannot go on. */
  private stands(): true {
    if (this.failure) throw new Error(this.failure);
    for (const [k, member] of this.present.entries()) {
      const { attempt } = this;
      if (!attempt || member === attempt.members[k] || (!member && attempt.started)) continue;
      // What passes through the hub is not sent again, so its run goes back on any break.
      if (member?.registration.attempt === attempt.id && !this.run.hub)
        this.start(attempt, k, member);
      else this.giveUp(`node ${this.nodes[k]} came back`);
    }
    if (!this.attempt) throw new Disconnected();
    return true;
  }

  private giveUp(setback: string): void {
    if (this.attempt?.started) this.rollback.setback = setback;
    this.attempt = undefined;
  }

  private start(attempt: Attempt, k: number, member: Member): void {
    if (member !== attempt.members[k]) this.sendConditions(attempt, k, member);
    attempt.members[k] = member;
    member.send({
      start: { attempt: attempt.id, elapsedMs: this.nowMs, sample: attempt.collector.awaited(k) },
    });
  }

  private async launch(): Promise<void> {
    const { run, crew, state } = this;
    await this.muster();
    const members = this.present as Member[];
    if (!members.every(Boolean)) throw new Disconnected();
    const halt = { run: state.key };
    const held = (await Promise.all(members.map((it) => crew.request(it, { halt })))).map(
      (it) => it.checkpoints,
    );
    const from = this.rollback.rewind(held);
    this.stored = Math.min(this.stored, run.tally.samples.length);

    const id = randomInt(1, 2 ** 30);
    const assignments = assignmentsOf(run, members, id, from);
    await Promise.all(
      members.map((member, k) => crew.request(member, { assignment: assignments[k] })),
    );
    const attempt = (this.attempt = this.newAttempt(id, members));
    // The conditions may have been changed while the nodes were being assigned.
    if (this.journal.state.changes.length > 0) this.conditionsChanged();
    for (const member of members) member.send({ connect: { attempt: id } });
    await crew.until(() => this.stands() && attempt.links.allUp);

    state.startedAt ??= Date.now();
    state.attempt = id;
    this.commit(attempt);
    this.originMs ??= performance.now();
    attempt.started = true;
    members.forEach((member, k) => this.start(attempt, k, member));
  }

  private async collect(): Promise<void> {
    const { attempt } = this;
    if (!attempt) return;
    const collect = { attempt: attempt.id };
    const replies = await Promise.all(
      attempt.members.map((it) => this.crew.request(it!, { collect })),
    );
    this.run.finals = replies.map(({ final }, k) => {
      const { iterate, ages, links } = final as wire.Final;
      attempt.links.update(k, links);
      return {
        iterate: numbersOf(iterate),
        ages: ages ? new Uint16Array(new Uint8Array(ages).buffer) : undefined,
      };
    });
    this.run.links = attempt.links.counts();
  }

  message(member: Member, { report, toHub }: wire.FromNode): void {
    const { attempt, run } = this;
    const k = this.places.get(member.name)!;
    if (!attempt || attempt.members[k] !== member || (report ?? toHub)?.attempt !== attempt.id)
      return;
    if (toHub) {
      const fromHub = attempt.hub.add(k, toHub as wire.HubMessage);
      if (fromHub) for (const each of attempt.members) each?.send({ fromHub });
      return;
    }
    const { links, failure, inputEnded, iteration, storageError } = (attempt.reports[k] =
      report as wire.Report);
    attempt.links.update(k, links);
    attempt.collector.add(k, report as wire.Report);
    if (storageError && !run.events.some(({ kind }) => kind === 'storage')) {
      run.log('storage', `node ${member.name} cannot write checkpoints: ${storageError}`);
    }
    if (run.over) return;
    if (failure) this.failure = `node ${member.name}, ${failure}`;
    if (inputEnded && iteration < lastIteration(run.settings)) {
      // Other agents may be past that round, so all return to a checkpoint and stop at it together.
      run.endAt(iteration);
      this.giveUp(run.settings.algorithm.maxStaleness > 0 ? 'the input ended' : '');
    }
  }

  tick(ms: number): void {
    const { run, attempt, crew, lost, stall } = this;
    run.seconds = this.nowMs / 1000;
    this.graceMs -= ms;
    for (const name of this.nodes) {
      if (!crew.isLost(name)) lost.delete(name);
      else if (this.graceMs < 0 && !lost.has(name) && lost.add(name))
        run.log('node-lost', `node ${name} does not answer`);
    }
    if (stall && !run.over && this.nowMs > stall.atMs) this.failure ??= stall.reason;
    if (!attempt) return;
    attempt.links.tick(ms, this.present, this.stallTimeoutMs);
    if (!attempt.started || (this.sinceCommitMs += ms) < COMMIT_MS) return;
    run.links = attempt.links.counts();
    this.commit(attempt);
  }

  /** Stores the new samples, and then lets the nodes forget them. */
  private commit({ id, members, reports }: Attempt): void {
    const { settings, tally } = this.run;
    this.sinceCommitMs = 0;
    this.state.iterations = lastIteration(settings);
    // The last sample holds more than is stored of the others, so the nodes keep it.
    const samples = tally.samples.slice(this.stored, settings.samples.length - 1);
    if (!this.journal.save(this.stored, samples)) return;
    this.stored += samples.length;
    const common = Math.min(...this.nodes.map((_, k) => reports[k]?.checkpoint ?? 0));
    const checkpoint = common <= settings.samples[this.stored] ? common : 0;
    for (const member of members)
      member?.send({ commit: { attempt: id, samples: this.stored, checkpoint } });
  }

  conditionsChanged(): void {
    const { attempt, run } = this;
    this.stall = run.linked ? run.conditions.stall() : undefined;
    attempt?.members.forEach((member, k) => member && this.sendConditions(attempt, k, member));
  }

  private sendConditions({ id }: Attempt, k: number, member: Member): void {
    member.send({ conditions: { attempt: id, json: JSON.stringify(this.run.conditionsOf(k)) } });
  }

  get trouble(): string | undefined {
    const starved = this.nodes.filter((_, k) => this.attempt?.reports[k]?.waitingForData);
    return (
      this.attempt?.links.trouble(this.present) ??
      (starved.length > 0 ? `waiting for data at node ${listed(starved)}` : undefined)
    );
  }

  get live(): Live {
    return liveOf(this.run, this.nodes, this.crew, this.nowMs, this.attempt);
  }
}
