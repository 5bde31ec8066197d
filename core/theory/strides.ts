import type { Mean, Transition } from './mean.js';
import type { ModalModel } from './model.js';

/** Past values of the gradient noise that a stride extrapolates from. */
export const NODES = 8;

/** Lagrange's polynomials on the nodes 0, −1, …, each from the constant term up. */
const lagrange = Array.from({ length: NODES }, (_, node) => {
  let polynomial = [1];
  for (let other = 0; other < NODES; other++) {
    if (other === node) continue;
    const p = polynomial;
    polynomial = [...p, 0].map((it, r) => (it * other + (p[r - 1] ?? 0)) / (other - node));
  }
  return polynomial;
});

/** out = F X Fᵀ. A covariance is four blocks by pair of modes: ww, wy, yw and yy. */
function propagate(out: Float64Array, x: Float64Array, transitions: Transition[]) {
  const wy = x.length / 4;
  const [yw, yy] = [2 * wy, 3 * wy];
  for (let i = 0, p = 0; i < transitions.length; i++) {
    const f = transitions[i];
    for (let j = 0; j <= i; j++, p++) {
      const g = transitions[j];
      const a = f.ww * x[p] + f.wy * x[yw + p];
      const b = f.ww * x[wy + p] + f.wy * x[yy + p];
      const c = f.yw * x[p] + f.yy * x[yw + p];
      const d = f.yw * x[wy + p] + f.yy * x[yy + p];
      out[p] = a * g.ww + b * g.wy;
      out[wy + p] = a * g.yw + b * g.yy;
      out[yw + p] = c * g.ww + d * g.wy;
      out[yy + p] = c * g.yw + d * g.yy;
    }
  }
  return out;
}

function accumulate(out: Float64Array, weight: number, part: Float64Array): void {
  for (let i = 0; i < out.length; i++) out[i] += weight * part[i];
}

/** Takes the covariance over 2^level iterations at once, exactly for polynomial gradient noise. */
export class Strides {
  /** For the last level built: the covariance left by noise (s / stride)^r at iteration s. */
  private byPower: Float64Array[];
  /** For each level: the covariance left by unit noise at each node. */
  private readonly byNode: Float64Array[][];

  constructor(
    { modes, basis: { pairs } }: ModalModel,
    stepSize: number,
    private readonly mean: Mean,
  ) {
    const once = new Float64Array(4 * pairs);
    let pair = 0;
    modes.forEach((f, i) => {
      for (const g of modes.slice(0, i + 1)) {
        [f.combine * g.combine, f.combine * g.dual, f.dual * g.combine, f.dual * g.dual].forEach(
          (it, block) => (once[block * pairs + pair] = stepSize * stepSize * it),
        );
        pair++;
      }
    });
    this.byPower = lagrange.map((_, r) => (r === 0 ? once : new Float64Array(once.length)));
    this.byNode = [[once]];
  }

  /** `noises` is Vᵀ diag(q) V now and at earlier strides, the newest first. */
  advance(out: Float64Array, covariance: Float64Array, level: number, noises: Float64Array[]) {
    while (this.byNode.length <= level) this.double();
    propagate(out, covariance, this.mean.over(level));
    this.byNode[level].forEach((response, node) => {
      const noise = noises[node];
      for (let at = 0; at < out.length;) {
        for (let p = 0; p < noise.length; p++, at++) out[at] += response[at] * noise[p];
      }
    });
  }

  private double(): void {
    const half = this.byPower;
    const transitions = this.mean.over(this.byNode.length - 1);
    const blank = () => new Float64Array(half[0].length);
    // With u running over a half, the noise is (u / 2)^r in the first and ((1 + u) / 2)^r after.
    this.byPower = half.map((response, r) => {
      const sum = propagate(blank(), response, transitions);
      for (let m = 0, choose = 1; m <= r; choose *= (r - m) / (m + 1), m++) {
        accumulate(sum, Math.round(choose), half[m]);
      }
      for (let i = 0; i < sum.length; i++) sum[i] /= 1 << r;
      return sum;
    });
    const forNode = (polynomial: number[]) => {
      const sum = blank();
      polynomial.forEach((coefficient, r) => accumulate(sum, coefficient, this.byPower[r]));
      return sum;
    };
    this.byNode.push(lagrange.map(forNode));
  }
}
