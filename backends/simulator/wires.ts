import type { Neighbourhood } from '../../core/agent/settings.js';
import { afterBatches, isInstant, isPaced, Link } from '../../core/network/link.js';
import type { AgentConditions, LinkCounts } from '../../core/network/link.js';

/**
 * When things happen in virtual time. Every agent has its own clock. A wire is one direction of an edge,
 * and an agent's wires are numbered in a row.
 */
export class Wires {
  /** Milliseconds. */
  readonly clocks: Float64Array;
  /** Each agent's first wire, and then the number of wires. */
  readonly starts = [0];
  /** By wire: the agent at its other end. */
  readonly ends: Int32Array;
  readonly paced: boolean;
  /** By wire: its link's laws, which an instant one has no use for, and its messages. */
  private readonly links: (Link | undefined)[];
  private readonly sent: Float64Array;

  constructor(
    seed: number,
    neighbourhoods: Neighbourhood[],
    private readonly conditions: AgentConditions[],
  ) {
    const { starts } = this;
    this.clocks = new Float64Array(neighbourhoods.length);
    const ends = neighbourhoods.map(({ neighbours }, k) =>
      conditions[k].links.map((_, j) => neighbours[j].index),
    );
    this.ends = Int32Array.from(ends.flat());
    this.links = ends.flatMap((all, k) =>
      all.map((l, j) => {
        const own = conditions[k].links[j];
        return isInstant(own) ? undefined : new Link(own, seed, k, l);
      }),
    );
    this.sent = new Float64Array(this.links.length);
    for (const [k, { length }] of ends.entries()) starts.push(starts[k] + length);
    this.paced = conditions.some(isPaced);
  }

  /** Lets an agent's batches take their time. */
  compute(k: number, batches = 1): void {
    this.clocks[k] = afterBatches(this.conditions[k], this.clocks[k], batches);
  }

  /** Puts a message on a wire, and gives when it arrives. */
  send(wire: number, now: number, bytes: number): number {
    const link = this.links[wire];
    const arrival = link ? link.openAt(link.due(now, bytes)) : now;
    if (arrival < Infinity) link?.passed(arrival - now);
    this.sent[wire]++;
    return arrival;
  }

  /** To each of an agent's neighbours. */
  countsOf(k: number): LinkCounts[] {
    const first = this.starts[k];
    return this.links
      .slice(first, this.starts[k + 1])
      .map(
        (link, j) =>
          link?.counts ?? { messages: this.sent[first + j], lost: 0, askedMs: 0, heldMs: 0 },
      );
  }
}
