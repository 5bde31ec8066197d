/** Which of each neighbour's messages an exchange uses. */
import type { RoundsDelay } from '../experiment/types.js';
import { Random } from '../random.js';
import { copy } from '../vector.js';
import { largestAge, lateRound } from '../run-options.js';
import type { Mailbox } from './mailbox.js';
import {
  lastIteration,
  trialKeys,
  type RunSettings,
  type Neighbourhood,
  type Trials,
} from './settings.js';

export interface Staleness {
  /** The round to use, for each neighbour in turn: one for all trials, or one for each. */
  readonly rounds: Float64Array;
  readonly perTrial: boolean;
  /** What a checkpoint must keep. */
  readonly state: Float64Array[];
  /** Each message's age, by iteration, exchange and neighbour, where timing decides it. */
  readonly ages?: Uint16Array;
  /** Called once at the start of each iteration. */
  advance?(iteration: number): void;
  /** Sets the j-th neighbour's rounds, or gives false if the agent must wait for it. */
  choose(j: number, iteration: number, exchange: number): boolean;
}

/** The newest that has arrived, no later than this round and no older than the bound. */
class Newest implements Staleness {
  readonly rounds: Float64Array;
  readonly perTrial = false;
  readonly state = [];
  readonly ages?: Uint16Array;
  private readonly bound: number;
  private readonly exchanges: number;

  constructor(
    settings: RunSettings,
    neighbours: number,
    private readonly mailbox: Mailbox,
    private readonly recorded?: Uint16Array,
  ) {
    this.rounds = new Float64Array(neighbours);
    this.bound = largestAge(settings.algorithm);
    this.exchanges = settings.exchanges;
    const entries = lastIteration(settings) * this.exchanges * neighbours;
    if (this.bound > 0) this.ages = new Uint16Array(entries);
  }

  choose(j: number, iteration: number, exchange: number): boolean {
    const { exchanges, recorded, ages } = this;
    const entry = (iteration * exchanges + exchange) * this.rounds.length + j;
    const oldest = recorded ? recorded[entry] : this.bound;
    for (let age = recorded ? oldest : 0; age <= oldest; age++) {
      const round = iteration - age;
      if (round >= 0 && !this.mailbox.get(j, round * exchanges + exchange)) continue;
      this.rounds[j] = round;
      if (ages) ages[entry] = age;
      return true;
    }
    return false;
  }
}

/** `linkDelay`: exactly the round that the seed draws for each link and trial. */
class Drawn implements Staleness {
  readonly rounds: Float64Array;
  readonly perTrial = true;
  readonly state: Float64Array[];
  /** Of all trials, also on a thread that runs only some: one message serves all, so all wait alike. */
  private readonly drawn: Float64Array[];
  private readonly streams: Random[];

  constructor(
    private readonly settings: RunSettings,
    private readonly delay: RoundsDelay,
    neighbourhood: Neighbourhood,
    private readonly trials: Trials,
    private readonly mailbox: Mailbox,
  ) {
    const all = { first: 0, count: settings.trials };
    this.rounds = new Float64Array(neighbourhood.neighbours.length * trials.count);
    this.drawn = neighbourhood.neighbours.map(() => new Float64Array(all.count));
    this.streams = neighbourhood.neighbours.map(
      ({ index }) =>
        new Random(...trialKeys(all, settings.seed, 'link', index, neighbourhood.index)),
    );
    this.state = [...this.drawn, ...this.streams.map((stream) => stream.state)];
  }

  advance(iteration: number): void {
    const { first, count } = this.trials;
    this.drawn.forEach((drawn, j) => {
      for (let trial = 0; trial < drawn.length; trial++) {
        drawn[trial] = lateRound(this.delay, iteration, drawn[trial], this.streams[j].use(trial));
      }
      copy(this.rounds, j * count, drawn, first, count);
    });
  }

  choose(j: number, _iteration: number, exchange: number): boolean {
    const { exchanges } = this.settings;
    return this.drawn[j].every((round) => this.mailbox.get(j, round * exchanges + exchange));
  }
}

/** `recorded` holds the ages of an earlier run, to replay it. */
export function stalenessOf(
  settings: RunSettings,
  neighbourhood: Neighbourhood,
  trials: Trials,
  mailbox: Mailbox,
  recorded?: Uint16Array,
): Staleness {
  const { linkDelay } = settings.algorithm;
  return linkDelay
    ? new Drawn(settings, linkDelay, neighbourhood, trials, mailbox)
    : new Newest(settings, neighbourhood.neighbours.length, mailbox, recorded);
}
