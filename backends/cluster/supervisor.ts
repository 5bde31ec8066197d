import { randomInt } from 'node:crypto';
import type { Final } from '../../core/agent/protocol.js';
import { lastIteration } from '../../core/agent/settings.js';
import { messageOf } from '../../core/errors.js';
import type { Live } from '../../core/status.js';
import { listed } from '../../core/text.js';
import type { wire } from '../../proto/codec.js';
import { fromHubMessage } from '../../proto/hub.js';
import { BackendLost } from '../../runner/backend.js';
import { endWithinBudget } from '../../runner/endings.js';
import type { Run } from '../../runner/run.js';
import { Attempt } from './attempt.js';
import { hubDriver } from './hub.js';
import { LaunchRetries } from './launch-retries.js';
import { fetchIterates } from './iterates.js';
import { liveOf } from './live.js';
import { waitingFor, type NodePool, type Watcher } from './node-pool.js';
import { Disconnected, type NodeSession } from './node-session.js';
import { storedStateOf, type ProgressStore, type RunState } from './progress-store.js';
import { Rollback, usableCheckpoints, type Fault } from './rollback.js';

const COMMIT_MS = 500;
/** Healthy nodes find a restarted orchestrator within this time. */
const RECONNECT_MS = 3000;

export interface Cluster {
  /** Resolves once all nodes are there and fit to run. */
  awaitNodes(): Promise<void>;
  /** Refuses a node whose plugins are not the orchestrator's. */
  checkPlugins(): void;
}

/** Sees one run through on real nodes, rolling it back as often as faults require. */
export class Supervisor implements Watcher {
  protected readonly state: RunState;
  private readonly places: Map<string, number>;
  protected attempt?: Attempt;
  private readonly rollback: Rollback;
  private readonly launchRetries = new LaunchRetries();
  protected failure?: string;
  private stall?: { atMs: number; reason: string };
  /** `performance.now()` at the run's time 0. */
  private originMs?: number;
  protected stored = 0;
  private sinceCommitMs = 0;
  protected graceMs = 0;
  private readonly lost = new Set<string>();

  constructor(
    readonly run: Run,
    protected readonly nodes: string[],
    protected readonly pool: NodePool,
    protected readonly progressStore: ProgressStore,
    protected readonly cluster: Cluster,
  ) {
    this.rollback = new Rollback(run, nodes);
    this.places = new Map(nodes.map((name, k) => [name, k]));
    this.state = storedStateOf(progressStore.state, run);
  }

  /** Takes over from an earlier process, if that had started the run. */
  recall(): this {
    if (this.state.startedAt) this.takeOver(this.state);
    this.conditionsChanged();
    return this;
  }

  private takeOver({ attempt, startedAt, iterations }: RunState): void {
    const { run } = this;
    run.endAt(iterations);
    for (const sample of this.progressStore.samples()) run.add(sample);
    this.stored = run.history.samples.length;
    run.seconds = Math.max(run.history.counter('seconds'), (Date.now() - startedAt!) / 1000);
    this.originMs = performance.now() - 1000 * run.seconds;
    this.attempt = new Attempt(run, attempt, []);
    this.attempt.started = true;
    this.graceMs = RECONNECT_MS;
    run.log('resumed', 'the orchestrator was restarted');
  }

  get nowMs(): number {
    return this.originMs === undefined ? 0 : performance.now() - this.originMs;
  }

  get stallTimeoutMs(): number {
    return this.run.conditions.at(this.nowMs).stallTimeoutMs;
  }

  protected get present(): (NodeSession | undefined)[] {
    return this.nodes.map((name) => this.pool.session(name));
  }

  supervise(signal?: AbortSignal): Promise<Final[]> {
    return this.attemptUntilDone(signal).finally(() => this.attempt?.hub?.stop());
  }

  private async attemptUntilDone(signal?: AbortSignal): Promise<Final[]> {
    const { run, pool } = this;
    for (;;) {
      try {
        if (!this.attempt) await this.launch();
        await pool.until(() => {
          signal?.throwIfAborted();
          return this.isIntact() && this.isOver && this.present.every(Boolean);
        });
        const finals = await this.attempt?.collect(pool);
        if (finals) return finals;
      } catch (error) {
        if (!(error instanceof Disconnected)) {
          // Its curves so far can still be evaluated, if all nodes answer.
          if (this.attempt && !(error instanceof BackendLost) && this.present.every(Boolean))
            await fetchIterates(run, pool, this.present as NodeSession[]).catch(() => undefined);
          if (this.attempt?.started) await this.attempt.abandon(pool);
          throw error;
        }
        if (this.attempt?.started === false) this.attempt = undefined;
      }
    }
  }

