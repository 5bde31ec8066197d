import { z } from 'zod';
import { firstIncarnation } from '../../core/delivery/link-intervals.js';
import { linkIntervalSchema, type Incarnation } from '../../core/delivery/absence-record.js';
import type { LogPart } from '../../core/asynchrony/event-log.js';
import { messageOf } from '../../core/errors.js';
import { LIMITS } from '../../core/limits.js';
import type { Live } from '../../core/status.js';
import { listed } from '../../core/text.js';
import type { wire } from '../../proto/codec.js';
import { absentTooLong } from '../../runner/absence.js';
import type { Attempt } from './attempt.js';
import { waitingFor } from './node-pool.js';
import { Disconnected, type NodeSession } from './node-session.js';
import { Supervisor } from './supervisor.js';

const changedIntervals = z.array(z.tuple([z.int().min(0), linkIntervalSchema]));

/**
 * Sees a run through in which nobody rolls back: a node that comes back begins a new incarnation, and the
 * orchestrator only keeps the record of those and of their links' intervals.
 */
export abstract class IncarnationSupervisor extends Supervisor {
  /** These nodes are being given an incarnation. */
  private readonly joining = new WeakSet<NodeSession>();
  private readonly absentMs = this.nodes.map(() => 0);
  /** This counts, for each agent's present incarnation, the changes of intervals that are in the record. */
  private readonly revisions = this.nodes.map(() => 0);

  /** By agent: whether samples wait for it. */
  protected abstract get attendance(): boolean[];
  protected abstract hasEnded(k: number): boolean;
  /** Makes the samples that are due, and ends the run if its inputs have. */
  protected abstract closeDue(attempt: Attempt): void;

  protected needsNoLink(k: number): boolean {
    return this.hasEnded(k);
  }

  override recall(): this {
    this.run.incarnations = this.state.lives;
    return super.recall();
  }

  protected incarnationOf(k: number): Incarnation {
    return this.run.incarnations![k].at(-1)!;
  }

  /** Only a run that has not started is launched. */
  protected override startingPoint(): number {
    const { run, state } = this;
    run.incarnations = state.lives = run.neighbourhoods.map((it) => [
      firstIncarnation(it.neighbours.length),
    ]);
    return 0;
  }

  protected override cameBack(attempt: Attempt, k: number, session?: NodeSession): void {
    if (!attempt.started || !session) return super.cameBack(attempt, k, session);
    const { attempt: id, incarnation } = session.registration;
    if (id === attempt.id && incarnation === this.run.incarnations![k].length - 1) {
      this.start(attempt, k, session);
      this.introduce(attempt, k);
    } else if (!this.joining.has(session)) {
      this.joining.add(session);
      attempt.sessions[k] = undefined;
      this.beginIncarnation(attempt, k, session).catch((error) => {
        if (!(error instanceof Disconnected)) this.failure ??= messageOf(error);
      });
    }
  }

  private async beginIncarnation(attempt: Attempt, k: number, session: NodeSession): Promise<void> {
    const { run, pool } = this;
    const incarnations = run.incarnations![k];
    this.cluster.checkPlugins();
    const { checkpoints } = await pool.request(session, { halt: { run: this.state.key } });
    // A later one could leave a sample that no agent measures.
    const open = run.settings.samples[run.history.samples.length] ?? Infinity;
    const iteration = Math.max(0, ...checkpoints.filter((it) => it < open));
    const assignment = {
      ...attempt.assignments.of(k, iteration),
      incarnation: incarnations.length,
      logLengths: incarnations.map((_, n) => run.logs.storedLength(k, n)),
    };
    const { savedBy, logs } = await pool.request(session, { assignment });
    for (const part of logs) run.logs.add(part as LogPart);
    if (pool.session(session.name) !== session) return;
    const from = iteration > 0 ? { life: savedBy, iteration } : undefined;
    incarnations.push({ from, seconds: this.nowMs / 1000, reached: iteration, spells: [] });
    this.revisions[k] = 0;
    attempt.reports[k] = undefined;
    attempt.reader.restart(k);
    // An orchestrator that took over must not give its number to another.
    this.commit(attempt);
    this.start(attempt, k, session);
    this.introduce(attempt, k);
  }

