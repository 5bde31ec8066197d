import { keepsIterates } from '../../core/agent/settings.js';
import { listed } from '../../core/text.js';
import type { wire } from '../../proto/codec.js';
import { BackendLost } from '../../runner/backend.js';
import type { Run } from '../../runner/run.js';
import { MOST_RETURNS } from './node-pool.js';

/** Of a node's checkpoints, those before which it has every iterate that is to be evaluated. */
export function usableCheckpoints({ checkpoints, evaluated }: wire.Reply, run: Run): number[] {
  const { settings } = run;
  const lost =
    settings.evaluated.find((it) => !keepsIterates(settings, it) && !evaluated.includes(it)) ??
    Infinity;
  return checkpoints.filter((it) => it <= lost);
}

export interface Fault {
  cause: string;
  /** The one whose return it was. */
  node?: string;
}

/** Decides where each new attempt at a run starts, and logs why. */
export class Rollback {
  /** Why the last attempt ended early, if a fault ended it. */
  fault?: Fault;
  private furthest = -1;
  /** By agent: its node's process at the last attempt. */
  private instances: string[] = [];
  /** By node: how often it has come back since the run last got further than before. */
  private readonly returns = new Map<string, number>();

  constructor(
    private readonly run: Run,
    private readonly nodes: string[],
  ) {}

  /**
   * Rewinds the run to the latest checkpoint that every agent has and that leaves no gap in the
   * curves, and gives its iteration. `held` lists each agent's checkpoints, and `instances` names
   * its node's process.
   */
  rewind(held: number[][], instances: string[]): number {
    const { run } = this;
    this.countReturns(instances);
    const candidates = run.settings.samples.slice(0, run.history.samples.length + 1);
    const from = candidates.findLast((it) => held.every((own) => own.includes(it))) ?? 0;
    if (this.fault) this.log(this.fault.cause, from, held);
    this.fault = undefined;
    run.rewindTo(from);
    return from;
  }

  /**
   * A node that dies of the run itself, and is restarted each time, must not hold it for ever. Each
   * has its own count, since a rolling restart brings back any number of them, once each.
   */
  private countReturns(instances: string[]): void {
    const { run, returns, fault, furthest, instances: before } = this;
    this.instances = instances;
    this.furthest = Math.max(furthest, run.reached);
    if (run.reached > furthest) return returns.clear();
    for (const [k, node] of this.nodes.entries()) {
      if (node !== fault?.node && instances[k] === before[k]) continue;
      const count = (returns.get(node) ?? 0) + 1;
      if (count >= MOST_RETURNS)
        throw new BackendLost(`node ${node} came back ${MOST_RETURNS} times with no progress`);
      returns.set(node, count);
    }
  }

  private log(fault: string, from: number, held: number[][]): void {
    const { run } = this;
    if (from > 0)
      return run.log('rollback', `${fault}, and all agents returned to iteration ${from}`);
    const bare = this.nodes.filter((_, k) => held[k].length === 0);
    const why =
      bare.length > 0
        ? `${listed(bare)} had no saved state`
        : 'no checkpoint is common to all agents';
    run.log('start-over', `${fault}, and the run started over: ${why}`);
  }
}