  protected get isOver(): boolean {
    return this.run.over;
  }

  /** Deals with the nodes that have come back. Throws Disconnected if the attempt cannot go on. */
  private isIntact(): true {
    if (this.failure) throw new Error(this.failure);
    for (const [k, session] of this.present.entries()) {
      const { attempt } = this;
      if (!attempt || session === attempt.sessions[k] || (!session && attempt.started)) continue;
      this.cameBack(attempt, k, session);
    }
    if (!this.attempt) throw new Disconnected();
    return true;
  }

  /** Takes back a node that has only reconnected. Before the start, one that has left comes here too. */
  protected cameBack(attempt: Attempt, k: number, session?: NodeSession): void {
    // What passes through the hub is not sent again, so its run goes back on any break.
    if (session?.registration.attempt === attempt.id && !this.run.hub)
      this.start(attempt, k, session);
    else this.giveUp({ cause: `node ${this.nodes[k]} came back`, node: this.nodes[k] });
  }

  private giveUp(fault?: Fault): void {
    if (this.attempt?.started) this.rollback.fault = fault;
    this.attempt?.hub?.stop();
    this.attempt = undefined;
  }

  protected start(attempt: Attempt, k: number, session: NodeSession): void {
    if (session !== attempt.sessions[k]) this.sendConditions(attempt, k, session);
    attempt.sessions[k] = session;
    session.send({
      start: { attempt: attempt.id, elapsedMs: this.nowMs, sample: attempt.reader.awaited(k) },
    });
  }

  /** The iteration at which an attempt starts, from the nodes' answers to a halt. */
  protected startingPoint(replies: wire.Reply[], sessions: NodeSession[]): number {
    return this.rollback.rewind(
      replies.map((it) => usableCheckpoints(it, this.run)),
      sessions.map((it) => it.registration.instance),
    );
  }

  private async launch(): Promise<void> {
    const { run, pool, state } = this;
    await this.cluster.awaitNodes();
    const sessions = this.present as NodeSession[];
    if (!sessions.every(Boolean)) throw new Disconnected();
    this.launchRetries.check(sessions, this.stallTimeoutMs);
    const halt = { run: state.key };
    const replies = await Promise.all(sessions.map((it) => pool.request(it, { halt })));
    const from = this.startingPoint(replies, sessions);
    // A rollback also takes from earlier samples what they had of agents that were ahead.
    this.stored =
      run.settings.algorithm.maxStaleness > 0
        ? 0
        : Math.min(this.stored, run.history.samples.length);

    const id = randomInt(1, 2 ** 30);
    const attempt = new Attempt(run, id, sessions);
    const { assignments } = attempt;
    await Promise.all(
      sessions.map((session, k) => pool.request(session, { assignment: assignments.of(k, from) })),
    );
    this.attempt = attempt;
    // The conditions may have been changed while the nodes were being assigned.
    if (this.progressStore.state.changes.length > 0) this.conditionsChanged();
    sessions.forEach((it, k) =>
      it.send({ connect: { attempt: id, peers: assignments.peersOf(k) } }),
    );
    await pool.until(() => this.isIntact() && attempt.links.allUp);

    this.launchRetries.clear();
    state.startedAt ??= Date.now();
    state.attempt = id;
    this.commit(attempt);
    this.originMs ??= performance.now();
    attempt.started = true;
    attempt.hub =
      run.hub &&
      hubDriver(run, run.hub, from, {
        attempt: id,
        send: (k, message) => attempt.sessions[k]?.send(message),
        fail: (error) => (this.failure ??= messageOf(error)),
      });
    attempt.hub?.start(this.nowMs);
    sessions.forEach((session, k) => this.start(attempt, k, session));
  }

  message(session: NodeSession, { report, toHub }: wire.FromNode): void {
    const { attempt } = this;
    const k = this.places.get(session.name)!;
    if (!attempt || attempt.sessions[k] !== session || (report ?? toHub)?.attempt !== attempt.id)
      return;
    if (toHub) attempt.hub?.deliver(fromHubMessage(toHub as wire.HubMessage, k));
    else this.reported(attempt, k, report as wire.Report);
  }

  protected reported(attempt: Attempt, k: number, report: wire.Report): void {
    const { run } = this;
    const { links, failure, storageError } = (attempt.reports[k] = report);
    attempt.links.update(k, links);
    attempt.reader.add(k, report);
    if (storageError && !run.events.some(({ kind }) => kind === 'storage')) {
      run.log('storage', `node ${this.nodes[k]} cannot write checkpoints: ${storageError}`);
    }
    if (failure && !run.over) this.failure = `node ${this.nodes[k]}, ${failure}`;
    this.advance(attempt, k, report);
  }

