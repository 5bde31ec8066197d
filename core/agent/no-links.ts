import type { MissingReadGuard } from '../delivery/missing-read-guard.js';
import { NOT_COMBINABLE } from '../delivery/layout.js';
import type { Fields, Received } from '../plugin.js';

/** What an exchange gives in an iteration with no links: `mix` and `push` return their argument. */
export class NoLinks implements Received {
  /** Copies, since the algorithm may change its vectors before it mixes them. */
  private readonly fields: Float64Array[][] = [];
  private shared: boolean[] = [];

  constructor(private readonly guard: MissingReadGuard) {}

  open(fields: Fields): this {
    this.shared = fields.map((field) => field instanceof Float64Array);
    fields.forEach((field, f) => {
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
      throw new Error(NOT_COMBINABLE);
    out.set(this.fields[field][0]);
  }

  push(out: Float64Array, field = 0): void {
    this.mix(out, field);
  }

  has(_j: number, trial?: number): boolean {
    this.guard.asked(trial);
    return false;
  }

  weight(j: number, trial?: number): number {
    return Number(this.has(j, trial));
  }

  from(j: number, field = 0): Float64Array {
    this.guard.missed(j);
    return this.fields[field][this.shared[field] ? 0 : j];
  }

  age(): number {
    return 0;
  }
}
