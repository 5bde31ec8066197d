import type { LogPart } from '../../core/asynchrony/event-log.js';
import type { wire } from '../../proto/codec.js';
import { endWithInputs } from '../../runner/endings.js';
import type { Attempt } from './attempt.js';
import { IncarnationSupervisor } from './incarnation-supervisor.js';

/** Sees an asynchronous run through. Its agents need nothing of the orchestrator, which gathers their logs. */
export class AsynchronousSupervisor extends IncarnationSupervisor {
  override recall(): this {
    const { run, state, progressStore } = this;
    run.history.spent = state.spent ??= [];
    for (const part of state.startedAt ? progressStore.logs() : []) run.logs.add(part);
    run.logs.markStored();
    return super.recall();
  }

  /** An agent with no link learns on alone, so it attends for as long as its node does. */
  protected override get attendance(): boolean[] {
    return this.present.map((it, k) => it?.responsive === true && it === this.attempt!.sessions[k]);
  }

  protected override hasEnded(): boolean {
    return this.run.over;
  }

  protected override advance(attempt: Attempt, k: number, report: wire.Report): void {
    for (const part of report.logs) this.run.logs.add(part as LogPart);
    super.advance(attempt, k, report);
  }

  protected override closeDue({ reports, reader }: Attempt): void {
    const { run, nodes } = this;
    reader.close(this.attendance);
    if (!run.over && nodes.every((_, k) => reports[k]?.inputEnded)) endWithInputs(run);
  }

  /** With no timeout, a link that cannot be opened is a fault, as in lock-step. */
  protected override watch(ms: number): void {
    const { attempt, run } = this;
    super.watch(ms);
    if (attempt?.started && !run.settings.algorithm.neighbourTimeoutMs)
      attempt.links.tick(ms, this.present, this.stallTimeoutMs);
  }

  protected override commitFor(attempt: Attempt, k: number): wire.ICommit {
    const { logs, plan } = this.run;
    const stored = [k, ...plan.graph.neighbours[k]].flatMap((agent) =>
      logs.lengthsOf(agent).map((offset, incarnation) => ({ agent, incarnation, offset })),
    );
    return { ...super.commitFor(attempt, k), logs: stored };
  }
}
