import type { MaybeYield } from '../maybe-yield.js';
import { largest } from '../solvers/optimality.js';
import { biasOf, gradientNoise, lagOf, Mean, splitOf, total, type Split } from './mean.js';
import type { ModalModel } from './model.js';
import { diagonalPair } from './pair-basis.js';
import type { Effort } from './recursion.js';
import { NODES, Strides } from './strides.js';

interface Visit {
  iteration: number;
  variance: Split;
  /** q_k, then the two variances: everything that must be smooth. */
  signal: Float64Array;
  /** What each entry's error is relative to. */
  scale: Float64Array;
  /** Vᵀ diag(q) V. */
  noise: Float64Array;
}

/** The weights of the NODES-th difference, which is the error of extrapolating one stride. */
const DIFFERENCE = [1];
for (let n = 0; n < NODES; n++) DIFFERENCE.push((-DIFFERENCE[n] * (NODES - n)) / (n + 1));

function roughness(visits: Visit[], weights = DIFFERENCE): number {
  const relative = visits[0].scale.map((scale, i) => {
    let difference = 0;
    for (let n = 0; n < weights.length; n++) difference += weights[n] * visits[n].signal[i];
    return difference / scale;
  });
  return largest(relative);
}

/**
 * The expected MSD of one step size. The mean has a closed form. The covariance goes an iteration
 * at a time, then in strides that double whenever the gradient noise has become smooth enough, so
 * its cost grows about as the logarithm of the run's length.
 */
export class Trajectory {
  private readonly mean: Mean;
  private readonly strides: Strides;
  private covariance: Float64Array;
  private spare: Float64Array;
  private level = 0;
  private stride = 1;
  /** One stride apart, the newest first. */
  private recent: Visit[];
  private readonly passed: (Split & { iteration: number })[] = [];
  /** An earlier visit, against which the present one shows whether anything still moves. */
  private milestone: Visit;
  private constant: boolean;
  private stridesLeft: number;

  constructor(
    private readonly model: ModalModel,
    private readonly stepSize: number,
    private readonly effort: Effort,
    private readonly maybeYield: MaybeYield,
  ) {
    const { agents, pairs } = model.basis;
    this.mean = new Mean(model, stepSize);
    this.strides = new Strides(model, stepSize, this.mean);
    this.covariance = new Float64Array(4 * pairs);
    this.spare = this.covariance.slice();
    this.recent = [(this.milestone = this.visit(0, this.covariance))];
    this.passed.push({ iteration: 0, ...this.milestone.variance });
    this.constant = model.noiseSlope === 0 || stepSize === 0;
    this.stridesLeft = effort.work / (pairs * (2 * agents + 50) + 20_000);
  }

  /** Undefined where the MSD is no longer finite, or the work allowed has run out. */
  async at(iteration: number): Promise<Split | undefined> {
    while (!this.constant && this.recent[0].iteration < iteration) {
      if (--this.stridesLeft < 0 || !isFinite(total(this.recent[0].variance))) return undefined;
      this.advance();
      await this.maybeYield();
    }
    const bias = biasOf(this.model, this.mean.at(iteration));
    const variance = this.varianceAt(iteration);
    const lag = lagOf(this.model, this.stepSize, iteration);
    const split = {
      centroidError: bias.centroidError + lag + Math.max(0, variance.centroidError),
      disagreement: bias.disagreement + Math.max(0, variance.disagreement),
    };
    return isFinite(total(split)) ? split : undefined;
  }

  private visit(iteration: number, covariance: Float64Array): Visit {
    const { basis, noiseSlope, spread } = this.model;
    const { agents } = basis;
    const lag = lagOf(this.model, this.stepSize, iteration);
    const q = gradientNoise(this.model, this.mean.at(iteration), lag, covariance);
    const variance = splitOf(agents, (i) => covariance[diagonalPair(i)]);
    const signal = new Float64Array(agents + 2);
    signal.set(q);
    signal.set([variance.centroidError, variance.disagreement], agents);
    // Noise that fades to nothing ends as the rounding of the local models, or underflows.
    const floor = (1e-6 * noiseSlope * spread) / agents;
    const scale = new Float64Array(agents + 2)
      .fill(largest(q) + floor + 1e-280)
      .fill(total(variance) + this.stepSize * this.stepSize * floor + 1e-280, agents);
    // The oldest visit is past its use, so its buffer serves again.
    const buffer = this.recent?.[2 * NODES] ? this.recent.pop()!.noise : undefined;
    const noise = basis.toModes(buffer ?? new Float64Array(basis.pairs), q);
    return { iteration, variance, signal, scale, noise };
  }

  private advance(): void {
    const { tolerance } = this.effort;
    const noises = this.recent.map((it) => it.noise);
    this.strides.advance(this.spare, this.covariance, this.level, noises);
    const next = this.visit(this.recent[0].iteration + this.stride, this.spare);
    const recent = [next, ...this.recent];
    if (this.level > 0 && !(roughness(recent) <= tolerance)) {
      [this.level, this.stride, this.recent] = [0, 1, [this.recent[0]]];
      return;
    }
    [this.covariance, this.spare, this.recent] = [this.spare, this.covariance, recent];
    this.passed.push({ iteration: next.iteration, ...next.variance });

    if (recent.length > 2 * NODES) {
      const sparse = recent.filter((_, n) => n % 2 === 0);
      // Both spacings, since an alternating signal looks smooth at every other iteration.
      if (Math.max(roughness(recent), roughness(sparse)) <= tolerance / 10) {
        [this.level, this.stride, this.recent] = [this.level + 1, 2 * this.stride, sparse];
      }
    }
    if (next.iteration >= 1.5 * this.milestone.iteration + 31) {
      const still = (other: Visit) => roughness([next, other], [1, -1]) <= tolerance / 10;
      const hadTime = next.iteration * this.stepSize * this.model.curvature >= 1;
      this.constant = hadTime && still(this.milestone) && recent.every(still);
      this.milestone = next;
    }
  }

  /** Inside a stride, by the polynomial through the visits up to its end. */
  private varianceAt(iteration: number): Split {
    const { passed } = this;
    let [low, high] = [0, passed.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (passed[middle].iteration < iteration) low = middle + 1;
      else high = middle;
    }
    if (passed[high].iteration <= iteration) return passed[high];
    const nodes = passed.slice(high + 1 - NODES, high + 1);
    const sum = { centroidError: 0, disagreement: 0 };
    for (const node of nodes) {
      let weight = 1;
      for (const { iteration: other } of nodes) {
        if (other !== node.iteration) weight *= (iteration - other) / (node.iteration - other);
      }
      sum.centroidError += weight * node.centroidError;
      sum.disagreement += weight * node.disagreement;
    }
    return sum;
  }
}
