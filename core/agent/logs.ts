import type { Catalogue } from '../catalogue.js';
import { LIMITS } from '../limits.js';
import { checkCurveName } from '../metrics/names.js';

/** What an algorithm has logged: the newest value of each curve in each trial, or NaN before the first. */
export class Logs {
  readonly curves = new Map<string, Float64Array>();

  constructor(
    private readonly trials: number,
    private readonly catalogue: Catalogue,
  ) {}

  curve(name: string): Float64Array {
    const { curves } = this;
    const known = curves.get(name);
    if (known) return known;
    checkCurveName(name);
    if (this.catalogue.metrics.has(name))
      throw new Error(`agent.log: there is already a curve called "${name}". Choose another name`);
    if (curves.size === LIMITS.logged)
      throw new Error(`agent.log: the limit is ${LIMITS.logged} curves`);
    return curves.set(name, new Float64Array(this.trials).fill(NaN)).get(name)!;
  }

  log(name: string, trial: number, value: number): void {
    if (typeof value !== 'number') throw new Error('write agent.log(name, trial, number)');
    // A logged NaN must spoil the mean, and not pass for an agent that has logged nothing.
    this.curve(name)[trial] = Number.isNaN(value) ? Infinity : value;
  }
}
