import type { Neighbourhood, RunSettings } from '../agent/settings.js';
import type { Catalogue } from '../catalogue.js';
import type { BuiltInMetric, NetworkPoint } from '../metrics/types.js';
import { copy } from '../vector.js';
import { columnsOf, COUNTER, COUNTERS, placesOf, type Measurement } from './measurement.js';
import { emptySample, mergeCounters, type Sample } from './sample.js';

/** Summed over agents, but the same in every range of trials. */
const TRAFFIC = placesOf('messages', 'bytes', 'wireBytes', 'rowsRead');

/** Over the agents that have a value, in agent order. */
function combined(byAgent: Float64Array, agents: number, how: BuiltInMetric['combine'] = 'mean') {
  const values = new Float64Array(byAgent.length / agents);
  const pick = how === 'min' ? Math.min : how === 'max' ? Math.max : undefined;
  for (let trial = 0, at = 0; trial < values.length; trial++) {
    let [total, count] = [0, 0];
    for (const end = at + agents; at < end; at++) {
      const value = byAgent[at];
      // A sum has no value if a term has none.
      if (Number.isNaN(value) && how !== 'sum') continue;
      total = !pick ? total + value : count > 0 ? pick(total, value) : value;
      count++;
    }
    values[trial] = count === 0 ? NaN : how === 'mean' ? total / count : total;
  }
  return values;
}

/** Writes every agent's iterate in one trial. */
function gather(out: Float64Array, at: number, byAgent: Float64Array[], trial: number, n: number) {
  for (let k = 0; k < byAgent.length; k++, at += n) copy(out, at, byAgent[k], trial * n, n);
}

/** A sample's `iterates`, from each agent's own. */
export function inTrialOrder(byAgent: Float64Array[], dimension: number): Float64Array {
  const all = new Float64Array(byAgent.length * byAgent[0].length);
  const span = byAgent.length * dimension;
  for (let trial = 0; trial * span < all.length; trial++)
    gather(all, trial * span, byAgent, trial, dimension);
  return all;
}

/** One trial of a sample's `iterates`. */
export function networkPoint(
  iterates: Float64Array,
  dimension: number,
  optimum?: Float64Array,
  centroid: Float64Array = new Float64Array(dimension),
): NetworkPoint {
  centroid.fill(0);
  for (let at = 0; at < iterates.length; at += dimension)
    for (let i = 0; i < dimension; i++) centroid[i] += iterates[at + i];
  const agents = iterates.length / dimension;
  for (let i = 0; i < dimension; i++) centroid[i] /= agents;
  return { iterates, centroid, optimum };
}

/** `byAgent` has every agent's measure in one trial, and then in the next. */
export function addMeasured(sample: Sample, metric: BuiltInMetric, byAgent: Float64Array): void {
  sample.values.set(metric.name, combined(byAgent, byAgent.length / sample.trials, metric.combine));
  if (metric.field?.byAgent) sample.agents.set(metric.name, byAgent);
}

/** Takes those of the metrics that compare the agents' iterates. */
export function addCompared(
  { trials, values }: Sample,
  metrics: BuiltInMetric[],
  iteratesOf: (trial: number) => Float64Array,
  dimension: number,
  optimum?: Float64Array,
): void {
  const compared = metrics.filter((it) => it.compare);
  const columns = compared.map(() => new Float64Array(trials));
  const centroid = new Float64Array(dimension);
  for (let trial = 0; compared.length > 0 && trial < trials; trial++) {
    const point = networkPoint(iteratesOf(trial), dimension, optimum, centroid);
    for (let i = 0; i < compared.length; i++) columns[i][trial] = compared[i].compare!(point);
  }
  compared.forEach(({ name }, i) => values.set(name, columns[i]));
}

export interface AggregatorOptions {
  settings: RunSettings;
  neighbourhoods: Neighbourhood[];
  catalogue: Catalogue;
  dimension: number;
  optimum?: Float64Array;
}

/** Makes samples of measurements. */
export class Aggregator {
  /** Each with where its columns start in every agent's measurement. */
  private readonly measured: { metric: BuiltInMetric; starts: number[] }[] = [];
  private readonly compared: BuiltInMetric[];
  /** By agent: where its logged curves start. */
  private readonly ends: number[];
  /** For each edge: its two ends, each followed by the other's place among its neighbours. */
  private readonly edges: [number, number, number, number][] = [];
  /** One trial's iterates, where they are compared. */
  private scratch?: Float64Array;

