import type { ModalModel } from './model.js';
import { diagonalPair } from './pair-basis.js';

/** The two parts of an MSD. */
export interface Split {
  centroidError: number;
  disagreement: number;
}

export const total = (split: Split) => split.centroidError + split.disagreement;

/** (1/K) × the trace of a matrix in modes, split into mode 0 and the rest. */
export function splitOf(agents: number, diagonal: (mode: number) => number): Split {
  let rest = 0;
  for (let i = 1; i < agents; i++) rest += diagonal(i);
  return { centroidError: diagonal(0) / agents, disagreement: rest / agents };
}

/** The inner product of modes i and j ≤ i of a sum of drives. Mode i has the drives i and K + i. */
function product(
  { gram, basis }: ModalModel,
  multiples: Float64Array,
  i: number,
  j: number,
): number {
  let sum = 0;
  for (let p = i; p < multiples.length; p += basis.agents) {
    for (let q = j; q < multiples.length; q += basis.agents) {
      const pair = diagonalPair(Math.max(p, q)) - Math.abs(p - q);
      sum += multiples[p] * multiples[q] * gram[pair];
    }
  }
  return sum;
}

/** The error of the mean iterate, given as a multiple of each drive. */
export const biasOf = (model: ModalModel, mean: Float64Array) =>
  splitOf(model.basis.agents, (i) => Math.max(0, product(model, mean, i, i)));

/** What drift adds to every agent's error. It moves all alike, so only the centroid's mode follows it. */
export function lagOf(
  { drift, curvature }: ModalModel,
  stepSize: number,
  iteration: number,
): number {
  if (drift === 0 || iteration === 0) return 0;
  const pull = stepSize * curvature;
  // 1 − (1 − pull)², without the rounding of a small step.
  const fading = pull * (2 - pull);
  return drift * (fading === 0 ? iteration : -Math.expm1(iteration * Math.log1p(-fading)) / fading);
}

/** Each agent's gradient noise q_k, from the modes' means and the covariance of w by pair. */
export function gradientNoise(
  model: ModalModel,
  mean: Float64Array,
  lag: number,
  covariance?: Float64Array,
) {
  const { basis, noiseFloors, noiseSlope } = model;
  // Against the local models, which are what drives every mode but the first.
  const error = mean.map((it, i) => (i > 0 && i < basis.agents ? it - 1 : it));
  const moment = covariance ? covariance.slice(0, basis.pairs) : new Float64Array(basis.pairs);
  for (let i = 0, pair = 0; i < basis.agents; i++) {
    for (let j = 0; j <= i; j++, pair++) moment[pair] += product(model, error, i, j);
  }
  return basis.toAgents(moment).map((it, k) => noiseFloors[k] + noiseSlope * (it + lag));
}

/** A mode's (w, y) ← [ww wy; yw yy] (w, y) + (w1, y1). */
export interface Transition {
  ww: number;
  wy: number;
  yw: number;
  yy: number;
  w1: number;
  y1: number;
}

const twice = ({ ww, wy, yw, yy, w1, y1 }: Transition): Transition => ({
  ww: ww * ww + wy * yw,
  wy: ww * wy + wy * yy,
  yw: yw * ww + yy * yw,
  yy: yw * wy + yy * yy,
  w1: ww * w1 + wy * y1 + w1,
  y1: yw * w1 + yy * y1 + y1,
});

/** The mean iterate at any iteration, by repeated squaring. */
export class Mean {
  private readonly powers: Transition[][];
  private readonly drives: number;

  constructor({ modes, curvature, drives }: ModalModel, stepSize: number) {
    this.drives = drives;
    const pull = stepSize * curvature;
    const once = modes.map(({ combine, dual, penalty }, i) => {
      const kept = 1 - penalty - pull;
      const drive = i === 0 ? 0 : pull;
      const [w1, y1] = [combine * drive, dual * drive];
      return { ww: combine * kept, wy: -combine, yw: dual * kept, yy: 1 - dual, w1, y1 };
    });
    this.powers = [once];
  }

  /** Each mode's transition over 2^level iterations. */
  over(level: number): Transition[] {
    while (this.powers.length <= level) this.powers.push(this.powers.at(-1)!.map(twice));
    return this.powers[level];
  }

  at(iteration: number): Float64Array {
    const agents = this.powers[0].length;
    const w = new Float64Array(this.drives).fill(1, agents);
    const y = new Float64Array(this.drives);
    w[0] = 1;
    for (let level = 0, left = iteration; left > 0; level++, left = Math.floor(left / 2)) {
      if (left % 2 === 0) continue;
      const transitions = this.over(level);
      for (let i = 0; i < w.length; i++) {
        const f = transitions[i % agents];
        // A start's share is not driven: it only fades.
        const driven = i < agents ? 1 : 0;
        const next = f.ww * w[i] + f.wy * y[i] + driven * f.w1;
        y[i] = f.yw * w[i] + f.yy * y[i] + driven * f.y1;
        w[i] = next;
      }
    }
    return w;
  }
}
