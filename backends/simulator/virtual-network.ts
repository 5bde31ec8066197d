import type { Agent } from '../../core/agent/agent.js';
import type { Payload } from '../../core/agent/codec.js';
import { largestAge } from '../../core/run-options.js';
import type { RunSettings } from '../../core/agent/settings.js';
import type { Wires } from './wires.js';

interface InFlight {
  sequence: number;
  arrival: number;
  payload: Payload;
}

/**
 * The messages in virtual time. An exchange's are all sent before any is received, which is sound
 * because no agent uses one from a later round than its own. Agents meet only in flat lists by wire,
 * since on a large graph each reach into another agent misses the cache.
 */
export class VirtualNetwork {
  /** For each wire, that of the opposite direction. */
  private readonly opposite: Int32Array;
  /** Two for each wire, since a sender may be one exchange ahead of its receiver. */
  private readonly arrivals: Float64Array;
  private readonly payloads: (Payload | undefined)[];
  /** By wire: sent and not yet delivered. Unset in lock-step, where nothing is ever left. */
  private readonly inFlight?: InFlight[][];

  constructor(
    private readonly settings: RunSettings,
    private readonly wires: Wires,
    private readonly agents: Agent[],
  ) {
    // Neighbours are in agent order, so each receiver's senders come up in its own order.
    const next = [...wires.starts];
    this.opposite = wires.ends.map((l) => next[l]++);
    const { length } = this.opposite;
    this.arrivals = new Float64Array(2 * length);
    this.payloads = new Array(2 * length).fill(new Float64Array(0));
    if (largestAge(settings.algorithm) > 0) this.inFlight = Array.from({ length }, () => []);
  }

  /** Puts an agent's newest message on its links. */
  send(k: number): void {
    const { outbox, bytes } = this.agents[k];
    const { arrivals, payloads, opposite, wires } = this;
    const { starts } = wires;
    const sequence = outbox.next - 1;
    const now = wires.clocks[k];
    for (let j = 0, wire = starts[k]; wire < starts[k + 1]; j++, wire++) {
      const place = 2 * opposite[wire] + (sequence & 1);
      if (!outbox.isFor(sequence, j)) {
        payloads[place] = undefined;
        continue;
      }
      // Nobody waits for a measurement.
      arrivals[place] = this.settings.measuresOnly ? 0 : wires.send(wire, now, bytes);
      payloads[place] = outbox.payload(sequence, j);
    }
  }

  /** Takes in an exchange's messages, and moves the agent's clock on until it is ready. */
  receive(k: number, sequence: number): void {
    const { arrivals, payloads, inFlight } = this;
    const { clocks, starts } = this.wires;
    const agent = this.agents[k];
    const first = starts[k];
    const end = starts[k + 1];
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
    const { clocks, starts } = this.wires;
    for (let j = 0, wire = starts[k]; wire < starts[k + 1]; j++, wire++) {
      const inFlight = this.inFlight[wire];
      let kept = 0;
      for (const message of inFlight) {
        const { sequence, arrival, payload } = message;
        if (!mailbox.wants(j, sequence)) continue;
        if (arrival > clocks[k]) inFlight[kept++] = message;
        else mailbox.put(j, sequence, payload);
      }
      inFlight.length = kept;
    }
  }
}