  constructor(
    private readonly options: AggregatorOptions,
    private readonly trials = options.settings.trials,
  ) {
    const { settings, neighbourhoods, catalogue } = options;
    const metrics = settings.metrics.map(catalogue.metric);
    this.compared = metrics.filter((it) => it.compare);
    this.ends = neighbourhoods.map(() => COUNTERS);
    for (const metric of metrics.filter((it) => it.measure ?? it.edges)) {
      this.measured.push({ metric, starts: [...this.ends] });
      for (const { index, neighbours } of neighbourhoods)
        this.ends[index] += trials * columnsOf(metric, neighbours.length);
    }
    for (const { index: k, neighbours } of metrics.some((it) => it.edges) ? neighbourhoods : []) {
      neighbours.forEach(({ index: l }, j) => {
        const place = () => neighbourhoods[l].neighbours.findIndex((it) => it.index === k);
        if (k < l) this.edges.push([k, j, l, place()]);
      });
    }
  }

  /** Whether it can be agent k's. */
  fits(k: number, { values, logged, iterates }: Measurement, withIterates: boolean): boolean {
    const { trials, options } = this;
    return (
      values.length === this.ends[k] + trials * logged.length &&
      (!withIterates || iterates?.length === trials * options.dimension)
    );
  }

  /** Of the agents that are present. One that is absent has no measurement. */
  sampleOfLives(all: (Measurement | undefined)[], lives: number[], evaluated: boolean): Sample {
    const { trials } = this;
    const agents = [...all.keys()].filter((k) => all[k]);
    const present = agents.map((k) => all[k]!);
    const sample = this.sample(present, agents);
    const spread = (some: Float64Array, rows: number, width: number) => {
      const out = new Float64Array(rows * all.length * width).fill(NaN);
      for (let row = 0, at = 0; row < rows; row++)
        for (const k of agents)
          copy(out, (row * all.length + k) * width, some, at++ * width, width);
      return out;
    };
    for (const [name, values] of sample.agents) sample.agents.set(name, spread(values, trials, 1));
    const iterates = present.map((it) => it.iterates!);
    if (evaluated && agents.length > 0)
      sample.iterates = inTrialOrder(iterates, this.options.dimension);
    return { ...sample, positions: spread(sample.positions, 1, 2), lives };
  }

  /** `agents` says whose they are, unless they are everyone's. */
  sample(measurements: Measurement[], agents?: number[]): Sample {
    const { trials } = this;
    const size = measurements.length;
    const sample = emptySample(trials, size);
    const logged = new Map<string, Float64Array>();
    measurements.forEach(({ values, logged: names }, k) => {
      const agent = agents?.[k] ?? k;
      mergeCounters(sample, values, agent);
      for (const i of TRAFFIC) sample.counters[i] += values[i];
      sample.positions[2 * k] = values[COUNTER.x];
      sample.positions[2 * k + 1] = values[COUNTER.y];
      for (let i = 0, at = this.ends[agent]; i < names.length; i++) {
        if (!logged.has(names[i])) logged.set(names[i], new Float64Array(trials * size).fill(NaN));
        const byAgent = logged.get(names[i])!;
        for (let trial = 0; trial < trials; trial++) byAgent[trial * size + k] = values[at++];
      }
    });
    for (const { metric, starts } of size > 0 ? this.measured : []) {
      if (metric.edges) {
        sample.values.set(metric.name, this.overEdges(metric, starts, measurements));
        continue;
      }
      const byAgent = new Float64Array(trials * size);
      for (let k = 0; k < size; k++) {
        const [{ values }, start] = [measurements[k], starts[agents?.[k] ?? k]];
        for (let trial = 0; trial < trials; trial++)
          byAgent[trial * size + k] = values[start + trial];
      }
      addMeasured(sample, metric, byAgent);
    }
    for (const [name, byAgent] of logged) sample.values.set(name, combined(byAgent, size));
    if (this.compared.length > 0 && size > 0) this.compare(measurements, sample);
    return sample;
  }

  private overEdges({ edges }: BuiltInMetric, starts: number[], measurements: Measurement[]) {
    const { trials } = this;
    return new Float64Array(trials).map((_, trial) => {
      const end = (k: number, j: number) => measurements[k].values[starts[k] + j * trials + trial];
      let sum = 0;
      for (const [k, j, l, i] of this.edges) sum += edges!.join(end(k, j), end(l, i));
      return sum;
    });
  }

  private compare(measurements: Measurement[], sample: Sample): void {
    const { dimension, optimum } = this.options;
    const length = measurements.length * dimension;
    if (this.scratch?.length !== length) this.scratch = new Float64Array(length);
    const { scratch } = this;
    const byAgent = measurements.map((it) => it.iterates!);
    const iteratesOf = (trial: number) => {
      gather(scratch, 0, byAgent, trial, dimension);
      return scratch;
    };
    addCompared(sample, this.compared, iteratesOf, dimension, optimum);
  }
}
