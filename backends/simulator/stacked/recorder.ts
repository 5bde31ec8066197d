import { BLOWN_UP } from '../../../core/agent/recorder.js';
import type { Catalogue } from '../../../core/catalogue.js';
import { addCompared, addMeasured } from '../../../core/measurement/aggregator.js';
import { COUNTER, COUNTERS } from '../../../core/measurement/measurement.js';
import { emptySample, type Sample } from '../../../core/measurement/sample.js';
import type { AgentPoint, BuiltInMetric } from '../../../core/metrics/types.js';
import { wireBytes } from '../../../core/network/framing.js';
import type { Objective } from '../../../core/objectives/objective.js';
import { copy } from '../../../core/vector.js';
import type { Simulated } from '../simulation.js';

/** Makes of the stacked iterates the samples that all agents' measurements would add up to. */
export class StackedRecorder {
  private readonly counters = new Float64Array(COUNTERS);
  private culprit = 0;
  private readonly metrics: BuiltInMetric[];
  private readonly truth?: Float64Array;

  constructor(
    private readonly run: Simulated,
    private readonly objectives: Objective[],
    catalogue: Catalogue,
    private readonly w: Float64Array,
    private readonly trials: number,
  ) {
    const { metrics, truth } = run.settings;
    this.metrics = metrics.map(catalogue.metric);
    this.truth = truth && Float64Array.from(truth);
  }

  /** Counts a message on every wire, and gives one trial's bytes of it. */
  countTraffic(fields: Float64Array[], wires: number): number {
    const { counters, run, objectives, trials } = this;
    const payload =
      fields.reduce((sum, it) => sum + it.byteLength, 0) / (objectives.length * trials);
    counters[COUNTER.messages] += wires;
    counters[COUNTER.bytes] += wires * wireBytes(payload);
    counters[COUNTER.wireBytes] += wires * wireBytes(payload * run.settings.trials);
    return wireBytes(payload);
  }

  /** `size` is Σ |w_i|. */
  checkDivergence(iteration: number, size: number): void {
    const { w, counters, objectives } = this;
    if (counters[COUNTER.divergedAt] > 0 || size <= BLOWN_UP) return;
    let first = Infinity;
    for (let i = 0; i < w.length; i++) {
      if (Math.abs(w[i]) <= BLOWN_UP) continue;
      first = Math.min(first, Math.floor(i / objectives[0].dimension) % objectives.length);
    }
    if (first < Infinity) [counters[COUNTER.divergedAt], this.culprit] = [iteration, first];
  }

  sample(iteration: number, clocks: Float64Array): Sample {
    const { w, metrics, objectives } = this;
    const { settings, optimum } = this.run;
    const [agents, [{ dimension }]] = [objectives.length, objectives];
    const sample = { ...emptySample(this.trials, agents), culprit: this.culprit };
    sample.counters.set(this.counters);
    sample.counters[COUNTER.rowsRead] = iteration * agents * (Number(settings.batch) || 0);
    let latest = 0;
    for (let k = 0; k < agents; k++) {
      latest = Math.max(latest, clocks[k]);
      copy(sample.positions, 2 * k, w, k * dimension, Math.min(2, dimension));
    }
    sample.counters[COUNTER.seconds] = latest / 1000;
    const measured = metrics.filter((it) => it.measure);
    const values = this.measure(measured, iteration);
    measured.forEach((metric, i) => addMeasured(sample, metric, values[i]));
    const span = agents * dimension;
    const iteratesOf = (trial: number) => w.subarray(trial * span, (trial + 1) * span);
    addCompared(sample, metrics, iteratesOf, dimension, optimum);
    if (settings.evaluated.includes(iteration)) sample.iterates = w.slice();
    return sample;
  }

  private measure(metrics: BuiltInMetric[], iteration: number): Float64Array[] {
    const { w, truth, objectives } = this;
    const [{ dimension: n, l1 }] = objectives;
    const own = new Float64Array(n);
    const { optimum } = this.run;
    const unused = { name: '', totalLoss: 0, excess: () => 0 };
    const point: AgentPoint = { ...unused, iteration, w: own, optimum, truth, l1 };
    const values = metrics.map(() => new Float64Array(w.length / n));
    for (let row = 0; row * n < w.length; row++) {
      copy(own, 0, w, row * n, n);
      for (let i = 0; i < metrics.length; i++) values[i][row] = metrics[i].measure!(point);
    }
    return values;
  }
}
