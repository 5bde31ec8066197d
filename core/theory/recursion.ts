/** What `predict` asks of the exact recursion, on a fixed graph and on a random network alike. */
import type { Split } from './mean.js';

export interface Effort {
  /** The relative error allowed where iterations are not taken one by one. */
  tolerance: number;
  /** Multiplications, after which the trajectory ends. */
  work: number;
}

export interface Recursion {
  /** σ_h². */
  curvature: number;
  /** `at` is undefined where the MSD is no longer finite, or the work allowed has run out. */
  trajectory(
    stepSize: number,
    effort: Effort,
  ): { at(iteration: number): Promise<Split | undefined> };
  /** In the mean square. */
  isStable(stepSize: number): Promise<boolean>;
  /** The limit of the expected MSD, or null if it has none. */
  steadyMsd(stepSize: number): Promise<number | null>;
}

/** A limit that could not be found in the work allowed. */
export class NoConvergence extends Error {}
