import type { MaybeYield } from '../maybe-yield.js';
import { Random } from '../random.js';

/** L = Σ_edges weight (e_low − e_high)(e_low − e_high)ᵀ. For mixing weights it is I − A. */
export interface Laplacian {
  size: number;
  low: Int32Array;
  high: Int32Array;
  weight: Float64Array;
}

export interface Extremes {
  least: number;
  most: number;
  /** False if the iteration stopped at its limit, with both values still moving outward. */
  settled: boolean;
}

/** Relative to the largest eigenvalue. */
const TOLERANCE = 1e-13;
/** Agents and edges visited between turns of the event loop. */
const SLICE = 200_000;

/** The smallest eigenvalue of sign × T, T tridiagonal, by bisection on its being definite. */
function smallest(diagonal: number[], beside: number[], sign: number, bound: number): number {
  const allAbove = (shift: number) => {
    let pivot = 1;
    for (let i = 0; i < diagonal.length && pivot > 0; i++) {
      pivot = sign * diagonal[i] - shift - (beside[i] * beside[i]) / pivot;
    }
    return pivot > 0;
  };
  let [low, high] = [-bound, bound];
  for (let i = 0; i < 60; i++) {
    const middle = (low + high) / 2;
    if (allAbove(middle)) low = middle;
    else high = middle;
  }
  return high;
}

/** Removes the constant part, which rounding keeps bringing back, and scales to length 1. */
function normalize(vector: Float64Array): number {
  const size = vector.length;
  let sum = 0;
  for (let k = 0; k < size; k++) sum += vector[k];
  const mean = sum / size;
  let squares = 0;
  for (let k = 0; k < size; k++) squares += (vector[k] - mean) * (vector[k] - mean);
  const length = Math.sqrt(squares);
  const scale = 1 / length;
  for (let k = 0; k < size; k++) vector[k] = (vector[k] - mean) * scale;
  return length;
}

/** `next` comes in as the vector before `current` and leaves as the one after. Returns α. */
function advance(laplacian: Laplacian, current: Float64Array, next: Float64Array, beta: number) {
  const { size, low, high, weight } = laplacian;
  for (let k = 0; k < size; k++) next[k] *= -beta;
  for (let i = 0; i < weight.length; i++) {
    const flow = weight[i] * (current[low[i]] - current[high[i]]);
    next[low[i]] += flow;
    next[high[i]] -= flow;
  }
  let alpha = 0;
  for (let k = 0; k < size; k++) alpha += next[k] * current[k];
  for (let k = 0; k < size; k++) next[k] -= alpha * current[k];
  return alpha;
}

/**
 * Lanczos with two vectors and no reorthogonalization: lost orthogonality only repeats eigenvalues
 * already found, which leaves the extremes right. A step costs agents + edges; a ring takes about
 * K / 2 steps, and a random graph a few hundred.
 */
export async function lanczos(laplacian: Laplacian, maybeYield: MaybeYield): Promise<Extremes> {
  const { size, weight } = laplacian;
  const random = new Random([0, 'topology', 'lanczos']);
  let current = new Float64Array(size).map(() => random.normal());
  let next = new Float64Array(size);
  normalize(current);
  const diagonal: number[] = [];
  const beside = [0];
  const yieldEvery = Math.ceil(SLICE / (size + weight.length));
  let last = { least: Infinity, most: -Infinity };
  let bound = 0;
  for (let step = 1, checkAt = 16; ; step++) {
    const alpha = advance(laplacian, current, next, beside[step - 1]);
    const beta = normalize(next);
    bound = Math.max(bound, Math.abs(alpha) + beside[step - 1] + beta);
    diagonal.push(alpha);
    beside.push(beta);
    [current, next] = [next, current];
    const exhausted = !(beta > TOLERANCE * bound);
    if (exhausted || step === checkAt) {
      const least = smallest(diagonal, beside, 1, bound);
      const most = -smallest(diagonal, beside, -1, bound);
      const moved = Math.max(last.least - least, most - last.most);
      const settled = exhausted || moved <= TOLERANCE * bound;
      if (settled || step > 5 * size + 1000) return { least, most, settled };
      last = { least, most };
      checkAt += 16 + Math.floor(step / 10);
    }
    if (step % yieldEvery === 0) await maybeYield();
  }
}
