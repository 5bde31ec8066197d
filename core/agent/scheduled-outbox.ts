import type { Message } from '../plugin.js';
import { addScaled, copy } from '../vector.js';
import type { Codec, Payload } from './codec.js';
import type { Links } from './links.js';
import { Outbox, type Shape } from './outbox.js';
import type { RunningSums, Sums } from './running-sums.js';

/** An outbox for links that go one way or change. A message has only the trials that have its link. */
export class ScheduledOutbox extends Outbox {
  /** For each place in the ring, by neighbour: what goes to it, and the memory for that. */
  private readonly addressed: (Payload | undefined)[][];
  private readonly buffers: Float64Array[][];

  constructor(
    size: number,
    neighbours: number,
    trials: number,
    codec: Codec,
    allTrials: number,
    private readonly links: Links,
    private readonly sums?: RunningSums,
  ) {
    super(size, neighbours, trials, codec, allTrials);
    this.addressed = Array.from({ length: size }, () => new Array(neighbours).fill(undefined));
    this.buffers = Array.from({ length: size }, () => []);
  }

  override isFor(sequence: number, j: number): boolean {
    return this.addressed[sequence % this.size][j] !== undefined;
  }

  override payload(sequence: number, j: number): Payload {
    return this.addressed[sequence % this.size][j]!;
  }

  override post(exchange: number, message: Message): Shape {
    const { links, next: sequence } = this;
    const layout = super.post(exchange, message);
    const place = sequence % this.size;
    const sums = this.sums?.of(exchange) ?? [];
    for (let j = 0; j < this.neighbours; j++) {
      const [rows, whole] = [links.rowsTo(j), this.yielded(sequence, j)];
      if (rows === 0) this.addressed[place][j] = undefined;
      else if (rows === links.rows && sums.length === 0) this.addressed[place][j] = whole;
      else {
        const buffer = (this.buffers[place][j] ??= new Float64Array(layout.length));
        this.addressed[place][j] = this.pack(buffer, whole as Float64Array, layout, j, sums);
      }
    }
    return layout;
  }

  private pack(
    out: Float64Array,
    whole: Float64Array,
    { starts, widths }: Shape,
    j: number,
    sums: (Sums | undefined)[],
  ): Float64Array {
    let at = 0;
    widths.forEach((width, f) => {
      const sum = sums[f]?.sent[j];
      if (sum) addScaled(sum, sum, 1, whole.subarray(starts[f], starts[f + 1]));
      for (let trial = 0; trial < this.trials; trial++) {
        if (!this.links.sends(j, trial)) continue;
        copy(out, at, sum ?? whole, (sum ? 0 : starts[f]) + trial * width, width);
        at += width;
      }
    });
    return at === out.length ? out : out.subarray(0, at);
  }
}
