import type { LocalData } from '../data/local.js';
import type { RoundsDelay } from '../experiment/types.js';
import { Random } from '../random.js';
import { dot } from '../vector.js';
import { feedbackOf, lateRound, mostRounds } from './lateness.js';
import { trialKeys, type RunSettings, type Seat, type Trials } from './settings.js';

/** The loss that each trial learns in a round: which round's it is, and that round's rows. */
export class Feedback {
  /** d(t), for each trial. */
  readonly rounds: Float64Array;
  /** Over all trials and rounds: the lags' sum, the largest lag, and the losses repeated. */
  readonly lags = new Float64Array(3);
  /** The rows of the last `depth` rounds. */
  readonly rows: Float64Array;
  readonly depth: number;
  /** Rows in a round, or 0 for the exact cost. */
  readonly batch: number;
  private readonly delay?: RoundsDelay;
  private readonly samples: Random;
  private readonly delays: Random;

  constructor(
    settings: RunSettings,
    { index, name }: Pick<Seat, 'index' | 'name'>,
    private readonly data: LocalData,
    trials: Trials,
  ) {
    const delay = feedbackOf(settings.algorithm, name);
    this.depth = mostRounds(delay) + 1;
    this.delay = this.depth > 1 ? delay : undefined;
    this.batch = settings.batch === 'full' ? 0 : settings.batch;
    this.rounds = new Float64Array(trials.count);
    this.rows = new Float64Array(this.depth * trials.count * this.batch * data.width);
    const stream = (purpose: string, needed: boolean) =>
      new Random(...(needed ? trialKeys(trials, settings.seed, purpose, index) : []));
    this.samples = stream('samples', this.batch > 0);
    this.delays = stream('feedback', this.delay !== undefined);
  }

  get state(): Float64Array[] {
    const kept = this.delay ? [this.rounds, this.rows] : [];
    return [this.samples.state, this.delays.state, this.lags, ...kept];
  }

  /** Moves on to a round. False, with nothing changed, if a stream does not have its rows yet. */
  advance(round: number): boolean {
    const { rounds, batch, data, delay, lags } = this;
    if (batch > 0) {
      const size = batch * data.width;
      let at = (round % this.depth) * rounds.length * size;
      for (let trial = 0; trial < rounds.length; trial++, at += size) {
        if (!data.draw(this.rows, at, round, batch, this.samples.use(trial))) return false;
      }
    }
    for (let trial = 0; delay && trial < rounds.length; trial++) {
      const late = lateRound(delay, round, rounds[trial], this.delays.use(trial));
      lags[0] += round - late;
      lags[1] = Math.max(lags[1], round - late);
      if (round > 0 && late === rounds[trial]) lags[2]++;
      rounds[trial] = late;
    }
    return true;
  }

  /** Which of the last `depth` rounds a trial learns from. */
  slotOf(trial: number): number {
    return this.delay ? this.rounds[trial] % this.depth : 0;
  }

  rowsAt(trial: number): number {
    return (this.slotOf(trial) * this.rounds.length + trial) * this.batch * this.data.width;
  }

  /** A trial's loss at its point in `w`. */
  loss(w: Float64Array, trial: number): number {
    const { dimension, loss, exact, l2 } = this.data;
    const at = trial * dimension;
    const mean = this.batch
      ? loss.sum(w, at, this.rows, this.rowsAt(trial), this.batch) / this.batch
      : exact!.value(w, at);
    return mean + 0.5 * l2 * dot(w, at, w, at, dimension);
  }

  /** Every trial's gradient at its point in `w`. */
  gradient(out: Float64Array, w: Float64Array): void {
    const { dimension, loss, exact, l2 } = this.data;
    const { batch, rows, delay } = this;
    const size = batch * this.data.width;
    for (let trial = 0, at = 0; at < out.length; trial++, at += dimension) {
      if (batch > 0)
        loss.gradient(out, w, at, rows, delay ? this.rowsAt(trial) : trial * size, batch);
      else exact!.gradient(out, w, at);
    }
    if (l2 > 0) for (let i = 0; i < out.length; i++) out[i] += l2 * w[i];
  }

  /** Adds `scale` times its gradient to every trial's point. False where that takes two passes. */
  addGradient(w: Float64Array, scale: number): boolean {
    const { dimension, width, loss, exact, l2 } = this.data;
    const { batch, rows } = this;
    if (l2 > 0 || this.delay) return false;
    if (batch === 0 && exact!.addGradient) {
      for (let at = 0; at < w.length; at += dimension) exact!.addGradient(w, at, scale);
    } else if (batch === 1 && loss.addGradient) {
      for (let at = 0, row = 0; at < w.length; at += dimension, row += width)
        loss.addGradient(w, at, scale, rows, row);
    } else return false;
    return true;
  }
}
