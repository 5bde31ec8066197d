import type { Agent } from '../../core/agent/agent.js';
import type { Payload } from '../../core/agent/codec.js';
import { largestAge } from '../../core/agent/lateness.js';
import type { RunSettings, Neighbourhood } from '../../core/agent/settings.js';
import { isInstant, Link, type AgentConditions, type LinkCounts } from '../../core/network/link.js';

interface InFlight {
  sequence: number;
  arrival: number;
  payload: Payload;
}

/**
 * The links in virtual time. Every agent has its own clock. An exchange's messages are all sent
 * before any is received, which is sound because no agent uses one from a later round than its own.
 *
 * A wire is one direction of an edge, and a receiver's wires are numbered in a row. Agents meet only
 * in flat lists by wire, since on a large graph each reach into another agent misses the cache.
 */
export class VirtualNetwork {
  /** Milliseconds. */
  readonly clocks: Float64Array;
  /** In the senders' order: each link's laws, which an instant one has no use for, and its messages. */
  private readonly links: (Link | undefined)[];
  private readonly sent: Float64Array;
  /** Each agent's first wire, and then the number of wires. */
  private readonly starts = [0];
  /** For each wire, that of the opposite direction. */
  private readonly opposite: Int32Array;
  /** Two for each wire, since a sender may be one exchange ahead of its receiver. */
  private readonly arrivals: Float64Array;
  private readonly payloads: (Payload | undefined)[];
  /** By wire: sent and not yet delivered. Unset in lock-step, where nothing is ever left. */
  private readonly inFlight?: InFlight[][];

  constructor(
    settings: RunSettings,
    neighbourhoods: Neighbourhood[],
    conditions: AgentConditions[],
    private readonly agents: Agent[],
  ) {
    const { starts } = this;
    this.clocks = new Float64Array(neighbourhoods.length);
    const ends = neighbourhoods.map(({ neighbours }, k) =>
      conditions[k].links.map((_, j) => neighbours[j].index),
    );
    this.links = ends.flatMap((all, k) =>
      all.map((l, j) => {
        const own = conditions[k].links[j];
        return isInstant(own) ? undefined : new Link(own, settings.seed, k, l);
      }),
    );
    this.sent = new Float64Array(this.links.length);
    for (const [k, { length }] of ends.entries()) starts.push(starts[k] + length);
    // Neighbours are in agent order, so each receiver's senders come up in its own order.
    const next = [...starts];
    this.opposite = Int32Array.from(ends.flat(), (l) => next[l]++);
    const { length } = this.opposite;
    this.arrivals = new Float64Array(2 * length);
    this.payloads = new Array(2 * length).fill(new Float64Array(0));
    if (largestAge(settings.algorithm) > 0) this.inFlight = Array.from({ length }, () => []);
  }

  /** Puts an agent's newest message on its links. */
  send(k: number): void {
    const { outbox, bytes } = this.agents[k];
    const { arrivals, payloads, opposite, links, sent, starts } = this;
    const sequence = outbox.next - 1;
    const now = this.clocks[k];
    for (let j = 0, wire = starts[k]; wire < starts[k + 1]; j++, wire++) {
      const place = 2 * opposite[wire] + (sequence & 1);
      if (!outbox.isFor(sequence, j)) {
        payloads[place] = undefined;
        continue;
      }
      const link = links[wire];
      const arrival = link ? link.openAt(link.due(now, bytes)) : now;
      if (arrival < Infinity) link?.passed(arrival - now);
      sent[wire]++;
      arrivals[place] = arrival;
      payloads[place] = outbox.payload(sequence, j);
    }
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

  /** Takes in an exchange's messages, and moves the agent's clock on until it is ready. */
  receive(k: number, sequence: number): void {
    const { arrivals, payloads, clocks, inFlight } = this;
    const agent = this.agents[k];
    const first = this.starts[k];
    const end = this.starts[k + 1];
    for (let wire = first; wire < end; wire++) {
      const place = 2 * wire + (sequence & 1);
      const arrival = arrivals[place];
      const payload = payloads[place];
      if (!payload || !agent.expects(wire - first)) continue;
      if (inFlight) inFlight[wire].push({ sequence, arrival, payload });
      else {
        agent.mailbox.put(wire - first, sequence, payload);
        clocks[k] = Math.max(clocks[k], arrival);
      }
    }
    for (this.deliver(k); !agent.ready(); this.deliver(k)) {
      let j = 0;
      while (!agent.lacks(j)) j++;
      clocks[k] = Math.min(...inFlight![first + j].map(({ arrival }) => arrival));
    }
  }

  private deliver(k: number): void {
    if (!this.inFlight) return;
    const { mailbox } = this.agents[k];
    for (let j = 0, wire = this.starts[k]; wire < this.starts[k + 1]; j++, wire++) {
      const inFlight = this.inFlight[wire];
      let kept = 0;
      for (const message of inFlight) {
        const { sequence, arrival, payload } = message;
        if (!mailbox.wants(j, sequence)) continue;
        if (arrival > this.clocks[k]) inFlight[kept++] = message;
        else mailbox.put(j, sequence, payload);
      }
      inFlight.length = kept;
    }
  }
}
