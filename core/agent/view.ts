import { stepAt } from '../experiment/step.js';
import type { Objective } from '../objectives/objective.js';
import type { AgentView, Algorithm, Neighbour } from '../plugin.js';
import { Random } from '../random.js';
import { addScaled, copy } from '../vector.js';
import type { Estimator } from '../wrappers/types.js';
import { pointOf, projectionOn, type Projection, type Start } from './domain.js';
import type { Feedback } from './feedback.js';
import type { Links } from './links.js';
import type { Logs } from './logs.js';
import { OscillationDetector } from './oscillation.js';
import { trialKeys, type Neighbourhood, type RunSettings, type Trials } from './settings.js';

/** An algorithm's random streams: the agent's own, and those that all agents have alike. */
export const STREAMS = ['random', 'sharedRandom'] as const;
type Stream = (typeof STREAMS)[number];

export type Gradients = Pick<
  Feedback,
  'depth' | 'slotOf' | 'gradient' | 'addGradient' | 'nextBatch'
> & {
  /** Memory for the iterate, if it must be in a certain place. */
  w?: Float64Array;
};

/** An agent's iterate and cost, as its algorithm sees them. */
export class View implements AgentView {
  readonly name: string;
  readonly trials: number;
  readonly dimension: number;
  readonly neighbours: Neighbour[];
  readonly w: Float64Array;
  readonly played: Float64Array;
  readonly oscillation?: OscillationDetector;
  /** Each is seeded when it is first used, which most algorithms never do. */
  readonly streams: Partial<Record<Stream, { state: Float64Array; byTrial: Random[] }>> = {};
  iteration = 0;
  stepSize: number;
  /** Whether the algorithm has called `prox`. */
  private proximal = false;
  /** The iterates of the rounds whose feedback may still come. */
  private readonly history: Float64Array;
  private readonly slope: Float64Array;
  private readonly projection?: Projection;
  /** For trials that sleep, whose own streams must not move. */
  private spare?: Random;
  /** Whether this batch has had its gradient. */
  private estimated = false;

  constructor(
    private readonly settings: RunSettings,
    private readonly neighbourhood: Neighbourhood,
    private readonly feedback: Gradients,
    private readonly logs: Logs,
    private readonly range: Trials,
    private readonly objective: Objective,
    start: Start,
    private readonly links?: Links,
    private readonly estimator?: Estimator,
  ) {
    const [trials, dimension] = [range.count, objective.dimension];
    this.name = neighbourhood.name;
    this.trials = trials;
    this.dimension = dimension;
    this.neighbours = neighbourhood.neighbours.map(({ name, weight, gamma }) => ({
      name,
      weight,
      gamma: gamma ?? Infinity,
    }));
    this.stepSize = stepAt(settings.algorithm.stepSize, 0, settings.horizon);
    this.w = feedback.w ?? this.vector();
    this.startFrom(start);
    const late = feedback.depth > 1;
    this.played = late ? this.w.slice() : this.w;
    this.history = this.vector(late ? feedback.depth * dimension : 0);
    this.slope = this.vector();
    if (settings.domain) {
      this.projection = projectionOn(settings.domain, dimension);
      this.oscillation = new OscillationDetector(this.projection.radius, dimension, trials);
    }
  }

  private startFrom(start: Start): void {
    const { w, trials, dimension } = this;
    const point = start !== 'random' && pointOf(start, dimension);
    const random = new Random(...(point ? [] : trialKeys(this.range, this.settings.seed, 'start')));
    for (let trial = 0, at = 0; trial < trials; trial++, at += dimension) {
      if (point) w.set(point, at);
      else this.objective.drawStart(w, at, random.use(trial));
    }
  }

  get state(): Float64Array[] {
    return [
      this.w,
      this.history,
      ...(this.oscillation?.state ?? []),
      ...(this.estimator?.state ?? []),
    ];
  }

  /** Sets the step and `played`, once the feedback has moved on to this iteration. */
  begin(): void {
    const { w, played, history, feedback, dimension, settings } = this;
    this.stepSize = stepAt(settings.algorithm.stepSize, this.iteration, settings.horizon);
    this.estimated = false;
    if (played === w) return;
    history.set(w, (this.iteration % feedback.depth) * w.length);
    for (let trial = 0, at = 0; trial < this.trials; trial++, at += dimension) {
      copy(played, at, history, feedback.slotOf(trial) * w.length + at, dimension);
    }
  }

  vector(width = this.dimension): Float64Array {
    return new Float64Array(this.trials * width);
  }

  gradient(at = this.played): Float64Array {
    if (this.estimator && this.estimated)
      throw new Error(
        'momentum and estimator keep state, so they allow one gradient for each batch. Call agent.nextBatch() before another, or leave them out',
      );
    this.estimated = true;
    (this.estimator ?? this.feedback).gradient(this.slope, at);
    return this.slope;
  }

  descend(): void {
    const { w, stepSize } = this;
    if (this.estimator || !this.feedback.addGradient(w, -stepSize))
      addScaled(w, w, -stepSize, this.gradient());
  }

  nextBatch(): void {
    this.estimated = false;
    this.feedback.nextBatch();
  }

  prox(v: Float64Array): void {
    this.proximal = true;
    this.objective.l1?.prox(v, this.stepSize);
  }

  /** After an iteration. An algorithm that ignored `l1` would be measured against another cost's w°. */
  checkProx({ accepts }: Algorithm): void {
    if (this.proximal || this.iteration > 0 || !this.objective.l1 || accepts?.l1) return;
    throw new Error(
      'the cost has l1, and the algorithm did not call agent.prox. If it handles l1 later or in its own way, declare accepts: { l1: true }',
    );
  }

  project(v: Float64Array): void {
    for (let trial = 0; this.projection && trial < this.trials; trial++) {
      if (this.projection.project(v, trial * this.dimension)) this.oscillation!.touch(trial);
    }
  }

  stream(name: Stream) {
    if (!this.streams[name]) {
      const owner = name === 'random' ? [this.neighbourhood.index] : [];
      const all = new Random(...trialKeys(this.range, this.settings.seed, name, ...owner));
      this.streams[name] = { state: all.state, byTrial: all.split() };
    }
    return this.streams[name];
  }

  private checked(trial: number, call: string): number {
    if (Number.isInteger(trial) && trial >= 0 && trial < this.trials) return trial;
    throw new Error(`agent.${call} needs a trial, from 0 to agent.trials − 1`);
  }

  random(trial: number): Random {
    const own = this.stream('random').byTrial[this.checked(trial, 'random(trial)')];
    return this.links?.sleeps(trial) ? (this.spare ??= new Random(['asleep'])) : own;
  }

  sharedRandom(trial: number): Random {
    return this.stream('sharedRandom').byTrial[this.checked(trial, 'sharedRandom(trial)')];
  }

  log(name: string, trial: number, value: number): void {
    this.checked(trial, 'log(name, trial, value)');
    if (this.links?.sleeps(trial)) this.logs.curve(name);
    else this.logs.log(name, trial, value);
  }
}
