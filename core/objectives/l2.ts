import { dot } from '../vector.js';

/** ½ ρ ‖w‖², over all coordinates but those that it spares. */
export class L2 {
  /** The stretches of a point that it covers, each from its first place up to its end. */
  private readonly stretches: { first: number; end: number }[];

  /** `spared` are in rising order. */
  constructor(
    readonly rho: number,
    private readonly dimension: number,
    private readonly spared: number[],
  ) {
    this.stretches = [...spared, dimension]
      .map((end, i) => ({ first: i > 0 ? spared[i - 1] + 1 : 0, end }))
      .filter(({ first, end }) => first < end);
  }

  /** Of the point that starts at `at`. */
  value(w: Float64Array, at = 0): number {
    let squares = 0;
    for (const { first, end } of this.stretches)
      squares += dot(w, at + first, w, at + first, end - first);
    return 0.5 * this.rho * squares;
  }

  /** For every point in `w`. */
  addGradient(out: Float64Array, w: Float64Array): void {
    const { rho, dimension, stretches } = this;
    if (rho === 0) return;
    if (this.spared.length === 0) {
      for (let i = 0; i < out.length; i++) out[i] += rho * w[i];
      return;
    }
    for (let at = 0; at < out.length; at += dimension)
      for (const { first, end } of stretches)
        for (let i = at + first; i < at + end; i++) out[i] += rho * w[i];
  }

  addHessian(hessian: Float64Array): void {
    for (const { first, end } of this.stretches)
      for (let i = first; i < end; i++) hessian[i * (this.dimension + 1)] += this.rho;
  }
}
