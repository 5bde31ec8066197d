/** An iterate oscillates if it often hits the boundary, and strays this share of the radius. */
const HITS = 0.02;
const SPREAD = 0.25;

/**
 * Tells an iterate that swings along its domain's boundary from one that has settled there. Round t
 * weighs about t³ in the running means, so the way in from the start is forgotten.
 */
export class OscillationDetector {
  private readonly means: Float64Array;
  private readonly spreads: Float64Array;
  private readonly hits: Float64Array;
  private readonly hit: Uint8Array;

  constructor(
    private readonly radius: number,
    private readonly dimension: number,
    trials: number,
  ) {
    this.means = new Float64Array(trials * dimension);
    this.spreads = new Float64Array(trials);
    this.hits = new Float64Array(trials);
    this.hit = new Uint8Array(trials);
  }

  get state(): Float64Array[] {
    return [this.means, this.spreads, this.hits];
  }

  touch(trial: number): void {
    this.hit[trial] = 1;
  }

  observe(w: Float64Array, round: number): void {
    const { means, spreads, hits, hit, dimension } = this;
    const rate = 4 / (round + 4);
    for (let trial = 0, i = 0; trial < hits.length; trial++) {
      let squared = 0;
      for (const end = i + dimension; i < end; i++) {
        const off = w[i] - means[i];
        squared += off * off;
        means[i] += rate * off;
      }
      spreads[trial] = (1 - rate) * (spreads[trial] + rate * squared);
      hits[trial] += rate * (hit[trial] - hits[trial]);
      hit[trial] = 0;
    }
  }

  /** How many trials oscillate. */
  count(): number {
    const far = SPREAD * this.radius;
    return this.hits.filter((share, trial) => share > HITS && this.spreads[trial] > far * far)
      .length;
  }
}
