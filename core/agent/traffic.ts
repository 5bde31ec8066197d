import { COUNTER } from '../measurement/measurement.js';
import { wireBytes } from '../network/framing.js';
import type { Codec, Layout } from './codec.js';
import type { Links } from './links.js';
import { HUB, type Neighbourhood } from './settings.js';

/** Counts what an agent sends. Where trials have links of their own, one trial's is the mean over them. */
export class Traffic {
  /** A hub does not count. */
  private readonly neighbours: number;
  /** By exchange: a message's bytes on the wire for one trial, and for all. */
  private readonly sizes: number[] = [];

  constructor(
    { neighbours }: Neighbourhood,
    private readonly trials: number,
    private readonly codec: Codec,
    private readonly links?: Links,
  ) {
    this.neighbours = neighbours[0]?.index === HUB ? 0 : neighbours.length;
  }

  /** Adds one message to the counters, and gives the bytes of one trial to one neighbour. */
  count({ exchange, widths }: Layout, counters: Float64Array): number {
    const { sizes, codec, links, neighbours } = this;
    const at = 2 * exchange;
    if (at === sizes.length)
      for (const trials of [1, this.trials])
        sizes.push(wireBytes(codec.byteLength(widths, trials)));
    let messages = links ? 0 : neighbours;
    let allBytes = messages * sizes[at + 1];
    for (let j = 0; links && j < neighbours; j++) {
      const rows = links.rowsTo(j);
      messages += rows / links.rows;
      if (rows === links.rows) allBytes += sizes[at + 1];
      else if (rows > 0) allBytes += wireBytes(codec.byteLength(widths, rows));
    }
    counters[COUNTER.messages] += messages;
    counters[COUNTER.bytes] += messages * sizes[at];
    counters[COUNTER.wireBytes] += allBytes;
    return sizes[at];
  }
}
