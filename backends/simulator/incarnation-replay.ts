import type { Output } from '../../core/agent/protocol.js';
import type { AbsenceRecord } from '../../core/delivery/absence-record.js';
import type { InputError } from '../../core/errors.js';
import { COUNTER } from '../../core/measurement/measurement.js';
import { Simulation, type Ending, type Participant } from './simulation.js';

/**
 * Runs every incarnation of every agent as a record has them. Each stops where it lacks a message that
 * was never sent, since it had been killed by then.
 */
export abstract class IncarnationReplay extends Simulation {
  protected readonly record: AbsenceRecord = this.run.absence!;
  /** By agent, in order. */
  protected readonly incarnations: Participant[][] = [];
  /** These have yet to get the checkpoint that they begin with. */
  private readonly unstarted = new Set<Participant>();
  /** For each sample and agent, this is the incarnation that is covered, or −1. */
  private readonly covered: number[][] = [];

  protected abstract damaged(k: number): InputError;

  protected override begin(): number {
    const { record, incarnations, covered } = this;
    for (const { lives } of record.samples) covered.push(lives ?? covered.at(-1)!);
    record.lives.forEach((all, k) => {
      if (all.some(({ spells }) => spells.some(({ j }) => j >= this.places[k].length)))
        throw this.damaged(k);
      incarnations[k] = all.map(({ spells: recordedIntervals, from }, incarnation) => {
        const checkpointsAt = all.flatMap(({ from }) =>
          from?.life === incarnation ? from.iteration : [],
        );
        const participant = this.add([k], { incarnation, recordedIntervals, checkpointsAt });
        if (from) this.unstarted.add(participant);
        this.schedule(participant);
        return participant;
      });
    });
    return incarnations.length;
  }

  protected override schedule(participant: Participant): void {
    if (!this.unstarted.has(participant)) super.schedule(participant);
  }

  protected override handle(from: Participant, output: Output): void {
    const { k, incarnation } = from;
    if (output.kind === 'wants-rows') super.handle(from, output);
    if (output.kind === 'snapshot') {
      const latest = this.record.latest?.[k];
      if (latest?.life === incarnation && latest.iteration === output.snapshot.iteration)
        super.handle(from, output);
    }
    if (
      output.kind === 'sample' &&
      output.measurement &&
      this.covered[output.index]?.[k] === incarnation
    ) {
      this.collect(from, output);
      this.closeCovered();
    }
    if (output.kind !== 'checkpoint') return;
    for (const heir of this.incarnations[k]) {
      const origin = this.record.lives[k][heir.incarnation].from;
      if (origin?.life !== incarnation || origin.iteration !== output.iteration) continue;
      heir.agent.restore(output.iteration, output.saved);
      this.unstarted.delete(heir);
      this.drain(heir);
      this.schedule(heir);
    }
  }

  private closeCovered(): void {
    const { collector, covered, record, run } = this;
    while (
      !this.isOver &&
      collector.answers === covered[collector.next]?.filter((it) => it >= 0).length
    ) {
      const { seconds } = record.samples[collector.next];
      const sample = collector.close();
      sample.counters[COUNTER.seconds] = seconds;
      this.observer.sample(sample);
      // After the last sample of a whole run, those that it does not cover still run to their ends.
      // So do the agents on a stream, whose last iterates are kept, and whose recorded rows run out.
      const wasStopped =
        collector.next === covered.length && collector.next < run.settings.samples.length;
      this.isOver =
        (wasStopped && (!record.latest || run.lastSample !== undefined)) ||
        sample.counters[COUNTER.divergedAt] > 0;
    }
  }

  protected override stop(): Ending {
    const { collector, covered } = this;
    this.closeCovered();
    const lacking = covered[collector.next]?.findIndex(
      (it, k) => it >= 0 && collector.passed[k] <= collector.next,
    );
    if (lacking !== undefined && !this.isOver) throw this.damaged(Math.max(0, lacking));
    return this.ending();
  }

  protected override ending(): Ending {
    // One that began after the last sample of a stopped run has no iterate that anything uses.
    const last = this.incarnations.map(
      (all) => all.findLast((it) => !this.unstarted.has(it)) ?? all[0],
    );
    const agents = super.ending(last).agents.map((it) => ({ ...it, links: [] }));
    return { agents, endedInputs: 0 };
  }
}
