/** Timers count whole milliseconds, and fire up to one early or late: the last stretch is slept. */
const TIMER_MARGIN_MS = 0.6;
/** Sleeping leaves the core to other nodes, and the sockets are read between slices. */
const SLICE_MS = 0.2;
/** The system overshoots a sleep by about this much. */
const OVERSLEEP_MS = 0.06;

const neverNotified = new Int32Array(new SharedArrayBuffer(4));

/** Calls back at a moment of the monotonic clock: never early, and as little late as it can. */
export class Alarm {
  private atMs = Infinity;
  private timer?: NodeJS.Timeout;
  private immediate?: NodeJS.Immediate;

  constructor(private readonly call: () => void) {}

  /** Replaces the moment, which is on `performance.now()`. Infinity turns it off. */
  set(atMs: number): void {
    if (atMs === this.atMs) return;
    this.atMs = atMs;
    this.arm();
  }

  private arm(): void {
    clearTimeout(this.timer);
    clearImmediate(this.immediate);
    if (this.atMs === Infinity) return;
    const wait = Math.floor(this.atMs - performance.now() - TIMER_MARGIN_MS);
    if (wait >= 1) this.timer = setTimeout(this.ring, Math.min(wait, 60_000));
    else this.immediate = setImmediate(this.ring);
  }

  private readonly ring = (): void => {
    const left = this.atMs - performance.now();
    if (left > OVERSLEEP_MS && left < 1 + TIMER_MARGIN_MS) {
      Atomics.wait(neverNotified, 0, 0, Math.min(left - OVERSLEEP_MS, SLICE_MS));
    }
    if (this.atMs > performance.now()) return this.arm();
    this.atMs = Infinity;
    this.call();
  };
}
