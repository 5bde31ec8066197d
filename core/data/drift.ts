import { Random } from '../random.js';
import { addScaled, dot } from '../vector.js';

/** How the local models of `linear-model` move, under least squares. */
export interface DriftLaw {
  /** σ_q² and σ_h². */
  variance: number;
  curvature: number;
  /** The share of the models' move that w° makes: less than 1 with an l2 term. */
  follows: number;
}

/** The random walk that all local models take together. Every agent draws the same one. */
export class Drift {
  /** How far they have moved, in each trial. */
  readonly offsets: Float64Array;
  private readonly steps = new Float64Array(1);
  private readonly step: Float64Array;
  private readonly random: Random;

  /** `keys` has one for each trial. */
  constructor(
    readonly law: DriftLaw,
    private readonly dimension: number,
    keys: (string | number)[][],
  ) {
    this.offsets = new Float64Array(keys.length * dimension);
    this.step = this.offsets.slice();
    this.random = new Random(...keys);
  }

  get state(): Float64Array[] {
    return [this.offsets, this.steps, this.random.state];
  }

  moveTo(iteration: number): void {
    const { offsets, step, steps, dimension, random } = this;
    const deviation = Math.sqrt(this.law.variance);
    for (; steps[0] < iteration; steps[0]++) {
      for (let trial = 0, at = 0; at < step.length; trial++, at += dimension)
        random.use(trial).normals(step, at, dimension, deviation);
      addScaled(offsets, offsets, 1, step);
    }
  }

  /** Makes rows that were drawn around the first model rows of the moved one. */
  moveTargets(rows: Float64Array, at: number, count: number, trial: number): void {
    const { offsets, dimension: n } = this;
    for (const end = at + count * (n + 1); at < end; at += n + 1)
      rows[at + n] += dot(rows, at, offsets, trial * n, n);
  }

  /** The same for every trial's exact gradient. */
  moveGradients(gradients: Float64Array): void {
    addScaled(gradients, gradients, -this.law.curvature, this.offsets);
  }

  /** A point that has made `share` of one trial's move. */
  moved(point: Float64Array, share: number, trial: number): Float64Array {
    return point.map((x, i) => x + share * this.offsets[trial * this.dimension + i]);
  }

  /** Every trial's iterate, as far from the first w° as it is from the moved one. */
  relative(w: Float64Array): Float64Array {
    return w.map((x, i) => x - this.law.follows * this.offsets[i]);
  }
}
