/** What an option can need of the run that it is in. `check.ts` knows what each one means. */
export type Need =
  | 'mixing'
  | 'links'
  | 'every message'
  | 'every iteration'
  | 'lock-step'
  | 'one undirected graph'
  | 'absence'
  | 'one exchange'
  | 'smooth'
  | 'table'
  | 'rows at hand'
  | 'not online';

/** Stands in for the cost's own gradient. */
export interface Estimator {
  /** What a checkpoint must keep. */
  readonly state: Float64Array[];
  /** Every trial's, at its point in `w`. */
  gradient(out: Float64Array, w: Float64Array): void;
}

/** Whether a trial sleeps in this iteration, and so must change nothing. */
export type Sleeps = (trial: number) => boolean;
