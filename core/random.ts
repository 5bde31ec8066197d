import alea from 'seedrandom/lib/alea.js';
import { exp, log } from './math.js';
import { stretchesOf } from './vector.js';

const TWO_TO_MINUS_32 = 2.3283064365386963e-10;

// Marsaglia and Tsang's ziggurat: 256 layers of equal area under exp(−x²/2).
const LAYERS = 256;
const TAIL = 3.654152885361009;
const AREA = 0.004928673233974655;
const density = (x: number) => exp(-0.5 * x * x);
export const edge = new Float64Array(LAYERS + 1);
edge[0] = AREA / density(TAIL);
edge[1] = TAIL;
for (let i = 1; i < LAYERS - 1; i++) {
  edge[i + 1] = Math.sqrt(-2 * log(AREA / edge[i] + density(edge[i])));
}
export const height = edge.map(density);

/**
 * One seedrandom `alea` stream for each key, stepped in a typed array so that it is saved with the
 * rest of an agent's state. A key names the seed, the purpose, and whatever else the draw may
 * depend on, such as the trial and the agent.
 */
export class Random {
  readonly state: Float64Array;
  private at = 0;

  constructor(...keys: (string | number)[][]) {
    this.state = new Float64Array(4 * keys.length);
    keys.forEach((key, i) => {
      const { s0, s1, s2, c } = alea(JSON.stringify(key), { state: true }).state();
      this.state.set([s0, s1, s2, c], 4 * i);
    });
  }

  /** Draws from the stream of the i-th key from now on. */
  use(i: number): this {
    this.at = 4 * i;
    return this;
  }

  /** Starts its stream anew from three of the `draws`, which is far cheaper than a key. */
  restart(
    draws: (a: number, b: number, c: number) => number,
    a: number,
    b: number,
    c: number,
  ): void {
    for (let i = 0; i < 3; i++) this.state[this.at + i] = draws(a, b, 3 * c + i);
    this.state[this.at + 3] = 1;
  }

  /** A generator for each stream in a state, which they keep up to date. */
  static over(states: Float64Array): Random[] {
    return stretchesOf(states, 4).map((state) => Object.assign(new Random(), { state }));
  }

  /** In [0, 1). */
  uniform(): number {
    const { state, at } = this;
    const t = 2091639 * state[at] + state[at + 3] * TWO_TO_MINUS_32;
    const carry = Math.floor(t);
    state[at] = state[at + 1];
    state[at + 1] = state[at + 2];
    state[at + 3] = carry;
    return (state[at + 2] = t - carry);
  }

  /** One of 0 … count − 1. */
  integer(count: number): number {
    return Math.floor(this.uniform() * count);
  }

  /** Standard normal. */
  normal(): number {
    for (;;) {
      const u = this.uniform() * LAYERS;
      const layer = u | 0;
      const x = (2 * (u - layer) - 1) * edge[layer];
      if (Math.abs(x) < edge[layer + 1]) return x;
      const settled = this.settle(layer, x);
      if (settled !== 0) return settled;
    }
  }

  /** Writes `count` draws of N(0, deviation²): the same as calling `normal`, but faster. */
  normals(out: Float64Array, outAt: number, count: number, deviation: number): void {
    const { state, at } = this;
    for (let i = outAt, end = outAt + count; i < end;) {
      let s0 = state[at];
      let s1 = state[at + 1];
      let s2 = state[at + 2];
      let carry = state[at + 3];
      let layer = 0;
      let x = 0;
      for (; i < end; i++) {
        const t = 2091639 * s0 + carry * TWO_TO_MINUS_32;
        carry = Math.floor(t);
        s0 = s1;
        s1 = s2;
        s2 = t - carry;
        const u = s2 * LAYERS;
        layer = u | 0;
        x = (2 * (u - layer) - 1) * edge[layer];
        if (!(Math.abs(x) < edge[layer + 1])) break;
        out[i] = deviation * x;
      }
      state[at] = s0;
      state[at + 1] = s1;
      state[at + 2] = s2;
      state[at + 3] = carry;
      if (i < end) {
        const settled = this.settle(layer, x);
        if (settled !== 0) out[i++] = deviation * settled;
      }
    }
  }

  /** The rare point outside its layer's rectangle: the draw, or 0 if it is rejected. */
  private settle(layer: number, x: number): number {
    if (layer > 0) {
      const y = height[layer] + this.uniform() * (height[layer + 1] - height[layer]);
      return y < density(x) ? x : 0;
    }
    for (;;) {
      const beyond = -log(1 - this.uniform()) / TAIL;
      if (-2 * log(1 - this.uniform()) > beyond * beyond) return Math.sign(x) * (TAIL + beyond);
    }
  }
}
