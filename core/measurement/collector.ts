import type { Aggregator } from './aggregator.js';
import type { Contribution } from './measurement.js';
import type { Sample } from './sample.js';

/** Gathers measurements that come at each agent's own pace, and makes samples of them in order. */
export class Collector {
  /** For each agent, this is the first sample that it has neither given nor passed over. */
  readonly passed: number[];
  private readonly pending = new Map<
    number,
    { answers: number; given: (Contribution | undefined)[] }
  >();

  constructor(
    private readonly aggregator: Aggregator,
    agents: number,
    /** The sample that is made next. */
    public next = 0,
  ) {
    this.passed = new Array<number>(agents).fill(next);
  }

  /** With no contribution, the agent slept through that sample. One that comes too late is ignored. */
  add(k: number, index: number, contribution?: Contribution): void {
    const { pending, passed } = this;
    passed[k] = index + 1;
    if (index < this.next) return;
    if (!pending.has(index)) pending.set(index, { answers: 0, given: passed.map(() => undefined) });
    const entry = pending.get(index)!;
    entry.answers++;
    entry.given[k] = contribution ?? entry.given[k];
  }

  /** How many have given the next sample, or passed it over. */
  get answers(): number {
    return this.pending.get(this.next)?.answers ?? 0;
  }

  /** Whether some agent has come to the next sample, and none of those that are present can still add to it. */
  isDue(present: boolean[]): boolean {
    const { passed, next } = this;
    if (passed.some((own, k) => present[k] && own <= next)) return false;
    return this.answers > 0 || passed.some((own) => own > next);
  }

  /** Makes the next sample of what has been given. */
  close(): Sample {
    const given = this.pending.get(this.next)?.given ?? this.passed.map(() => undefined);
    this.pending.delete(this.next++);
    return this.aggregator.sample(given);
  }
}
