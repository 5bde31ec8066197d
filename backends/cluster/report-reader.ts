import { keepsIterates, sendsIterates } from '../../core/agent/settings.js';
import type { Aggregator } from '../../core/measurement/aggregator.js';
import { Collector } from '../../core/measurement/collector.js';
import type { Measurement } from '../../core/measurement/measurement.js';
import type { wire } from '../../proto/codec.js';
import { measurementFromWire } from '../../proto/measurement.js';
import type { Run } from '../../runner/run.js';

/** Takes the measurements out of one attempt's reports, and adds their samples to the run. */
export class ReportReader {
  /** Whether it has made a sample. */
  hasClosed = false;
  private readonly aggregator: Aggregator;
  private readonly collector: Collector;
  /** By agent: every measurement before this time has come. */
  private readonly clocks: number[];

  constructor(private readonly run: Run) {
    this.clocks = run.neighbourhoods.map(() => 0);
    this.aggregator = run.aggregator();
    this.collector = new Collector(
      this.aggregator,
      run.neighbourhoods.length,
      run.history.samples.length,
    );
  }

  /** The first sample that is still wanted of an agent. */
  awaited(k: number): number {
    return Math.max(this.collector.next, this.collector.passed[k]);
  }

  /** A new incarnation of an agent may give the open samples again. */
  restart(k: number): void {
    this.collector.passed[k] = 0;
  }

  private read(k: number, sent: wire.IMeasurement, withIterates: boolean): Measurement {
    const measurement = measurementFromWire(sent);
    if (this.aggregator.fits(k, measurement, withIterates)) return measurement;
    throw new Error('a measurement has the wrong size');
  }

  /** Repeats are ignored; so is what lies past a gap, which the node is asked for again. */
  add(k: number, { firstSample, measurements, latest, nowMs }: wire.Report): void {
    const { run, collector } = this;
    const { settings } = run;
    const incarnation = run.incarnations && run.incarnations[k].length - 1;
    measurements.forEach((sent, i) => {
      const index = firstSample + i;
      if (run.over || index !== this.awaited(k)) return;
      if (sent.values!.length === 0) return collector.add(k, index);
      const kept = keepsIterates(settings, settings.samples[index]);
      const measurement = this.read(k, sent, sendsIterates(settings) || kept);
      const iterates = kept ? measurement.iterates : undefined;
      collector.add(k, index, { measurement, iterates, incarnation });
    });
    if (nowMs && this.awaited(k) >= firstSample + measurements.length) this.clocks[k] = nowMs;
    if (latest)
      run.keepLatest(k, {
        iteration: latest.iteration!,
        position: latest.position!,
        measurement: this.read(k, latest.measurement!, true),
      });
  }

  /** Whether the `present` agents have given all their measurements up to a time. */
  isPast(ms: number, present: boolean[]): boolean {
    const { clocks, collector, run } = this;
    return clocks.every(
      (own, k) => !present[k] || own > ms || collector.passed[k] >= run.settings.samples.length,
    );
  }

  /** Makes every sample that none of the `present` agents can still add to. */
  close(present: boolean[]): void {
    const { run, collector } = this;
    const { hasLeads } = this.aggregator;
    // A sample also has what the agents that were ahead had measured by its time.
    while (
      !run.over &&
      collector.isDue(present) &&
      (!hasLeads || this.isPast(1000 * collector.seconds, present))
    ) {
      run.add(collector.close());
      this.hasClosed = true;
    }
  }
}
