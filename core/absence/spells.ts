import type { LinkSchedule } from '../schedule/types.js';
import type { Life, Spell } from './types.js';

/** In a first life, all links are in use from round 0. */
export const firstLife = (neighbours: number): Life => ({
  seconds: 0,
  reached: 0,
  spells: Array.from({ length: neighbours }, (_, j) => ({ j, life: 0, first: 0, seconds: 0 })),
});

/**
 * The rules by which one life of an agent gives links up and takes them up again. A node and the
 * simulator both follow them, and a replay reads what they left.
 */
export class Spells {
  /** By neighbour: the spells that may still have a round to come, and the offer that awaits an answer. */
  private readonly ahead: Spell[][];
  private readonly offers: (number | undefined)[];

  constructor(
    neighbours: number,
    /** In the order in which they began. It is added to. */
    readonly all: Spell[],
  ) {
    this.ahead = Array.from({ length: neighbours }, () => []);
    this.offers = this.ahead.map(() => undefined);
    for (const spell of all) this.ahead[spell.j].push(spell);
  }

  /** The one with the j-th neighbour that has not been given up. */
  open(j: number): Spell | undefined {
    const last = this.ahead[j].at(-1);
    return last?.end ? undefined : last;
  }

  hasOffered(j: number): boolean {
    return this.offers[j] !== undefined;
  }

  /** `unsent` is the first round that the agent has not sent. */
  offer(j: number, unsent: number): void {
    this.offers[j] = unsent;
  }

  /** Once both ends have offered. */
  agree(j: number, theirs: { life: number; round: number }, seconds: number): Spell {
    const spell = { j, life: theirs.life, first: Math.max(this.offers[j]!, theirs.round), seconds };
    this.offers[j] = undefined;
    this.all.push(spell);
    this.ahead[j].push(spell);
    return spell;
  }

  /** `unused` is the first round that the agent has not finished. Gives the spell that this ends. */
  giveUp(j: number, unsent: number, unused: number, seconds: number): Spell | undefined {
    const spell = this.open(j);
    this.offers[j] = undefined;
    if (spell) spell.end = { lastSent: unsent - 1, lastUsed: unused - 1, seconds };
    return spell;
  }

  /** The one that sends in a round. Rounds must be asked for in order. */
  at(j: number, round: number): Spell | undefined {
    const spells = this.ahead[j];
    while (spells[0]?.end && spells[0].end.lastSent < Math.max(round, spells[0].first))
      spells.shift();
    return spells[0]?.first <= round ? spells[0] : undefined;
  }

  /** The first round from this one on with a link in use. Undefined while the agent must wait. */
  nextRound(round: number): number | undefined {
    let next = this.ahead.length > 0 ? Infinity : round;
    for (let j = 0; j < this.ahead.length; j++) {
      if (this.hasOffered(j)) return undefined;
      next = Math.min(next, this.at(j, round) ? round : (this.ahead[j][0]?.first ?? Infinity));
    }
    return next < Infinity ? next : undefined;
  }

  get schedule(): LinkSchedule {
    return {
      rows: 1,
      lossy: true,
      sends: (out, round, j) => out.fill(this.at(j, round) ? 1 : 0),
      hears: (out, round, j) => {
        const spell = this.at(j, round);
        out.fill(spell && round <= (spell.end?.lastUsed ?? round) ? 1 : 0);
      },
    };
  }
}
