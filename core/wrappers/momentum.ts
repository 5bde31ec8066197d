import type { Estimator, Need, Sleeps } from './types.js';

export const needs: Need[] = ['smooth'];

/** v ← βv + g, and v takes the place of g. */
export function withMomentum(
  inner: Estimator,
  beta: number,
  { trials, dimension }: { trials: number; dimension: number },
  sleeps: Sleeps,
): Estimator {
  const velocity = new Float64Array(trials * dimension);
  return {
    state: [...inner.state, velocity],
    gradient(out, w) {
      inner.gradient(out, w);
      for (let trial = 0, at = 0; trial < trials; trial++, at += dimension) {
        if (sleeps(trial)) continue;
        for (let i = at; i < at + dimension; i++)
          out[i] = velocity[i] = beta * velocity[i] + out[i];
      }
    },
  };
}
