import { Drift } from '../data/drift.js';
import type { RoundsDelay } from '../experiment/types.js';
import type { Batch, Objective } from '../objectives/objective.js';
import { Random } from '../random.js';
import { feedbackOf, largestLag, lateRound, mostRounds } from '../run-options.js';
import type { Links } from './links.js';
import { trialKeys, type Neighbourhood, type RunSettings, type Trials } from './settings.js';

/** Late feedback, regret and SAGA each go back to the rows of a batch. */
const readsRows = ({ regret, estimator }: RunSettings, depth: number) =>
  depth > 1 || regret || estimator !== undefined;

/** The loss that each trial learns in a round: which round's it is, and that round's rows. */
export class Feedback implements Batch {
  /** d(t), for each trial. */
  readonly rounds: Float64Array;
  /** Over all trials and rounds: the lags' sum, the largest lag, and the losses repeated. */
  readonly lags = new Float64Array(3);
  /** The rows of the last `depth` rounds. */
  readonly rows: Float64Array;
  /** For a table: where each of the newest rows stands in it. */
  readonly places: Int32Array;
  /** The same by trial, where that is all that a gradient needs. There are then no `rows`. */
  readonly picked?: Int32Array[];
  readonly depth: number;
  readonly size: number;
  /** Batches taken beyond one for each round. */
  extraBatches = 0;
  /** By one trial's gradients since the recorder last took the count. */
  rowsRead = 0;
  readonly drift?: Drift;
  /** The batches that each trial has slept through. */
  private readonly missed?: Float64Array;
  private round = 0;
  /** Whether a gradient has read the rows at hand, and whether the next must have others. */
  private use: 'fresh' | 'read' | 'replace' = 'fresh';
  /** The numbers in one trial's batch. */
  private readonly numbers: number;
  private readonly delay?: RoundsDelay;
  private readonly samples: Random;
  private readonly delays: Random;

  constructor(
    private readonly settings: RunSettings,
    { index, name }: Pick<Neighbourhood, 'index' | 'name'>,
    private readonly objective: Objective,
    trials: Trials,
    private readonly links?: Links,
  ) {
    const delay = feedbackOf(settings.algorithm, name);
    this.depth = mostRounds(delay) + 1;
    this.delay = this.depth > 1 ? delay : undefined;
    this.size = settings.batch === 'full' ? 0 : settings.batch;
    const inPlace = objective.stored && this.size > 0 && !readsRows(settings, this.depth);
    this.numbers = inPlace ? 0 : this.size * objective.data.width;
    this.rounds = new Float64Array(trials.count);
    this.rows = new Float64Array(this.depth * trials.count * this.numbers);
    this.places = new Int32Array(trials.count * this.size);
    this.picked = inPlace
      ? Array.from(this.rounds, (_, t) => this.places.subarray(t * this.size, (t + 1) * this.size))
      : undefined;
    const stream = (purpose: string, needed: boolean) =>
      new Random(...(needed ? trialKeys(trials, settings.seed, purpose, index) : []));
    this.samples = stream('samples', this.size > 0);
    this.delays = stream('feedback', this.delay !== undefined);
    // A stream does not wait for an agent that sleeps, so its rows are passed over.
    if (links?.canSleep && !objective.data.stream) this.missed = new Float64Array(trials.count);
    const { drift, dimension } = objective;
    if (drift) this.drift = new Drift(drift, dimension, trialKeys(trials, settings.seed, 'drift'));
  }

  get state(): Float64Array[] {
    const kept = this.delay ? [this.rounds, this.rows] : [];
    const optional = [this.missed ?? [], this.drift?.state ?? []].flat();
    return [this.samples.state, this.delays.state, this.lags, ...kept, ...optional];
  }

  private draw(round: number): boolean {
    const { rounds, rows, size, numbers, samples, missed, drift } = this;
    const { data } = this.objective;
    const first = (round + this.extraBatches) * size;
    let at = (round % this.depth) * rounds.length * numbers;
    for (let trial = 0; trial < rounds.length; trial++, at += numbers) {
      if (missed && this.links!.sleeps(trial)) {
        missed[trial]++;
        continue;
      }
      const own = missed ? first - missed[trial] * size : first;
      if (this.picked) data.pick!(this.picked[trial], own, samples.use(trial));
      else if (!data.draw(rows, at, round, own, size, samples.use(trial))) return false;
      if (this.settings.estimator) this.places.set(data.drawn!, trial * size);
      drift?.moveTargets(rows, at, size, trial);
    }
    return true;
  }

  /** Moves on to a round. False, with nothing changed, if a stream does not have its rows yet. */
  advance(round: number): boolean {
    const { rounds, delay, lags } = this;
    this.drift?.moveTo(round);
    if (this.size > 0 && !this.draw(round)) return false;
    this.round = round;
    this.use = 'fresh';
    for (let trial = 0; delay && trial < rounds.length; trial++) {
      const late = lateRound(delay, round, rounds[trial], this.delays.use(trial));
      lags[0] += round - late;
      lags[1] = Math.max(lags[1], round - late);
      if (round > 0 && late === rounds[trial]) lags[2]++;
      rounds[trial] = late;
    }
    return true;
  }

  /** The rows are drawn only once a gradient needs them, so none is ever passed over. */
  nextBatch(): void {
    const { regret, algorithm } = this.settings;
    if (this.objective.data.stream)
      throw new Error('agent.nextBatch cannot wait for a live stream. Save its rows as a file');
    if (regret || largestLag(algorithm) > 0)
      throw new Error(
        'agent.nextBatch does not go with regret or feedbackDelay: a round has one loss',
      );
    if (this.use === 'read') this.use = 'replace';
  }

  /** Which of the last `depth` rounds a trial learns from. */
  slotOf(trial: number): number {
    return this.delay ? this.rounds[trial] % this.depth : 0;
  }

  rowsAt(trial: number): number {
    return (this.slotOf(trial) * this.rounds.length + trial) * this.numbers;
  }

  /** The rows for a gradient. */
  read(): this {
    if (this.use === 'replace') {
      this.extraBatches++;
      if (this.size > 0) this.draw(this.round);
    }
    this.use = 'read';
    return this;
  }

  /** A trial's loss at its point in `w`. */
  loss(w: Float64Array, trial: number): number {
    return this.objective.loss(w, trial, this);
  }

  /** Every trial's gradient at its point in `w`. */
  gradient(out: Float64Array, w: Float64Array): void {
    const batch = this.read();
    this.count();
    if (this.links?.allAsleep) return void out.fill(0);
    this.objective.gradient(out, w, batch);
    if (this.size === 0) this.drift?.moveGradients(out);
  }

  /** Adds `scale` times its gradient to every trial's point. False where that takes two passes. */
  addGradient(w: Float64Array, scale: number): boolean {
    if (this.delay || (this.drift && this.size === 0) || this.links?.allAsleep) return false;
    const added = this.objective.addGradient(w, scale, this.read());
    if (added) this.count();
    return added;
  }

  count(): void {
    this.rowsRead += this.size || (this.objective.data.count ?? 0);
  }
}
