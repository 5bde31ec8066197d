import type { Output, Packet } from '../../core/agent/protocol.js';
import type { AbsenceRecord } from '../../core/delivery/absence-record.js';
import { InputError } from '../../core/errors.js';
import { COUNTER } from '../../core/measurement/measurement.js';
import { Simulation, type Ending, type Participant, type SimulationParts } from './simulation.js';

/** The sequence numbers of one incarnation's messages that another used. */
interface Route {
  first: number;
  last: number;
  to: Participant;
}

/**
 * Runs every incarnation of every agent as a record has them. Each stops where it lacks a message that
 * was never sent, since it had been killed by then.
 */
class AbsenceReplay extends Simulation {
  private readonly record: AbsenceRecord = this.run.absence!;
  /** By agent, in order. */
  private readonly incarnations: Participant[][] = [];
  /** These have yet to get the checkpoint that they begin with. */
  private readonly unstarted = new Set<Participant>();
  /** The routes are listed by participant and neighbour, in order. */
  private routes: Route[][][] = [];
  /** For each sample and agent, this is the incarnation that is covered, or −1. */
  private readonly covered: number[][] = [];

  private damaged(k: number): InputError {
    const { name } = this.run.neighbourhoods[k];
    return new InputError(`the record of agent ${name}'s lives is damaged.`);
  }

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
    this.routes = this.participants.map((it) => this.routesFrom(it));
    return incarnations.length;
  }

  private routesFrom({ k, incarnation }: Participant): Route[][] {
    const { lives } = this.record;
    const routes = this.places[k].map((): Route[] => []);
    for (const { j, life, first, end } of lives[k][incarnation].spells) {
      const l = this.run.neighbourhoods[k].neighbours[j].index;
      const theirs = lives[l][life]?.spells.findLast(
        (it) => it.j === this.places[k][j] && it.life === incarnation && it.first === first,
      );
      const last = Math.min(end?.lastSent ?? Infinity, theirs?.end?.lastUsed ?? Infinity);
      if (theirs) routes[j].push({ first, last, to: this.incarnations[l][life] });
    }
    return routes;
  }

  protected override schedule(participant: Participant): void {
    if (!this.unstarted.has(participant)) super.schedule(participant);
  }

  protected override carry(from: Participant, j: number, packet: Packet): void {
    const routes = this.routes[from.id][j];
    while (routes.length > 0 && routes[0].last < Math.max(packet.sequence, routes[0].first))
      routes.shift();
    if (routes[0]?.first <= packet.sequence)
      this.deliver(routes[0].to, { kind: 'message', j: this.places[from.k][j], packet });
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
      this.isOver = (wasStopped && !record.latest) || sample.counters[COUNTER.divergedAt] > 0;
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
    return { agents: super.ending(last).agents.map((it) => ({ ...it, links: [] })) };
  }
}

export const simulationOf = (parts: SimulationParts) =>
  parts.run.absence ? new AbsenceReplay(parts) : new Simulation(parts);
