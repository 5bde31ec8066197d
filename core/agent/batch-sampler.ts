import { Drift } from '../data/drift.js';
import type { RoundsDelay } from '../experiment/types.js';
import type { Batch, Objective } from '../objectives/objective.js';
import { Random } from '../random.js';
import { feedbackOf, largestLag, lateRound, mostRounds } from '../run-options.js';
import type { Gradients } from './gradients.js';
import { trialKeys, type Neighbourhood, type RunSettings, type Trials } from './settings.js';
import type { Sleep } from './sleep.js';
import type { StateTree } from './state.js';

/** Stands in for the cost's own gradient, on the sampler's rows. */
export interface Estimator {
  readonly state: StateTree;
  /** Every trial's, at its point in `w`. */
  gradient(out: Float64Array, w: Float64Array): void;
}

export interface SamplerOptions {
  settings: RunSettings;
  neighbourhood: Pick<Neighbourhood, 'index' | 'name'>;
  objective: Objective;
  trials: Trials;
  sleep?: Sleep;
  estimatorOf?(sampler: BatchSampler): Estimator;
}

/** One agent's batches: which iteration's loss each trial learns now, and that iteration's rows. */
export class BatchSampler implements Batch, Gradients {
  readonly objective: Objective;
  readonly trials: number;
  /** This holds the lags' sum, the largest lag and the losses repeated, over all trials and iterations. */
  readonly lags = new Float64Array(3);
  /** The rows of the last `depth` iterations. */
  readonly rows: Float64Array;
  /** Where a gradient needs only the rows' places in a table, these are each trial's, and there are no `rows`. */
  readonly picked?: Int32Array[];
  readonly depth: number;
  readonly size: number;
  readonly drift?: Drift;
  readonly estimator?: Estimator;
  private readonly settings: RunSettings;
  private readonly sleep?: Sleep;
  /** d(t), for each trial. */
  private readonly rounds: Float64Array;
  /** An estimator needs to know where each of `rows` stands in the table. */
  private readonly places?: Int32Array;
  private readonly extra = new Float64Array(1);
  /** The batches that each trial has slept through. */
  private readonly missed?: Float64Array;
  private iteration = 0;
  /** Whether a gradient has read the rows at hand, and whether the next must have others. */
  private use: 'fresh' | 'read' | 'replace' = 'fresh';
  /** The numbers in one trial's batch. */
  private readonly numbers: number;
  private readonly delay?: RoundsDelay;
  private readonly samples: Random;
  private readonly delays: Random;

  constructor({ settings, neighbourhood, objective, trials, sleep, estimatorOf }: SamplerOptions) {
    const { count } = trials;
    const delay = feedbackOf(settings.algorithm, neighbourhood.name);
    this.settings = settings;
    this.objective = objective;
    this.sleep = sleep;
    this.trials = count;
    this.depth = mostRounds(delay) + 1;
    this.delay = this.depth > 1 ? delay : undefined;
    this.size = settings.batch === 'full' ? 0 : settings.batch;
    // Late feedback, regret and estimators each go back to the rows of a batch.
    const readsRows = this.depth > 1 || settings.regret || estimatorOf;
    const inPlace = objective.stored && this.size > 0 && !readsRows;
    this.numbers = inPlace ? 0 : this.size * objective.data.width;
    this.rounds = new Float64Array(count);
    this.rows = new Float64Array(this.depth * count * this.numbers);
    if (inPlace) this.picked = Array.from(this.rounds, () => new Int32Array(this.size));
    if (estimatorOf) this.places = new Int32Array(this.depth * count * this.size);
    const stream = (purpose: string, needed: boolean) =>
      new Random(...(needed ? trialKeys(trials, settings.seed, purpose, neighbourhood.index) : []));
    this.samples = stream('samples', this.size > 0);
    this.delays = stream('feedback', this.delay !== undefined);
    // Where each round has a loss of its own, the rows do not wait for an agent that sleeps.
    const rowsWait =
      !objective.data.stream && !settings.regret && largestLag(settings.algorithm) === 0;
    if (sleep && rowsWait) this.missed = new Float64Array(count);
    const { drift, dimension } = objective;
    if (drift) this.drift = new Drift(drift, dimension, trialKeys(trials, settings.seed, 'drift'));
    this.estimator = estimatorOf?.(this);
  }

