/** A term of the cost that is not smooth. */
export interface Penalty {
  value(w: Float64Array): number;
  /** The proximal step of every point in `v`, in place. */
  prox(v: Float64Array, stepSize: number): void;
  /** Only `L1` has it. */
  zeros?(w: Float64Array): number;
}

/** λ ‖w‖₁, over all coordinates but the biases. */
export class L1 implements Penalty {
  /** λ for each coordinate, or 0. */
  readonly weights: Float64Array;

  constructor(lambda: number, dimension: number, biases: number[]) {
    this.weights = new Float64Array(dimension).fill(lambda);
    for (const i of biases) this.weights[i] = 0;
  }

  /** Of the point that starts at `at`. */
  value(w: Float64Array, at = 0): number {
    return this.weights.reduce((sum, weight, i) => sum + weight * Math.abs(w[at + i]), 0);
  }

  prox(v: Float64Array, stepSize: number): void {
    const { weights } = this;
    for (let at = 0; at < v.length; at += weights.length)
      for (let i = 0; i < weights.length; i++)
        v[at + i] = softThreshold(v[at + i], stepSize * weights[i]);
  }

  /** Among the coordinates that it covers. An agent's z can settle right on the threshold, so rounding counts as 0. */
  zeros(w: Float64Array): number {
    const { weights } = this;
    const rounding =
      1e-10 * w.reduce((most, x, i) => (weights[i] > 0 ? Math.max(most, Math.abs(x)) : most), 0);
    let count = 0;
    for (let i = 0; i < weights.length; i++)
      count += Number(weights[i] > 0 && Math.abs(w[i]) <= rounding);
    return count;
  }
}

/** NaN stays NaN, so that a run which blows up is not taken for a sparse one. */
export const softThreshold = (x: number, by: number) =>
  Math.abs(x) <= by ? 0 : x - Math.sign(x) * by;