  /** Makes the samples that a report completes, and ends the run where an input does. */
  protected advance(attempt: Attempt, _k: number, { inputEnded, iteration }: wire.Report): void {
    const { run } = this;
    const all = this.nodes.map(() => true);
    attempt.reader.close(all);
    // After a rollback, the run can end no sooner than at the sample of its checkpoint.
    if (attempt.reader.hasClosed) this.checkBudget(all);
    if (run.over || !inputEnded || iteration >= lastIteration(run.settings)) return;
    // Other agents may be past that round, so all return to a checkpoint and stop at it together.
    run.endAt(iteration);
    this.giveUp(run.settings.algorithm.maxStaleness > 0 ? { cause: 'the input ended' } : undefined);
  }

  /** Ends a run in rounds once the agents that are `awaited` have given all samples within its budget. */
  protected checkBudget(awaited: boolean[]): void {
    const { run, attempt } = this;
    const { budgetMs = Infinity } = run.settings;
    if (run.over || this.nowMs <= budgetMs || !attempt!.reader.isPast(budgetMs, awaited)) return;
    try {
      endWithinBudget(run);
    } catch (error) {
      this.failure ??= messageOf(error);
    }
  }

  tick(ms: number): void {
    const { run, attempt, pool, lost } = this;
    run.seconds = this.nowMs / 1000;
    this.graceMs -= ms;
    for (const name of this.nodes) {
      if (!pool.isLost(name)) lost.delete(name);
      else if (this.graceMs < 0 && !lost.has(name) && lost.add(name))
        run.log('node-lost', `node ${name} does not answer`);
    }
    this.watch(ms);
    if (!attempt?.started || (this.sinceCommitMs += ms) < COMMIT_MS) return;
    run.links = attempt.links.counts();
    this.commit(attempt);
  }

  /** Fails the run if a link is cut or stalled for too long. */
  protected watch(ms: number): void {
    const { stall } = this;
    const { budgetMs = Infinity } = this.run.settings;
    if (stall && stall.atMs <= budgetMs && !this.run.over && this.nowMs > stall.atMs)
      this.failure ??= stall.reason;
    this.attempt?.links.tick(ms, this.present, this.stallTimeoutMs);
  }

  /** Stores the new samples, and then lets the nodes forget them. */
  protected commit(attempt: Attempt): void {
    const { settings, history, logs, endedBy } = this.run;
    this.sinceCommitMs = 0;
    if (!endedBy) this.state.iterations = lastIteration(settings);
    // The last sample holds more than is stored of the others, so the nodes keep it.
    const samples = history.samples.slice(
      this.stored,
      settings.budgetMs ? -1 : settings.samples.length - 1,
    );
    if (!this.progressStore.save(this.stored, samples, logs.unstored)) return;
    logs.markStored();
    this.stored += samples.length;
    const commit = { attempt: attempt.id, samples: this.stored };
    attempt.sessions.forEach((it, k) =>
      it?.send({ commit: { ...commit, ...this.commitFor(attempt, k) } }),
    );
  }

  /** Checkpoints before one that every agent has can go. */
  protected commitFor({ reports }: Attempt, _k: number): wire.ICommit {
    const common = Math.min(...this.nodes.map((_, k) => reports[k]?.checkpoint ?? 0));
    return { checkpoint: common <= this.run.settings.samples[this.stored] ? common : 0 };
  }

  conditionsChanged(): void {
    const { attempt, run } = this;
    this.stall = run.communicates ? run.conditions.stall() : undefined;
    if (run.hub)
      attempt?.hub?.deliver({ kind: 'conditions', conditions: run.conditionsOf(run.hub.index) });
    attempt?.sessions.forEach((session, k) => session && this.sendConditions(attempt, k, session));
  }

  private sendConditions({ id }: Attempt, k: number, session: NodeSession): void {
    session.send({ conditions: { attempt: id, json: JSON.stringify(this.run.conditionsOf(k)) } });
  }

  troubleWith(lost: string[]): string | undefined {
    const starved = this.nodes.filter((_, k) => this.attempt?.reports[k]?.waitingForData);
    return (
      waitingFor(lost) ??
      this.attempt?.links.trouble(this.present) ??
      (starved.length > 0 ? `waiting for data at node ${listed(starved)}` : undefined)
    );
  }

  get live(): Live {
    return liveOf(this.run, this.nodes, this.pool, this.nowMs, this.attempt);
  }
}
