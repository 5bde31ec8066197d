import type { Feedback } from '../agent/feedback.js';
import type { Inbox } from '../agent/inbox.js';
import { largestAge } from '../agent/lateness.js';
import type { RunSettings, Seat } from '../agent/settings.js';
import { unstandardized } from '../data/table-model.js';
import type { TablePlan } from '../data/table-types.js';
import { absoluteSum, squaredDistance } from '../vector.js';
import { COUNTER, COUNTERS, measurementLayout } from './measurement.js';

const BLOWN_UP = 1e100;

/** The points that an agent's iterate is measured from. */
export interface Landmarks {
  optimum?: Float64Array;
  /** In the units of `table`, if there is one. */
  truth?: Float64Array;
  table?: TablePlan;
}

/** Watches one agent, outside its algorithm. */
export class Probe {
  readonly counters = new Float64Array(COUNTERS);
  private readonly losses: Float64Array;
  private readonly excesses: Float64Array;
  private readonly bound: number;
  private readonly layout: ReturnType<typeof measurementLayout>;
  private readonly measured: Float64Array;

  constructor(
    private readonly settings: RunSettings,
    private readonly seat: Seat,
    private readonly trials: number,
    private readonly dimension: number,
    private readonly landmarks: Landmarks,
  ) {
    this.losses = new Float64Array(trials);
    this.excesses = new Float64Array(settings.regret ? seat.neighbours.length * trials : 0);
    this.bound = largestAge(settings.algorithm);
    this.layout = measurementLayout(settings, trials, seat.neighbours.length, dimension);
    this.measured = new Float64Array(this.layout.length);
  }

  get state(): Float64Array[] {
    return [this.counters, this.losses, this.excesses];
  }

  suffer(feedback: Feedback, played: Float64Array): void {
    for (let trial = 0; trial < this.trials; trial++)
      this.losses[trial] += feedback.loss(played, trial);
  }

  /** `played` is given in the exchange that carries it. */
  receive(inbox: Inbox, played?: Float64Array): void {
    const { counters, trials, dimension, bound } = this;
    const { neighbours } = this.seat;
    for (let j = 0; (bound > 0 || played) && j < neighbours.length; j++) {
      for (let trial = 0, at = 0; trial < trials; trial++, at += dimension) {
        const age = inbox.age(j, trial);
        counters[COUNTER.ageSum] += age;
        counters[COUNTER.ageCount]++;
        if (age > counters[COUNTER.ageMax]) counters[COUNTER.ageMax] = age;
        if (age === bound && bound > 0) counters[COUNTER.atBound]++;
        if (!played) continue;
        const apart = squaredDistance(played, at, inbox.payload(j), at, dimension);
        this.excesses[j * trials + trial] += apart - neighbours[j].gamma!;
      }
    }
  }

  checkDivergence(w: Float64Array, iteration: number): void {
    if (this.counters[COUNTER.divergedAt] > 0 || absoluteSum(w) <= BLOWN_UP) return;
    if (!w.every((x) => Math.abs(x) <= BLOWN_UP)) this.counters[COUNTER.divergedAt] = iteration;
  }

  /** The next call overwrites it. */
  measure(w: Float64Array, seconds: number, lags: Float64Array, swinging: number): Float64Array {
    const { settings, trials, dimension, layout: at, measured: out } = this;
    const { optimum, truth, table } = this.landmarks;
    out.set(this.counters);
    out.set(lags, COUNTER.lagSum);
    out[COUNTER.seconds] = seconds;
    out[COUNTER.swinging] = swinging;
    out[COUNTER.x] = w[0];
    out[COUNTER.y] = dimension > 1 ? w[1] : 0;
    for (let trial = 0, i = 0; trial < trials; trial++, i += dimension) {
      if (optimum) out[at.errors + trial] = squaredDistance(w, i, optimum, 0, dimension);
      if (!truth) continue;
      const terms = table?.target ? unstandardized(table, w, i) : undefined;
      // Centred features imply an intercept even where none is learnt, and the truth then has none.
      const squared = terms
        ? squaredDistance(terms, 0, truth, 0, dimension) +
          (terms[dimension] ?? 0) * (terms[dimension] ?? 0)
        : squaredDistance(w, i, truth, 0, dimension);
      out[at.distances + trial] = Math.sqrt(squared);
    }
    if (settings.regret) {
      out.set(this.losses, at.losses);
      out.set(this.excesses, at.excesses);
    }
    if (settings.vectors) out.set(w, at.iterates);
    return out;
  }
}
