import type { Message, Received } from '../plugin.js';
import type { Need } from './types.js';

export const needs: Need[] = ['links'];

/** Links serve every n-th iteration, and count only those: these are their rounds. */
export const roundOf = (iteration: number, localSteps: number) =>
  Math.floor(iteration / localSteps);

export const hasLinks = (iteration: number, localSteps: number) =>
  (iteration + 1) % localSteps === 0;

/** What an exchange gives in an iteration with no links: `mix` and `push` return their argument. */
export class Alone implements Received {
  /** Copies, since the algorithm may change its vectors before it mixes them. */
  private readonly fields: Float64Array[][] = [];
  private shared: boolean[] = [];

  /** `missed` is told of each neighbour that is read, and `asked` of each call to `has`. */
  constructor(private readonly reads: { missed(j: number): void; asked(trial?: number): void }) {}

  open(message: Message): this {
    this.shared = message.map((field) => field instanceof Float64Array);
    message.forEach((field, f) => {
      const copies = (this.fields[f] ??= []);
      (field instanceof Float64Array ? [field] : field).forEach((vector, j) => {
        if (copies[j]?.length === vector.length) copies[j].set(vector);
        else copies[j] = vector.slice();
      });
    });
    return this;
  }

  mix(out: Float64Array, field = 0): void {
    if (!this.shared[field] || out.length !== this.fields[field][0].length)
      throw new Error(
        'mix and push need a field that all neighbours got, and a vector of its size',
      );
    out.set(this.fields[field][0]);
  }

  push(out: Float64Array, field = 0): void {
    this.mix(out, field);
  }

  has(_j: number, trial?: number): boolean {
    this.reads.asked(trial);
    return false;
  }

  weight(j: number, trial?: number): number {
    return Number(this.has(j, trial));
  }

  from(j: number, field = 0): Float64Array {
    this.reads.missed(j);
    return this.fields[field][this.shared[field] ? 0 : j];
  }

  age(): number {
    return 0;
  }
}
