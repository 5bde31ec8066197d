import type { Aggregator } from '../../core/measurement/aggregator.js';
import type { Measurement } from '../../core/measurement/measurement.js';
import { bytesOf, meanOf, numbersOf } from '../../core/vector.js';
import type { wire } from '../../proto/codec.js';
import { measurementFromWire } from '../../proto/measurement.js';
import type { Run } from '../../runner/run.js';

/** Gathers one attempt's measurements, and makes a sample whenever every agent's has come. */
export class Collector {
  protected readonly aggregator: Aggregator;
  private readonly queues: Measurement[][];

  constructor(protected readonly run: Run) {
    this.aggregator = run.aggregator();
    this.queues = run.neighbourhoods.map(() => []);
  }

  /** The first sample that has not come from an agent. */
  awaited(k: number): number {
    return this.run.history.samples.length + this.queues[k].length;
  }

  protected read(k: number, sent: wire.IMeasurement, withIterates: boolean): Measurement {
    const measurement = measurementFromWire(sent);
    if (this.aggregator.fits(k, measurement, withIterates)) return measurement;
    throw new Error('a measurement has the wrong size');
  }

  /** Repeats are ignored; so is what lies past a gap, which the node is asked for again. */
  add(k: number, { firstSample, measurements, latest }: wire.Report): void {
    const { run, queues, aggregator } = this;
    const skipped = this.awaited(k) - firstSample;
    const { settings, history } = run;
    for (const sent of skipped >= 0 && !run.over ? measurements.slice(skipped) : [])
      queues[k].push(this.read(k, sent, settings.vectors));
    if (latest)
      run.keepLatest(k, {
        iteration: latest.iteration!,
        measurement: this.read(k, latest.measurement!, true),
      });
    while (!run.over && queues.every((queue) => queue.length > 0)) {
      history.add(aggregator.sample(queues.map((queue) => queue.shift()!)));
    }
  }
}

/** The hub of `centralized`, the one algorithm whose iterations wait for the orchestrator. */
export class Hub {
  private readonly payloads: Float64Array[] = [];
  private arrived = 0;

  constructor(private readonly agents: number) {}

  /** The answer to all agents, once this was the last one's message. */
  add(
    k: number,
    { attempt, iteration, exchange, values }: wire.HubMessage,
  ): wire.IHubMessage | undefined {
    this.payloads[k] = numbersOf(values);
    if (++this.arrived % this.agents > 0) return undefined;
    return { attempt, iteration, exchange, values: bytesOf(meanOf(this.payloads)) };
  }
}
