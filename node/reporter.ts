import { bytesOf, type wire } from '../proto/codec.js';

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
  private readonly kept: Float64Array[] = [];
  /** The sample to send next. */
  private next: number;
  private stopped = false;
  private readonly timer = setInterval(() => this.send(), REPORT_MS);

  constructor(
    /** The sample that `kept` starts with. */
    private first: number,
    private readonly uplink: Uplink,
    private readonly status: () => wire.IReport,
  ) {
    this.next = first;
  }

  add(measurement: Float64Array): void {
    this.kept.push(measurement.slice());
  }

  send(): void {
    while (!this.stopped && !this.uplink.congested) {
      const unsent = this.kept.slice(this.next - this.first);
      const batch = unsent.slice(0, Math.ceil(REPORT_BYTES / (unsent[0]?.byteLength ?? 1)));
      this.uplink.send({
        report: { ...this.status(), firstSample: this.next, measurements: batch.map(bytesOf) },
      });
      this.next += batch.length;
      if (batch.length === unsent.length) return;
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
