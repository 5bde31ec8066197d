import type { Arcs, LinkSchedule, Mask } from '../schedule/types.js';
import type { Neighbourhood, Trials } from './settings.js';

/** How much a link has been used so far, as a mean over trials. */
export interface LinkUse {
  /** The iterations in which the agent sent on it. */
  sent: number;
  /** The share of iterations in which it used the neighbour's message. */
  heard: number;
}

/** One direction of every link, by neighbour: whether each row has it, and how many do. */
class Direction {
  readonly masks: Uint8Array[];
  readonly counts: Int32Array;
  /** The counts of all iterations so far. */
  readonly totals: Float64Array;

  constructor(degree: number, rows: number) {
    this.masks = Array.from({ length: degree }, () => new Uint8Array(rows));
    this.counts = new Int32Array(degree);
    this.totals = new Float64Array(degree);
  }

  set(arcs: { j: number }[], iteration: number, mask?: Mask, awake?: Uint8Array): void {
    this.counts.fill(0);
    for (const { j } of arcs) {
      const out = this.masks[j];
      if (mask) mask(out, iteration, j);
      else out.fill(1);
      let count = 0;
      for (let row = 0; row < out.length; row++)
        count += awake ? (out[row] &= awake[row]) : out[row];
      this.counts[j] = count;
    }
  }
}

/**
 * An agent's links in the iteration under way, where they go one way or change. It knows those of all
 * trials, also on a thread that runs only some: one message serves all, so all wait alike.
 */
export class Links {
  arcs: Arcs;
  readonly rows: number;
  readonly lossy: boolean;
  private readonly phases: Arcs[];
  private readonly outbound: Direction;
  private readonly inbound: Direction;
  private readonly awake?: Uint8Array;
  private readonly delivered?: Uint8Array;
  private iteration = 0;

  constructor(
    private readonly schedule: LinkSchedule,
    { neighbours, phases }: Neighbourhood,
    private readonly trials: Trials,
  ) {
    this.phases = phases!;
    this.arcs = this.phases[0];
    this.rows = schedule.rows;
    this.lossy = schedule.lossy ?? false;
    this.outbound = new Direction(neighbours.length, this.rows);
    this.inbound = new Direction(neighbours.length, this.rows);
    if (schedule.awake) this.awake = new Uint8Array(this.rows).fill(1);
    if (schedule.delivers) this.delivered = new Uint8Array(this.rows);
  }

  get state(): Float64Array[] {
    return [this.outbound.totals, this.inbound.totals];
  }

  moveTo(iteration: number): void {
    const { schedule, phases, awake } = this;
    this.iteration = iteration;
    this.arcs = phases[iteration % phases.length];
    if (awake) schedule.awake!(awake, iteration);
    this.outbound.set(this.arcs.outbound, iteration, schedule.sends, awake);
    this.inbound.set(this.arcs.inbound, iteration, schedule.hears, awake);
  }

  /** The rows that go to the j-th neighbour, and those of its message that are used. */
  rowsTo = (j: number) => this.outbound.counts[j];
  rowsFrom = (j: number) => this.inbound.counts[j];

  /** Whether the j-th neighbour sends a message, be it used or not. */
  arrives(j: number): boolean {
    return this.lossy ? this.arcs.inbound.some((arc) => arc.j === j) : this.rowsFrom(j) > 0;
  }

  /** `trial` counts from the first of this agent's own. */
  private rowOf(trial: number): number {
    return this.rows === 1 ? 0 : this.trials.first + trial;
  }

  sends(j: number, trial: number): boolean {
    return this.outbound.counts[j] > 0 && this.outbound.masks[j][this.rowOf(trial)] === 1;
  }

  hears(j: number, trial: number): boolean {
    return this.inbound.counts[j] > 0 && this.inbound.masks[j][this.rowOf(trial)] === 1;
  }

  /** By trial: whether the j-th neighbour hears this iteration's message, if `foreseesDeliveries`. */
  deliveriesTo(j: number): Uint8Array {
    this.schedule.delivers!(this.delivered!, this.iteration, j);
    return this.delivered!.subarray(this.rowOf(0));
  }

  get foreseesDeliveries(): boolean {
    return this.delivered !== undefined;
  }

  get canSleep(): boolean {
    return this.awake !== undefined;
  }

  sleeps(trial: number): boolean {
    return this.awake?.[this.rowOf(trial)] === 0;
  }

  get allAsleep(): boolean {
    return this.awake?.includes(1) === false;
  }

  /** The weight that the agent gives itself: that of an absent arc stays with it. */
  ownWeight(kind: 'pull' | 'push', trial: number): number {
    const { arcs } = this;
    let weight = arcs[kind];
    let alone = true;
    if (kind === 'pull') {
      for (const { j, pull } of arcs.inbound)
        if (this.hears(j, trial)) alone = false;
        else weight += pull;
    } else {
      for (const { j, push } of arcs.outbound)
        if (this.sends(j, trial)) alone = false;
        else weight += push;
    }
    // The sum would be 1 only to rounding.
    return alone ? 1 : weight;
  }

  /** Counts the iteration that has ended. */
  tally(): void {
    for (const { counts, totals } of [this.outbound, this.inbound])
      for (let j = 0; j < counts.length; j++) totals[j] += counts[j];
  }

  useOf(j: number, iterations: number): LinkUse {
    const [sent, heard] = [this.outbound, this.inbound].map(({ totals }) => totals[j] / this.rows);
    return { sent, heard: heard && heard / iterations };
  }
}
