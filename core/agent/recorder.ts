import type { Catalogue } from '../catalogue.js';
import { extended } from '../extended.js';
import { columnsOf, COUNTER, COUNTERS, type Measurement } from '../measurement/measurement.js';
import type { AgentPoint, BuiltInMetric } from '../metrics/types.js';
import type { Received } from '../plugin.js';
import {
  absoluteSum,
  concatenated,
  copy,
  pooled,
  squaredDistance,
  stretchesOf,
} from '../vector.js';
import type { BatchSampler } from './batch-sampler.js';
import type { StateTree } from './state.js';
import type { View, ViewParts } from './view.js';

const BLOWN_UP = 1e100;

interface RecorderParts extends ViewParts {
  view: View;
  /** Each agent has one, unless a kernel draws the rows. */
  samplers: BatchSampler[];
  catalogue: Catalogue;
  optimum?: Float64Array;
}

/** The neighbours' messages of one exchange, as they came. */
export interface Heard extends Received {
  hears(j: number, trial: number): boolean;
  fields(j: number): Float64Array;
}

/** Measures a block's agents, outside their algorithm. */
export class Recorder {
  private readonly losses: Float64Array;
  private readonly excesses: Float64Array;
  private readonly metrics: BuiltInMetric[];
  private readonly plugged: BuiltInMetric[];
  /** By agent. */
  private readonly truths: (Float64Array | undefined)[];
  /** What the metrics see. It is moved from row to row. */
  private readonly point: { -readonly [Key in keyof AgentPoint]: AgentPoint[Key] };
  private readonly degree: number;
  private row = 0;
  /** The first of the block's agents to blow up. */
  private culprit = 0;

  constructor(private readonly parts: RecorderParts) {
    const { settings, members, view, catalogue, optimum } = parts;
    const { w, trials: rows, dimension, name } = view;
    const [{ neighbourhood, objective }] = members;
    this.degree = neighbourhood.neighbours.length;
    this.losses = new Float64Array(rows);
    this.excesses = new Float64Array(settings.regret ? this.degree * rows : 0);
    this.metrics = settings.metrics.map(catalogue.metric).filter((it) => it.measure ?? it.edges);
    this.plugged = this.metrics.filter(({ name }) => catalogue.isPlugged('metric', name));
    const given = settings.truth && Float64Array.from(settings.truth);
    this.truths = members.map(({ objective: own }) => {
      return given ?? (own?.data.truth && Float64Array.from(own.data.truth));
    });
    this.point = {
      name,
      iteration: 0,
      w: rows === 1 ? w : new Float64Array(dimension),
      optimum,
      truth: undefined,
      table: objective?.table,
      l1: objective?.penalty,
      totalLoss: 0,
      excess: (j) => this.excesses[j * rows + this.row],
    };
  }

  get state(): StateTree {
    return { counters: this.parts.counters, losses: this.losses, excesses: this.excesses };
  }

  /** Adds to the regret, and is called at the start of an iteration. */
  recordLoss(): void {
    const { played, trials } = this.parts.view;
    for (let trial = 0; trial < trials; trial++)
      this.losses[trial] += this.parts.samplers[0].loss(played, trial);
  }

  /** Adds to the discrepancy, and is called in the exchange whose first field is `played`. */
  recordExcess(heard: Heard): void {
    const { played, trials, dimension } = this.parts.view;
    this.parts.members[0].neighbourhood.neighbours.forEach(({ gamma }, j) => {
      for (let trial = 0, at = 0; trial < trials; trial++, at += dimension) {
        if (!heard.hears(j, trial)) continue;
        const apart = squaredDistance(played, at, heard.fields(j), at, dimension);
        this.excesses[j * trials + trial] += apart - gamma!;
      }
    });
  }

