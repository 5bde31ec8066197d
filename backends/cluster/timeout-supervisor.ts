import { lastIteration } from '../../core/agent/settings.js';
import { endWithInputs } from '../../runner/endings.js';
import type { Attempt } from './attempt.js';
import { IncarnationSupervisor } from './incarnation-supervisor.js';

/** Sees a run in rounds under `neighbourTimeoutMs` through. */
export class TimeoutSupervisor extends IncarnationSupervisor {
  /** Whether an agent's node has said that it runs no more. */
  protected override hasEnded(k: number): boolean {
    const { inputEnded = false, iteration = 0 } = this.attempt!.reports[k] ?? {};
    return (
      inputEnded || this.run.endedBy === 'budget' || iteration >= lastIteration(this.run.settings)
    );
  }

  protected override needsNoLink(k: number): boolean {
    return this.hasEnded(k) || this.incarnationOf(k).reached >= lastIteration(this.run.settings);
  }

  /** An agent attends if it has a link, and is either heard from or still linked to a neighbour. */
  protected override get attendance(): boolean[] {
    const { run, pool, nodes } = this;
    const open = nodes.map((_, k) => this.incarnationOf(k).spells.filter(({ end }) => !end));
    const seen = this.present.map((it) => it?.responsive === true);
    open.forEach((intervals, k) => {
      for (const { j, life } of pool.isLost(nodes[k]) ? [] : intervals) {
        const { index } = run.neighbourhoods[k].neighbours[j];
        seen[index] ||= life === run.incarnations![index].length - 1;
      }
    });
    return seen.map((it, k) => it && (open[k].length > 0 || nodes.length === 1));
  }

  protected override closeDue({ reports, reader }: Attempt): void {
    const { run, nodes } = this;
    // A report may hold only some of its node's measurements.
    const hasLeft = nodes.map((_, k) => {
      const { inputEnded, iteration = 0 } = reports[k] ?? {};
      return inputEnded === true && !(run.settings.samples[reader.awaited(k)] <= iteration);
    });
    const awaited = this.attendance.map((present, k) => present && !hasLeft[k]);
    reader.close(awaited);
    if (!run.over && hasLeft.every(Boolean)) endWithInputs(run);
    this.checkBudget(awaited);
  }
}