  get extraBatches(): number {
    return this.extra[0];
  }

  get state(): StateTree {
    const { rounds, rows, places } = this;
    return {
      estimator: this.estimator?.state,
      samples: this.samples.state,
      delays: this.delays.state,
      lags: this.lags,
      late: this.delay && { rounds, rows, places },
      missed: this.missed,
      drift: this.drift?.state,
      extraBatches: this.extra,
    };
  }

  sleeps(trial: number): boolean {
    return this.sleep?.has(trial) ?? false;
  }

  private draw(iteration: number): boolean {
    const { trials, rows, size, numbers, samples, missed, drift, picked } = this;
    const { data } = this.objective;
    const first = (iteration + this.extra[0]) * size;
    for (
      let trial = 0, batch = (iteration % this.depth) * trials;
      trial < trials;
      trial++, batch++
    ) {
      if (missed && this.sleeps(trial)) {
        missed[trial]++;
        continue;
      }
      const own = missed ? first - missed[trial] * size : first;
      const at = batch * numbers;
      if (picked) data.pick!(picked[trial], own, samples.use(trial));
      else if (!data.draw(rows, at, iteration, own, size, samples.use(trial))) return false;
      this.places?.set(data.drawn!, batch * size);
      drift?.moveTargets(rows, at, size, trial);
    }
    return true;
  }

  advance(iteration: number): boolean {
    const { rounds, delay, lags } = this;
    this.drift?.moveTo(iteration);
    if (this.size > 0 && !this.draw(iteration)) return false;
    this.iteration = iteration;
    this.use = 'fresh';
    if (!delay) return true;
    for (let trial = 0; trial < rounds.length; trial++) {
      const late = lateRound(delay, iteration, rounds[trial], this.delays.use(trial));
      lags[0] += iteration - late;
      lags[1] = Math.max(lags[1], iteration - late);
      if (late < iteration && late === rounds[trial]) lags[2]++;
      rounds[trial] = late;
    }
    return true;
  }

  skipTo(iteration: number): void {
    if (this.delay) this.rounds.fill(iteration);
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

  slotOf(trial: number): number {
    return this.delay ? this.rounds[trial] % this.depth : 0;
  }

  rowsAt(trial: number): number {
    return (this.slotOf(trial) * this.trials + trial) * this.numbers;
  }

  /** Tells an estimator where the i-th row of a trial's batch stands in the table. */
  placeOf(trial: number, i: number): number {
    return this.places![(this.slotOf(trial) * this.trials + trial) * this.size + i];
  }

  private read(): this {
    if (this.use === 'replace') {
      this.extra[0]++;
      if (this.size > 0) this.draw(this.iteration);
    }
    this.use = 'read';
    return this;
  }

  /** A trial's loss at its point in `w`. */
  loss(w: Float64Array, trial: number): number {
    return this.objective.loss(w, trial, this);
  }

  gradient(out: Float64Array, w: Float64Array): void {
    const batch = this.read();
    if (this.estimator) return this.estimator.gradient(out, w);
    if (this.sleep?.awakeShare === 0) return void out.fill(0);
    this.objective.gradient(out, w, batch);
    if (this.size === 0) this.drift?.moveGradients(out);
  }

  addGradient(w: Float64Array, scale: number): boolean {
    const plain = !this.estimator && !this.delay && !(this.drift && this.size === 0);
    return (
      plain && this.sleep?.awakeShare !== 0 && this.objective.addGradient(w, scale, this.read())
    );
  }
}
