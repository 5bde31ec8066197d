import { Random } from './random.js';

const WORDS = 0x1_0000_0000;

/** MurmurHash3's finalizer. */
export function scrambled(x: number): number {
  x = Math.imul(x ^ (x >>> 16), 0x85ebca6b);
  x = Math.imul(x ^ (x >>> 13), 0xc2b2ae35);
  return x ^ (x >>> 16);
}

export type Draws = (iteration: number, trial: number, count?: number) => number;

/** Uniform draws in [0, 1) that follow from their arguments, so there is no state to save or to share. */
export function drawsOf(seed: number, ...key: (string | number)[]): Draws {
  const random = new Random([seed, ...key]);
  const [a, b] = [0, 1].map(() => random.integer(WORDS) | 0);
  return (iteration, trial, count = 0) =>
    (scrambled(scrambled((scrambled(a + iteration) ^ b) + trial) + count) >>> 0) / WORDS;
}
