import { stepAt } from '../experiment/step.js';
import { Swing } from '../metrics/swing.js';
import type { AgentView, Neighbour } from '../plugin.js';
import { addScaled, copy } from '../vector.js';
import { pointOf, projectionOn, type Projection } from './domain.js';
import type { Feedback } from './feedback.js';
import type { RunSettings, Seat } from './settings.js';

/** An agent's iterate and cost, as its algorithm sees them. */
export class View implements AgentView {
  readonly name: string;
  readonly neighbours: Neighbour[];
  readonly w: Float64Array;
  readonly played: Float64Array;
  readonly swing?: Swing;
  iteration = 0;
  stepSize: number;
  /** The iterates of the rounds whose feedback may still come. */
  private readonly history: Float64Array;
  private readonly slope: Float64Array;
  private readonly projection?: Projection;

  constructor(
    private readonly settings: RunSettings,
    seat: Seat,
    private readonly feedback: Feedback,
    readonly trials: number,
    readonly dimension: number,
  ) {
    this.name = seat.name;
    this.neighbours = seat.neighbours.map(({ name, weight, gamma }) => ({
      name,
      weight,
      gamma: gamma ?? Infinity,
    }));
    this.stepSize = stepAt(settings.algorithm.stepSize, 0, settings.horizon);
    this.w = this.vector();
    const start = pointOf(settings.start, dimension);
    for (let trial = 0; trial < trials; trial++) this.w.set(start, trial * dimension);
    const late = feedback.depth > 1;
    this.played = late ? this.w.slice() : this.w;
    this.history = this.vector(late ? feedback.depth * dimension : 0);
    this.slope = this.vector();
    if (settings.domain) {
      this.projection = projectionOn(settings.domain, dimension);
      this.swing = new Swing(this.projection.radius, dimension, trials);
    }
  }

  get state(): Float64Array[] {
    return [this.w, this.history, ...(this.swing?.state ?? [])];
  }

  /** Sets the step and `played`, once the feedback has moved on to this iteration. */
  begin(): void {
    const { w, played, history, feedback, dimension, settings } = this;
    this.stepSize = stepAt(settings.algorithm.stepSize, this.iteration, settings.horizon);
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
    this.feedback.gradient(this.slope, at);
    return this.slope;
  }

  descend(): void {
    const { w, stepSize } = this;
    if (!this.feedback.addGradient(w, -stepSize)) addScaled(w, w, -stepSize, this.gradient());
  }

  project(v: Float64Array): void {
    for (let trial = 0; this.projection && trial < this.trials; trial++) {
      if (this.projection.project(v, trial * this.dimension)) this.swing!.touch(trial);
    }
  }
}
