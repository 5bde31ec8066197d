import type { Agent } from '../agent/agent.js';
import { largestAge } from '../agent/lateness.js';
import type { RunSettings, Seat } from '../agent/settings.js';
import { Link, type AgentConditions } from '../network/link.js';

interface Flying {
  sequence: number;
  arrival: number;
  payload: Float64Array;
}

/**
 * The links in virtual time. Every agent has its own clock. An exchange's messages are all sent
 * before any is received, which is sound because no agent uses one from a later round than its own.
 *
 * A wire is one direction of an edge, and a receiver's wires are numbered in a row. Agents meet only
 * in flat lists by wire, since on a large graph each reach into another agent misses the cache.
 */
export class Wires {
  /** Milliseconds. */
  readonly clocks: Float64Array;
  /** By sender, to each neighbour. */
  readonly links: Link[][];
  /** Each agent's first wire, and then the number of wires. */
  private readonly starts = [0];
  /** For each wire, that of the opposite direction. */
  private readonly opposite: Int32Array;
  /** Two for each wire, since a sender may be one exchange ahead of its receiver. */
  private readonly arrivals: Float64Array;
  private readonly payloads: Float64Array[];
  /** By wire: sent and not yet delivered. Unset in lock-step, where nothing is ever left. */
  private readonly flying?: Flying[][];

  constructor(
    settings: RunSettings,
    seats: Seat[],
    conditions: AgentConditions[],
    private readonly agents: Agent[],
  ) {
    const { starts } = this;
    this.clocks = new Float64Array(seats.length);
    const ends = seats.map(({ neighbours }, k) =>
      conditions[k].links.map((_, j) => neighbours[j].index),
    );
    this.links = ends.map((all, k) =>
      all.map((l, j) => new Link(conditions[k].links[j], settings.seed, k, l)),
    );
    for (const [k, { length }] of ends.entries()) starts.push(starts[k] + length);
    // Neighbours are in agent order, so each receiver's senders come up in its own order.
    const next = [...starts];
    this.opposite = Int32Array.from(ends.flat(), (l) => next[l]++);
    const { length } = this.opposite;
    this.arrivals = new Float64Array(2 * length);
    this.payloads = new Array(2 * length).fill(new Float64Array(0));
    if (largestAge(settings.algorithm) > 0) this.flying = Array.from({ length }, () => []);
  }

  /** Puts an agent's newest message on its links. */
  send(k: number): void {
    const { outbox, bytes } = this.agents[k];
    const { arrivals, payloads, opposite } = this;
    const links = this.links[k];
    const sequence = outbox.next - 1;
    const now = this.clocks[k];
    for (let j = 0; j < links.length; j++) {
      const link = links[j];
      const arrival = link.openAt(link.due(now, bytes));
      if (arrival < Infinity) link.passed(arrival - now);
      const place = 2 * opposite[this.starts[k] + j] + (sequence & 1);
      arrivals[place] = arrival;
      payloads[place] = outbox.payload(sequence, j);
    }
  }

  /** Takes in an exchange's messages, and moves the agent's clock on until it is ready. */
  receive(k: number, sequence: number): void {
    const { arrivals, payloads, clocks, flying } = this;
    const agent = this.agents[k];
    const first = this.starts[k];
    const end = this.starts[k + 1];
    for (let wire = first; wire < end; wire++) {
      const place = 2 * wire + (sequence & 1);
      const arrival = arrivals[place];
      const payload = payloads[place];
      if (flying) flying[wire].push({ sequence, arrival, payload });
      else {
        agent.mailbox.put(wire - first, sequence, payload);
        clocks[k] = Math.max(clocks[k], arrival);
      }
    }
    for (this.deliver(k); !agent.ready(); this.deliver(k)) {
      let j = 0;
      while (!agent.lacks(j)) j++;
      clocks[k] = Math.min(...flying![first + j].map(({ arrival }) => arrival));
    }
  }

  private deliver(k: number): void {
    if (!this.flying) return;
    const { mailbox } = this.agents[k];
    for (let j = 0, wire = this.starts[k]; wire < this.starts[k + 1]; j++, wire++) {
      const flying = this.flying[wire];
      let kept = 0;
      for (const message of flying) {
        const { sequence, arrival, payload } = message;
        if (!mailbox.wants(j, sequence)) continue;
        if (arrival > this.clocks[k]) flying[kept++] = message;
        else mailbox.put(j, sequence, payload);
      }
      flying.length = kept;
    }
  }
}
