import { listed } from '../../core/text.js';
import type { wire } from '../../proto/codec.js';
import { BackendLost } from '../../runner/backend.js';
import type { Run } from '../../runner/run.js';
import { MOST_RETURNS } from './node-pool.js';

/** Of a node's checkpoints, those before which it has every iterate that is to be evaluated. */
export function usableCheckpoints({ checkpoints, evaluated }: wire.Reply, run: Run): number[] {
  const lost = run.settings.evaluated.find((it) => !evaluated.includes(it)) ?? Infinity;
  return checkpoints.filter((it) => it <= lost);
}

/** Decides where each new attempt at a run starts, and logs why. */
export class Rollback {
  /** Why the last attempt ended early, if a fault ended it. */
  fault = '';
  private furthest = -1;
  private fruitless = 0;

  constructor(
    private readonly run: Run,
    private readonly nodes: string[],
  ) {}

  /**
   * Rewinds the run to the latest checkpoint that every agent has and that leaves no gap in the
   * curves, and gives its iteration. `held` lists each agent's checkpoints.
   */
  rewind(held: number[][]): number {
    const { run } = this;
    this.fruitless = run.reached > this.furthest || !this.fault ? 0 : this.fruitless + 1;
    this.furthest = Math.max(this.furthest, run.reached);
    // A node that dies of the run itself, and is restarted each time, must not hold it for ever.
    if (this.fruitless >= MOST_RETURNS) {
      throw new BackendLost(
        `the run went back ${MOST_RETURNS} times with no progress; the last time, ${this.fault}`,
      );
    }
    const candidates = run.settings.samples.slice(0, run.history.samples.length + 1);
    const from = candidates.findLast((it) => held.every((own) => own.includes(it))) ?? 0;
    if (this.fault) this.log(from, held);
    this.fault = '';
    run.rewindTo(from);
    return from;
  }

  private log(from: number, held: number[][]): void {
    const { run, fault } = this;
    if (from > 0)
      return run.log('rollback', `${fault}, and all agents returned to iteration ${from}`);
    const bare = this.nodes.filter((_, k) => held[k].length === 0);
    let why =
      bare.length > 0
        ? `${listed(bare)} had no saved state`
        : 'no checkpoint is common to all agents';
    if (run.settings.algorithm.maxStaleness > 0) why = 'its staleness depends on timing';
    run.log('start-over', `${fault}, and the run started over: ${why}`);
  }
}