  checkDivergence(): void {
    const { counters, gradients, view, members } = this.parts;
    const { w } = view;
    if (counters[COUNTER.divergedAt] > 0) return;
    if ((gradients.absoluteSum?.() ?? absoluteSum(w)) <= BLOWN_UP) return;
    const first = w.findIndex((x) => !(Math.abs(x) <= BLOWN_UP));
    if (first < 0) return;
    counters[COUNTER.divergedAt] = view.iteration;
    this.culprit = Math.floor(first / (w.length / members.length));
  }

  /** Turns the point to one trial of one agent. */
  private turnTo(k: number, trial: number): void {
    const { point } = this;
    const { view, members, samplers, trials, optimum } = this.parts;
    const row = (this.row = k * trials.count + trial);
    const truth = this.truths[k];
    const drift = samplers[k]?.drift;
    if (point.w !== view.w) copy(point.w, 0, view.w, row * view.dimension, view.dimension);
    point.name = members[k].neighbourhood.name;
    point.totalLoss = this.losses[row];
    point.truth = drift && truth ? drift.moved(truth, 1, trial) : truth;
    if (drift && optimum) point.optimum = drift.moved(optimum, drift.law.follows, trial);
  }

  private take(metric: BuiltInMetric, j: number): number {
    const { point } = this;
    try {
      // A plugin's metric must not be able to change the run, as by sorting w.
      if (this.plugged.includes(metric))
        return metric.measure!(extended(point, { w: point.w.slice() }));
      return metric.edges ? metric.edges.measure(point, j) : metric.measure!(point);
    } catch (error) {
      throw new Error(`the metric ${metric.name}: ${this.parts.catalogue.explain(error)}`);
    }
  }

  private writeCounters(out: Float64Array, seconds: number): void {
    const { counters, samplers, view } = this.parts;
    out.set(counters);
    for (const { lags } of samplers) {
      out[COUNTER.lagSum] += lags[0];
      out[COUNTER.lagMax] = Math.max(out[COUNTER.lagMax], lags[1]);
      out[COUNTER.repeated] += lags[2];
    }
    out[COUNTER.seconds] = seconds;
    out[COUNTER.oscillating] = view.oscillation?.count() ?? 0;
    out[COUNTER.x] = view.w[0];
    out[COUNTER.y] = view.dimension > 1 ? view.w[1] : 0;
  }

  /** Where w° moves, they are as far from the first one as the agents are from the moved one. */
  private iterates(): Float64Array {
    const { view, samplers } = this.parts;
    if (!samplers[0]?.drift) {
      const iterates = pooled(view.w.length);
      iterates.set(view.w);
      return iterates;
    }
    const own = stretchesOf(view.w, view.w.length / samplers.length);
    return concatenated(samplers.map(({ drift }, k) => drift!.relative(own[k])));
  }

  /** The measurement shares no memory with the agents. */
  measure(seconds: number, withIterates: boolean): Measurement {
    const { metrics, degree, culprit } = this;
    const { view, logs, samplers, members, trials } = this.parts;
    const rows = view.trials;
    const columns = metrics.reduce((sum, it) => sum + columnsOf(it, degree), 0);
    const values = pooled(COUNTERS + rows * (columns + logs.curves.size));
    this.writeCounters(values, seconds);
    this.point.iteration = view.iteration;
    for (const { drift } of samplers) drift?.moveTo(view.iteration);
    for (let k = 0; k < members.length; k++) {
      for (let trial = 0; trial < trials.count; trial++) {
        this.turnTo(k, trial);
        let at = COUNTERS + this.row;
        for (const metric of metrics) {
          const count = columnsOf(metric, degree);
          for (let j = 0; j < count; j++, at += rows) values[at] = this.take(metric, j);
        }
      }
    }
    let at = COUNTERS + rows * columns;
    for (const logged of logs.curves.values()) {
      values.set(logged, at);
      at += rows;
    }
    const iterates = withIterates ? this.iterates() : undefined;
    return { values, logged: [...logs.curves.keys()], iterates, culprit };
  }
}
