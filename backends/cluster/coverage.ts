import type { Measurement } from '../../core/measurement/measurement.js';
import type { wire } from '../../proto/codec.js';
import { Collector } from './collector.js';

/** Gathers the measurements of agents that come and go. A sample covers those that have given one. */
export class CoverageCollector extends Collector {
  /** By sample, and then by agent: that of the latest life. */
  private readonly pending = new Map<number, { life: number; measurement: Measurement }[]>();
  /** By agent: the first sample that its present life has neither given nor passed over. */
  private readonly passed = this.run.neighbourhoods.map(() => 0);

  override awaited(k: number): number {
    return Math.max(this.run.history.samples.length, this.passed[k]);
  }

  beginLife(k: number): void {
    this.passed[k] = 0;
  }

  override add(k: number, { firstSample, measurements }: wire.Report): void {
    const { pending, run } = this;
    const { settings, history } = run;
    const life = run.lives![k].length - 1;
    measurements.forEach((sent, i) => {
      const index = firstSample + i;
      if (index < history.samples.length || sent.values!.length === 0) return;
      const withIterates = settings.vectors || settings.evaluated.includes(settings.samples[index]);
      if (!pending.has(index)) pending.set(index, []);
      pending.get(index)![k] = { life, measurement: this.read(k, sent, withIterates) };
    });
    if (measurements.length > 0) this.passed[k] = firstSample + measurements.length;
  }

  /** Makes every sample that none of the `present` agents can still add to. */
  close(present: boolean[]): void {
    const { pending, passed, run } = this;
    const { settings, history } = run;
    while (!run.over) {
      const index = history.samples.length;
      const given = pending.get(index);
      if (passed.some((next, k) => present[k] && next <= index)) return;
      if (!given && passed.every((next) => next <= index)) return;
      pending.delete(index);
      history.add(
        this.aggregator.sampleOfLives(
          passed.map((_, k) => given?.[k]?.measurement),
          passed.map((_, k) => given?.[k]?.life ?? -1),
          settings.evaluated.includes(settings.samples[index]),
        ),
      );
    }
  }
}
