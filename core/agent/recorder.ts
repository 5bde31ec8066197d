import type { Catalogue } from '../catalogue.js';
import { columnsOf, COUNTER, COUNTERS, type Measurement } from '../measurement/measurement.js';
import type { AgentPoint, BuiltInMetric } from '../metrics/types.js';
import { absoluteSum, copy, squaredDistance } from '../vector.js';
import type { Feedback } from './feedback.js';
import type { Inbox } from './inbox.js';
import { largestAge } from '../run-options.js';
import type { Logs } from './logs.js';
import type { Neighbourhood, RunSettings } from './settings.js';
import type { View } from './view.js';

export const BLOWN_UP = 1e100;

type References = Pick<AgentPoint, 'optimum' | 'truth' | 'table' | 'l1'>;

/** Measures one agent, outside its algorithm. */
export class Recorder {
  readonly counters = new Float64Array(COUNTERS);
  private readonly losses: Float64Array;
  private readonly excesses: Float64Array;
  private readonly bound: number;
  private readonly metrics: BuiltInMetric[];
  private readonly plugged: BuiltInMetric[];
  /** The size of a measurement with no logged curve. */
  private readonly length: number;
  private readonly measured: Measurement;
  /** What the metrics see. It is moved from trial to trial. */
  private readonly point: { -readonly [Key in keyof AgentPoint]: AgentPoint[Key] };
  private readonly iterates: Float64Array[];
  private trial = 0;

  constructor(
    settings: RunSettings,
    private readonly neighbourhood: Neighbourhood,
    private readonly view: View,
    private readonly feedback: Feedback,
    private readonly logs: Logs,
    private readonly catalogue: Catalogue,
    private readonly references: References,
  ) {
    const { optimum, truth, table, l1 } = references;
    const { w, trials, dimension, name } = view;
    const degree = neighbourhood.neighbours.length;
    this.losses = new Float64Array(trials);
    this.excesses = new Float64Array(settings.regret ? degree * trials : 0);
    this.bound = largestAge(settings.algorithm);
    this.metrics = settings.metrics.map(catalogue.metric).filter((it) => it.measure ?? it.edges);
    this.plugged = this.metrics.filter(({ name }) => catalogue.isPlugged('metric', name));
    this.length = this.metrics.reduce((sum, it) => sum + trials * columnsOf(it, degree), COUNTERS);
    this.measured = { values: new Float64Array(this.length), logged: [], iterates: undefined };
    this.iterates = Array.from({ length: trials }, (_, trial) =>
      trials === 1 ? w : w.subarray(trial * dimension, (trial + 1) * dimension),
    );
    const excess = (j: number) => this.excesses[j * trials + this.trial];
    this.point = { name, iteration: 0, w, optimum, truth, table, l1, totalLoss: 0, excess };
  }

  get state(): Float64Array[] {
    return [this.counters, this.losses, this.excesses];
  }

  recordLoss(): void {
    const { played, trials } = this.view;
    for (let trial = 0; trial < trials; trial++)
      this.losses[trial] += this.feedback.loss(played, trial);
  }

  /** `played` is given in the exchange that carries it. */
  receive(inbox: Inbox, played?: Float64Array): void {
    const { counters, bound } = this;
    if (bound === 0 && !played) return;
    const { trials, dimension } = this.view;
    const { neighbours } = this.neighbourhood;
    for (let j = 0; j < neighbours.length; j++) {
      for (let trial = 0, at = 0; trial < trials; trial++, at += dimension) {
        if (!inbox.hears(j, trial)) continue;
        const age = inbox.age(j, trial);
        counters[COUNTER.ageSum] += age;
        counters[COUNTER.ageCount]++;
        if (age > counters[COUNTER.ageMax]) counters[COUNTER.ageMax] = age;
        if (age === bound && bound > 0) counters[COUNTER.atBound]++;
        if (!played) continue;
        const apart = squaredDistance(played, at, inbox.fields(j), at, dimension);
        this.excesses[j * trials + trial] += apart - neighbours[j].gamma!;
      }
    }
  }

  checkDivergence(w: Float64Array, iteration: number): void {
    if (this.counters[COUNTER.divergedAt] > 0 || absoluteSum(w) <= BLOWN_UP) return;
    if (!w.every((x) => Math.abs(x) <= BLOWN_UP)) this.counters[COUNTER.divergedAt] = iteration;
  }

  /** Writes a metric's columns at `at`, and gives where they end. */
  private take(metric: BuiltInMetric, out: Float64Array, at: number): number {
    const { point, iterates, losses } = this;
    const { drift } = this.feedback;
    const { optimum, truth } = this.references;
    const columns = columnsOf(metric, this.neighbourhood.neighbours.length);
    // A plugin's metric must not be able to change the run, as by sorting w.
    const guarded = this.plugged.includes(metric);
    try {
      for (let j = 0; j < columns; j++) {
        for (let trial = 0; trial < iterates.length; trial++) {
          this.trial = trial;
          point.w = guarded ? iterates[trial].slice() : iterates[trial];
          point.totalLoss = losses[trial];
          if (drift) {
            point.optimum = optimum && drift.moved(optimum, drift.law.follows, trial);
            point.truth = truth && drift.moved(truth, 1, trial);
          }
          out[at++] = metric.edges ? metric.edges.measure(point, j) : metric.measure!(point);
        }
      }
    } catch (error) {
      throw new Error(`the metric ${metric.name}: ${this.catalogue.explain(error)}`);
    }
    return at;
  }

  /** The next call overwrites it, and its `iterates` are the agent's own. */
  measure(seconds: number, withIterates: boolean): Measurement {
    const { measured, view } = this;
    const { w, trials, dimension } = view;
    const { curves } = this.logs;
    if (measured.logged.length < curves.size) {
      measured.logged = [...curves.keys()];
      measured.values = new Float64Array(this.length + trials * curves.size);
    }
    const { drift } = this.feedback;
    drift?.moveTo(view.iteration);
    const out = measured.values;
    this.counters[COUNTER.rowsRead] += this.feedback.rowsRead;
    this.feedback.rowsRead = 0;
    copy(out, 0, this.counters, 0, COUNTERS);
    copy(out, COUNTER.lagSum, this.feedback.lags, 0, 3);
    out[COUNTER.seconds] = seconds;
    out[COUNTER.oscillating] = view.oscillation?.count() ?? 0;
    out[COUNTER.x] = w[0];
    out[COUNTER.y] = dimension > 1 ? w[1] : 0;
    this.point.iteration = view.iteration;
    let at = COUNTERS;
    for (const metric of this.metrics) at = this.take(metric, out, at);
    for (const name of measured.logged) {
      out.set(curves.get(name)!, at);
      at += trials;
    }
    measured.iterates = withIterates ? (drift?.relative(w) ?? w) : undefined;
    return measured;
  }
}
