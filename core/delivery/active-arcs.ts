import type { Neighbourhood } from '../agent/settings.js';
import type { Arcs, LinkSchedule, Mask } from '../schedule/types.js';
import { NONE, type Answer, type MessageSource } from './sources.js';

type Arc = Arcs['inbound'][number];

/** Gives the arcs of an undirected graph whose links are always there. */
export function fixedArcs({ weight, neighbours }: Neighbourhood): Arcs {
  const arcs = neighbours.map(({ weight }, j) => ({ j, pull: weight, push: weight }));
  return { pull: weight, push: weight, inbound: arcs, outbound: arcs };
}

/**
 * An agent's arcs in the round under way, where they go one way or change. It knows those of all trials,
 * also on a thread that runs only some: one message serves all, so all wait alike.
 */
export class ActiveArcs implements MessageSource {
  readonly rows: number;
  /** A message then has all trials, since its sender cannot know which are heard. */
  readonly lossy: boolean;
  readonly awake?: Uint8Array;
  /** The arcs are listed by phase, and then by neighbour. */
  private readonly inbound: (Arc | undefined)[][];
  private readonly outbound: (Arc | undefined)[][];
  /** The masks are by neighbour and row. `hearing` has the last `depth` rounds, for messages that are used late. */
  private readonly sending: Uint8Array;
  private readonly hearing: Uint8Array;
  private readonly delivered?: Uint8Array;
  private readonly mask: Uint8Array;
  private round = -1;

  constructor(
    private readonly schedule: LinkSchedule,
    readonly phases: Arcs[],
    private readonly degree: number,
    private readonly depth = 1,
  ) {
    const byNeighbour = (arcs: Arc[]) => {
      const all = new Array<Arc | undefined>(degree).fill(undefined);
      for (const arc of arcs) all[arc.j] = arc;
      return all;
    };
    const { rows } = schedule;
    this.rows = rows;
    this.lossy = schedule.lossy ?? false;
    this.inbound = phases.map(({ inbound }) => byNeighbour(inbound));
    this.outbound = phases.map(({ outbound }) => byNeighbour(outbound));
    this.sending = new Uint8Array(degree * rows);
    this.hearing = new Uint8Array(depth * degree * rows);
    this.mask = new Uint8Array(rows);
    if (schedule.awake) this.awake = new Uint8Array(rows).fill(1);
    if (schedule.delivers) this.delivered = new Uint8Array(degree * rows);
  }

  get current(): Arcs {
    return this.phases[this.round % this.phases.length];
  }

  /** Writes for each neighbour and row whether it has one of the arcs, of which `write` may take some away. */
  private draw(
    out: Uint8Array,
    at: number,
    arcs: (Arc | undefined)[],
    round: number,
    write?: Mask,
  ) {
    const { mask, rows, awake } = this;
    for (let j = 0; j < arcs.length; j++) {
      if (arcs[j]) write?.(mask, round, j);
      const present = arcs[j] ? 1 : 0;
      for (let row = 0; row < rows; row++)
        out[at++] = present & (write ? mask[row] : 1) & (awake ? awake[row] : 1);
    }
  }

  moveTo(round: number): void {
    const { schedule, depth, degree, rows, awake } = this;
    const { length } = this.phases;
    if (round === this.round) return;
    for (let r = Math.max(this.round + 1, round - depth + 1); r <= round; r++) {
      if (awake) schedule.awake!(awake, r);
      this.draw(
        this.hearing,
        (r % depth) * degree * rows,
        this.inbound[r % length],
        r,
        schedule.hears,
      );
    }
    const outbound = this.outbound[round % length];
    this.round = round;
    this.draw(this.sending, 0, outbound, round, schedule.sends);
    if (this.delivered) this.draw(this.delivered, 0, outbound, round, schedule.delivers);
  }

  private place(j: number, row: number): number {
    return this.rows === 1 ? j : j * this.rows + row;
  }

  sends(j: number, row: number): boolean {
    return this.sending[this.place(j, row)] === 1;
  }

  /** Whether what is sent arrives. Both ends know that from the seed. */
  delivers(j: number, row: number): boolean {
    return this.delivered?.[this.place(j, row)] !== 0;
  }

  /** Whether a row had the arc from the j-th neighbour in one of the last `depth` rounds. */
  heard(round: number, j: number, row: number): boolean {
    return this.hearing[(round % this.depth) * this.degree * this.rows + this.place(j, row)] === 1;
  }

  arcFrom(j: number, round: number): Arc {
    return this.inbound[round % this.phases.length][j]!;
  }

  /** A running sum is counted in units of the push weight that its arc has first. */
  firstPush(direction: 'inbound' | 'outbound', j: number): number {
    return this[direction].find((arcs) => arcs[j])![j]!.push;
  }

  unitsPushedTo(j: number): number {
    const { length } = this.phases;
    return length === 1
      ? 1
      : this.outbound[this.round % length][j]!.push / this.firstPush('outbound', j);
  }

  limitSending({ j, sends }: Answer): void {
    for (let row = 0; row < sends.length; row++) if (!this.sends(j, row)) sends[row] = 0;
  }

  choose({ j, rounds }: Answer): boolean {
    for (let row = 0; row < rounds.length; row++) {
      if (rounds[row] < 0) continue;
      if (!this.heard(rounds[row], j, row) || this.awake?.[row] === 0) rounds[row] = NONE;
    }
    return true;
  }
}