  /** Tells a node and its neighbours where to find each other. */
  private introduce({ id, assignments, sessions }: Attempt, k: number): void {
    assignments.locate(k, sessions[k]!);
    for (const l of [k, ...this.run.plan.graph.neighbours[k]])
      sessions[l]?.send({ connect: { attempt: id, peers: assignments.peersOf(l) } });
  }

  protected override get isOver(): boolean {
    const { run, attempt } = this;
    const hasEnded = (k: number) => run.history.blownUp || this.hasEnded(k);
    return run.over && this.present.every((it, k) => it === attempt!.sessions[k] && hasEnded(k));
  }

  protected override advance(attempt: Attempt, k: number, report: wire.Report): void {
    if (!attempt.started) return;
    const incarnation = this.incarnationOf(k);
    incarnation.reached = Math.max(incarnation.reached, report.iteration);
    if (report.intervalsJson) this.enter(k, report.intervalsJson);
    this.revisions[k] = report.revision;
    this.closeSamples();
    if (report.intervalsJson) this.commit(attempt);
  }

  private enter(k: number, json: string): void {
    const { incarnations, neighbourhoods, settings } = this.run;
    const { spells } = this.incarnationOf(k);
    for (const [place, interval] of changedIntervals.parse(JSON.parse(json))) {
      const theirs = incarnations![neighbourhoods[k].neighbours[interval.j].index][interval.life];
      if (place > spells.length) throw new Error('an interval came out of order');
      spells[place] = interval;
      const used = interval.end && interval.end.lastUsed >= interval.first;
      if (!theirs || !used) continue;
      const rounds = Math.floor((interval.end!.lastUsed + 1) / settings.exchanges);
      theirs.reached = Math.max(theirs.reached, rounds * settings.roundLength);
    }
    const count = incarnations!.flat().reduce((sum, it) => sum + it.spells.length, 0);
    if (count - 2 * this.run.plan.graph.edges.length > LIMITS.intervals)
      this.failure ??= `links were taken up again more than ${LIMITS.intervals} times. Raise neighbourTimeoutMs`;
  }

  private closeSamples(): void {
    // Nodes that are still looking for a restarted orchestrator are not absent.
    const { nodes } = this;
    const { reports } = this.attempt!;
    if (this.graceMs >= 0 && !nodes.every((_, k) => reports[k])) return;
    this.closeDue(this.attempt!);
  }

  /** A link may stay down for good. It is an agent with none that fails the run. */
  protected override watch(ms: number): void {
    const { run, attempt, absentMs, nodes, stallTimeoutMs } = this;
    if (!attempt?.started) return void attempt?.links.tick(ms, this.present, stallTimeoutMs);
    this.closeSamples();
    this.attendance.forEach((present, k) => {
      // Its time does not run out while a link is kept from it by hand.
      const before = run.conditions.isDisturbed(k, this.nowMs) ? 0 : absentMs[k];
      absentMs[k] = present || this.needsNoLink(k) ? 0 : before + ms;
    });
    const k = absentMs.findIndex((it) => it > stallTimeoutMs);
    // A node that is gone is the better reason, and the pool gives it.
    if (k >= 0 && !nodes.some((name) => this.pool.isLost(name)))
      this.failure ??= absentTooLong(run.neighbourhoods[k].name, stallTimeoutMs);
  }

  protected override commitFor({ reports }: Attempt, k: number): wire.ICommit {
    const newest = reports[k]?.checkpoint ?? 0;
    const checkpoint = newest < this.run.settings.samples[this.stored] ? newest : 0;
    return { checkpoint, revision: this.revisions[k] };
  }

  override troubleWith(lost: string[]): string | undefined {
    const { run, attempt } = this;
    if (!attempt?.started) return super.troubleWith(lost);
    const absent = listed(run.plan.graph.agents.filter((_, k) => this.absentMs[k] > 0));
    const going = !run.over && this.attendance.includes(true);
    if (going) return absent ? `going on without agent ${absent}` : undefined;
    return waitingFor(lost) ?? (absent ? `waiting for a link to agent ${absent}` : undefined);
  }

  override get live(): Live {
    const live = super.live;
    live.agents.forEach((agent, k) => (agent.absent = this.absentMs[k] > 0));
    return live;
  }
}
