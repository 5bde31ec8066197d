/** The sources by which an exchange uses a message of an earlier round. */
import { trialKeys } from '../agent/settings.js';
import type { Neighbourhood, RunSettings } from '../agent/settings.js';
import type { StateTree } from '../agent/state.js';
import type { RoundsDelay } from '../experiment/types.js';
import { Random } from '../random.js';
import { lateRound } from '../run-options.js';
import type { ActiveArcs } from './active-arcs.js';
import { isAtHand, NONE, type Answer, type MessageSource } from './sources.js';

/** `linkDelay`: exactly the round that the seed draws for each link and trial. */
export class DrawnDelay implements MessageSource {
  /** Of all trials, also on a thread that runs only some: one message serves all, so all wait alike. */
  private readonly drawn: Float64Array[];
  private readonly streams: Random[];

  constructor(
    private readonly delay: RoundsDelay,
    { seed, trials }: RunSettings,
    { index, neighbours }: Neighbourhood,
  ) {
    const all = { first: 0, count: trials };
    this.drawn = neighbours.map(() => new Float64Array(trials));
    this.streams = neighbours.map(
      (it) => new Random(...trialKeys(all, seed, 'link', it.index, index)),
    );
  }

  get state(): StateTree {
    return { drawn: this.drawn, streams: this.streams.map(({ state }) => state) };
  }

  /** Must be called once in each round. */
  draw(round: number): void {
    this.drawn.forEach((drawn, j) => {
      for (let trial = 0; trial < drawn.length; trial++)
        drawn[trial] = lateRound(this.delay, round, drawn[trial], this.streams[j].use(trial));
    });
  }

  choose({ j, rounds }: Answer): boolean {
    const drawn = this.drawn[j];
    for (let trial = 0; trial < drawn.length; trial++) rounds[trial] = drawn[trial];
    return true;
  }
}

/** Under a budget, there is at first room for the ages of this many iterations. */
const FIRST_ROOM = 256;

/** `maxStaleness`: the newest that has arrived, no later than this round and no older than the bound. */
export class NewestArrived implements MessageSource {
  /** By round, exchange and neighbour: no message younger than this was used. */
  ages: Uint16Array;
  private readonly bound: number;
  private readonly exchanges: number;

  constructor(
    settings: RunSettings,
    private readonly degree: number,
    private readonly arcs: ActiveArcs | undefined,
    /** A replay uses these ages of an earlier run. */
    private readonly recorded?: Uint16Array,
  ) {
    this.bound = settings.algorithm.maxStaleness;
    this.exchanges = settings.exchanges;
    const iterations = settings.budgetMs ? FIRST_ROOM : settings.horizon;
    this.ages = new Uint16Array(iterations * this.exchanges * degree);
  }

  /** The room depends on the iterations alone, so that a checkpoint fits it. */
  reserve(iterations: number): void {
    while (this.ages.length < iterations * this.exchanges * this.degree) {
      const { ages } = this;
      this.ages = new Uint16Array(2 * ages.length);
      this.ages.set(ages);
    }
  }

  /**
   * Gives each row that has the link its last message up to a round, or none if the sender has left it out
   * of all within the bound. False if the sender had no turn in that time.
   */
  private goBack(answer: Answer, exchange: number, newest: number, oldest: number): boolean {
    const { j, rounds } = answer;
    for (let row = 0; row < rounds.length; row++) {
      if (rounds[row] === NONE) continue;
      let round = newest;
      // The recorded run may have learnt that from a message that is newer than the age it used.
      let wasLeftOut = this.recorded !== undefined;
      for (; round >= Math.max(0, oldest); round--) {
        if (this.arcs?.heard(round, j, row) === false) continue;
        const message = answer.get(round, exchange);
        if (!message || (message.payload.length > 0 && message.trials?.[row] !== 0)) break;
        wasLeftOut = true;
      }
      if (round < oldest && !wasLeftOut) return false;
      rounds[row] = round < oldest ? NONE : round;
    }
    return true;
  }

  choose(answer: Answer, round: number, exchange: number): boolean {
    const { bound, recorded, ages } = this;
    const entry = (round * this.exchanges + exchange) * this.degree + answer.j;
    // The budget ended the recorded run here.
    if (recorded && entry >= recorded.length) return false;
    const least = recorded?.[entry] ?? 0;
    const most = recorded?.[entry] ?? Math.min(bound, round + 1);
    for (let age = least; age <= most; age++) {
      if (!this.goBack(answer, exchange, round - age, round - bound)) return false;
      if (!isAtHand(answer, exchange)) continue;
      ages[entry] = age;
      return true;
    }
    return false;
  }
}
