import type { Measurement } from '../core/measurement/measurement.js';
import type { wire } from '../proto/codec.js';
import { measurementToWire } from '../proto/measurement.js';

const REPORT_MS = 200;
const REPORT_BYTES = 4 * 1024 * 1024;

/** The way to the orchestrator. */
export interface Uplink {
  send(message: wire.IFromNode): void;
  /** Not connected, or not keeping up. */
  readonly congested: boolean;
}

/** Sends an attempt's measurements in batches, and keeps each until the orchestrator has stored it. */
export class Reporter {
  private readonly kept: Measurement[] = [];
  /** The sample to send next. */
  private next: number;
  private stopped = false;
  private readonly timer = setInterval(() => this.send(), REPORT_MS);

  constructor(
    /** The sample that `kept` starts with. */
    public first: number,
    private readonly uplink: Uplink,
    private readonly status: () => wire.IReport,
  ) {
    this.next = first;
  }

  /** With none, the agent slept through that sample. */
  add(measurement: Measurement = { values: new Float64Array(0), logged: [] }): void {
    this.kept.push(measurement);
  }

  send(): void {
    while (!this.stopped && !this.uplink.congested) {
      const unsent = this.kept.slice(this.next - this.first);
      let room = REPORT_BYTES;
      const full = unsent.findIndex(
        ({ values, iterates }) => (room -= values.byteLength + (iterates?.byteLength ?? 0)) < 0,
      );
      const batch = full < 0 ? unsent : unsent.slice(0, full + 1);
      const isLast = batch.length === unsent.length;
      this.uplink.send({
        report: {
          ...this.status(),
          ...(!isLast && { nowMs: 0 }),
          firstSample: this.next,
          measurements: batch.map(measurementToWire),
        },
      });
      this.next += batch.length;
      if (isLast) return;
    }
  }

  resumeFrom(sample: number): void {
    if (sample < this.first)
      throw new Error('the orchestrator has lost samples that it had stored');
    this.next = sample;
  }

  stored(samples: number): void {
    this.first += this.kept.splice(0, Math.min(samples, this.next) - this.first).length;
  }

  stop(): void {
    this.stopped = true;
    clearInterval(this.timer);
  }
}
