import { hasIncarnations, type Neighbourhood, type RunSettings } from '../agent/settings.js';
import type { Catalogue } from '../catalogue.js';
import type { BuiltInMetric, NetworkPoint } from '../metrics/types.js';
import { copy, stretchesOf } from '../vector.js';
import { columnsOf, COUNTER, COUNTERS, SPENT } from './measurement.js';
import type { Contribution, Measurement } from './measurement.js';
import { emptySample, mergeCounters, noValues, type Sample } from './sample.js';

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

/**
 * Turns blocks that have each agent's trials in turn, from a place of their own on, into every agent's
 * `width` numbers in one trial, and then in the next.
 */
export function inTrialOrder(
  blocks: Float64Array[],
  { agents, trials, width }: { agents: number; trials: number; width: number },
  starts?: number[],
): Float64Array {
  const all = new Float64Array(agents * trials * width);
  const members = agents / blocks.length;
  blocks.forEach((block, b) => {
    let at = starts?.[b] ?? 0;
    for (let k = b * members; k < (b + 1) * members; k++)
      for (let trial = 0; trial < trials; trial++, at += width)
        copy(all, (trial * agents + k) * width, block, at, width);
  });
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

function spentBy(given: (Contribution | undefined)[]): Float64Array {
  const width = 1 + SPENT.length;
  const spent = new Float64Array(width * given.length);
  given.forEach((own, k) => {
    if (!own) return;
    const { made, values } = own.measurement;
    spent[k * width] = made!;
    for (let i = 1; i < width; i++) spent[k * width + i] = values[SPENT[i - 1]];
  });
  return spent;
}

export interface AggregatorOptions {
  settings: RunSettings;
  neighbourhoods: Neighbourhood[];
  catalogue: Catalogue;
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

  /** Whether agents can be far apart in their rounds at one time. */
  get hasLeads(): boolean {
    return this.options.settings.algorithm.maxStaleness > 0;
  }

  /** Under a budget, any sample may be the last. */
  isEvaluated(index: number): boolean {
    const { samples, evaluated, budgetMs } = this.options.settings;
    return budgetMs !== undefined || evaluated.includes(samples[index]);
  }

  /** Whether it can be agent k's. */
  fits(k: number, { values, logged, iterates }: Measurement, withIterates: boolean): boolean {
    const { trials, options } = this;
    return (
      values.length === this.ends[k] + trials * logged.length &&
      (!withIterates || iterates?.length === trials * options.settings.dimension)
    );
  }

  /** `given` is by agent, or has one block of all. Under a timeout it covers the agents that gave something. */
  sample(given: (Contribution | undefined)[]): Sample {
    const { trials } = this;
    const { settings, neighbourhoods } = this.options;
    const owners = [...given.keys()].filter((k) => given[k]);
    const present = owners.map((k) => given[k]!);
    const agents = (owners.length * neighbourhoods.length) / given.length;
    const sample = this.sampleOf(
      present.map(({ measurement }) => measurement),
      owners,
      agents,
    );
    if (present[0]?.iterates) {
      const sizes = { agents, trials, width: settings.dimension };
      sample.iterates = inTrialOrder(
        present.map(({ iterates }) => iterates!),
        sizes,
      );
    }
    if (!hasIncarnations(settings)) return sample;
    const spread = (some: Float64Array, rows: number, width: number) => {
      const out = new Float64Array(rows * given.length * width).fill(NaN);
      for (let row = 0, at = 0; row < rows; row++)
        for (const k of owners)
          copy(out, (row * given.length + k) * width, some, at++ * width, width);
      return out;
    };
    for (const [name, values] of sample.agents) sample.agents.set(name, spread(values, trials, 1));
    const lives = given.map((it) => it?.incarnation ?? -1);
    const spent = settings.times && spentBy(given);
    return { ...sample, positions: spread(sample.positions, 1, 2), lives, spent };
  }

  /** `owners` has the first agent of each measurement, and they have so many `agents` in all. */
  private sampleOf(measurements: Measurement[], owners: number[], agents: number): Sample {
    const { trials } = this;
    const sample = emptySample(trials, agents);
    if (agents === 0) return sample;
    const members = agents / owners.length;
    const sizes = { agents, trials, width: 1 };
    const blocks = measurements.map(({ values }) => values);
    // A block's columns are as many times longer as it has agents.
    const startsOf = (places: number[]) =>
      owners.map((k) => COUNTERS + members * (places[k] - COUNTERS));
    measurements.forEach(({ values, culprit = 0 }, b) => {
      mergeCounters(sample, values, owners[b] + culprit);
      for (const i of SPENT) sample.counters[i] += values[i];
      sample.positions[2 * b] = values[COUNTER.x];
      sample.positions[2 * b + 1] = values[COUNTER.y];
    });
    for (const { metric, starts } of this.measured) {
      if (metric.edges) {
        sample.values.set(metric.name, this.overEdges(metric, starts, measurements));
        continue;
      }
      const byAgent = inTrialOrder(blocks, sizes, startsOf(starts));
      sample.values.set(metric.name, combined(byAgent, agents, metric.combine));
      if (metric.field?.byAgent) sample.agents.set(metric.name, byAgent);
    }
    for (const name of new Set(measurements.flatMap(({ logged }) => logged))) {
      const rows = members * trials;
      const ends = startsOf(this.ends);
      const columns = measurements.map(({ values, logged }, b) =>
        logged.includes(name)
          ? values.subarray(ends[b] + rows * logged.indexOf(name))
          : noValues(rows),
      );
      sample.values.set(name, combined(inTrialOrder(columns, sizes), agents));
    }
    if (this.compared.length > 0) this.compare(measurements, sample, agents);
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

  /** Takes those of the metrics that compare the agents' iterates. */
  private compare(measurements: Measurement[], sample: Sample, agents: number): void {
    const { compared, trials } = this;
    const { settings, optimum } = this.options;
    const width = settings.dimension;
    const all = inTrialOrder(
      measurements.map(({ iterates }) => iterates!),
      { agents, trials, width },
    );
    const columns = compared.map(() => new Float64Array(trials));
    const centroid = new Float64Array(width);
    stretchesOf(all, agents * width).forEach((iterates, trial) => {
      const point = networkPoint(iterates, width, optimum, centroid);
      compared.forEach((metric, i) => (columns[i][trial] = metric.compare!(point)));
    });
    compared.forEach(({ name }, i) => sample.values.set(name, columns[i]));
  }
}
