import { copy } from '../vector.js';
import type { Trials } from './settings.js';

/** An algorithm works on all trials at once, so what it does to one that sleeps under `random-agents` is undone. */
export class Sleep {
  private readonly before: Float64Array[] = [];

  constructor(
    /** This is 1 for each trial of the run that is awake in this round. The agent's links keep it up to date. */
    private readonly awake: Uint8Array,
    private readonly trials: Trials,
  ) {}

  /** Whether one of the agent's own trials sleeps. */
  has(trial: number): boolean {
    return this.awake[this.trials.first + trial] === 0;
  }

  /** The share is of all the run's trials, so that it is the same on every thread. */
  get awakeShare(): number {
    let count = 0;
    for (const one of this.awake) count += one;
    return count / this.awake.length;
  }

  /** At the start of an iteration. */
  remember(vectors: Float64Array[]): void {
    vectors.forEach((vector, i) => {
      if (vector.length % this.trials.count !== 0)
        throw new Error('an agent can sleep only if its state is made by agent.vector()');
      (this.before[i] ??= new Float64Array(vector.length)).set(vector);
    });
  }

  /** At its end. */
  undo(vectors: Float64Array[]): void {
    const { count } = this.trials;
    for (let trial = 0; trial < count; trial++) {
      if (!this.has(trial)) continue;
      vectors.forEach((vector, i) => {
        const width = vector.length / count;
        copy(vector, trial * width, this.before[i], trial * width, width);
      });
    }
  }
}
