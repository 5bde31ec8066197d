import { Aggregator } from '../../core/metrics/sample.js';
import { meanOf } from '../../core/vector.js';
import type { Run } from '../../engine/run.js';
import { bytesOf, numbersOf, type wire } from '../../proto/codec.js';

/** Gathers one attempt's measurements, and makes a sample whenever every agent's has come. */
export class Collector {
  private readonly aggregator: Aggregator;
  private readonly queues: Float64Array[][];

  constructor(private readonly run: Run) {
    const { settings, seats, prepared } = run;
    this.aggregator = new Aggregator(
      settings,
      seats,
      settings.trials,
      prepared.dimension,
      prepared.optimum,
    );
    this.queues = seats.map(() => []);
  }

  /** The first sample that has not come from an agent. */
  awaited(k: number): number {
    return this.run.tally.samples.length + this.queues[k].length;
  }

  /** Repeats are ignored; so is what lies past a gap, which the node is asked for again. */
  add(k: number, { firstSample, measurements, latest }: wire.Report): void {
    const { run, queues, aggregator } = this;
    const skipped = this.awaited(k) - firstSample;
    const measurementOf = (bytes: Uint8Array) => {
      if (bytes.length !== 8 * aggregator.layouts[k].length)
        throw new Error('a measurement has the wrong size');
      return numbersOf(bytes);
    };
    if (skipped >= 0 && !run.over)
      queues[k].push(...measurements.slice(skipped).map(measurementOf));
    if (latest) {
      const { iteration, measurement, iterate } = latest as wire.Snapshot;
      run.keepLatest(k, {
        iteration,
        measurement: measurementOf(measurement),
        iterate: numbersOf(iterate),
      });
    }
    while (!run.over && queues.every((queue) => queue.length > 0)) {
      run.tally.add(aggregator.sample(queues.map((queue) => queue.shift()!)));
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
