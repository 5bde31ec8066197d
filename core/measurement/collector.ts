import type { Aggregator } from './aggregator.js';
import { COUNTER, type Contribution } from './measurement.js';
import type { Sample } from './sample.js';

const secondsOf = (given?: Contribution) => given?.measurement.values[COUNTER.seconds] ?? NaN;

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
    /** A replay takes each sample's leads from its record. */
    private readonly recordedLeads?: number[][],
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

  /** When the last of those came to it. */
  get seconds(): number {
    const given = this.pending.get(this.next)?.given ?? [];
    return given.reduce((latest, it) => Math.max(latest, secondsOf(it) || 0), 0);
  }

  /** Whether all have given the next sample, and in a replay all that it takes of their later ones. */
  get isComplete(): boolean {
    const { passed, next } = this;
    if (this.answers < passed.length) return false;
    return this.recordedLeads?.[next]?.every((lead, k) => passed[k] > next + lead) ?? true;
  }

  /** For each agent: how many further samples it had given before the last came to the next one. */
  private leads(): number[] {
    const { pending, next, seconds, recordedLeads } = this;
    if (recordedLeads) return recordedLeads[next] ?? [];
    return this.passed.map((_, k) => {
      let lead = 0;
      while (secondsOf(pending.get(next + lead + 1)?.given[k]) < seconds) lead++;
      return lead;
    });
  }

  /** Whether some agent has come to the next sample, and none of those that are present can still add to it. */
  isDue(present: boolean[]): boolean {
    const { passed, next } = this;
    if (passed.some((own, k) => present[k] && own <= next)) return false;
    return this.answers > 0 || passed.some((own) => own > next);
  }

  /** Makes the next sample of what has been given. */
  close(): Sample {
    const { pending, next, aggregator } = this;
    const given = pending.get(next)?.given ?? this.passed.map(() => undefined);
    const sample = aggregator.sample(given);
    const leads = aggregator.hasLeads ? this.leads() : [];
    if (leads.some(Boolean)) {
      const newest = leads.map((lead, k) => {
        const { measurement } = pending.get(next + lead)!.given[k]!;
        return {
          measurement,
          iterates: aggregator.isEvaluated(next) ? measurement.iterates : undefined,
        };
      });
      sample.standing = { ...aggregator.sample(newest), leads };
    }
    pending.delete(this.next++);
    return sample;
  }
}
