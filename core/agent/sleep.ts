import { copy } from '../vector.js';
import type { Links } from './links.js';

/** An algorithm works on all trials at once, so what it does to one that sleeps is undone. */
export class Sleep {
  private readonly before: Float64Array[] = [];

  constructor(
    private readonly links: Links,
    private readonly trials: number,
  ) {}

  /** At the start of an iteration. */
  remember(vectors: Float64Array[]): void {
    vectors.forEach((vector, i) => {
      if (vector.length % this.trials !== 0)
        throw new Error('an agent can sleep only if its state is made by agent.vector()');
      (this.before[i] ??= new Float64Array(vector.length)).set(vector);
    });
  }

  /** At its end. */
  restore(vectors: Float64Array[]): void {
    const { links, trials, before } = this;
    for (let trial = 0; trial < trials; trial++) {
      for (let i = 0; links.sleeps(trial) && i < vectors.length; i++) {
        const width = vectors[i].length / trials;
        copy(vectors[i], trial * width, before[i], trial * width, width);
      }
    }
  }
}
