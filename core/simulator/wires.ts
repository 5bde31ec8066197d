import type { Agent } from '../agent/agent.js';
import { largestAge } from '../agent/lateness.js';
import type { RunSettings, Seat } from '../agent/settings.js';
import { Link, type AgentConditions } from '../network/link.js';

interface Wire {
  link: Link;
  from: number;
  /** The receiver's place among the sender's neighbours. */
  place: number;
  /** Sent and not yet delivered. */
  flying: { sequence: number; arrival: number }[];
}

/**
 * The links in virtual time. Every agent has its own clock. A round's messages are all sent before
 * any is read, which is sound because no agent ever uses a message from a later round than its own.
 */
export class Wires {
  /** Milliseconds. */
  readonly clocks: Float64Array;
  /** By sender, to each neighbour. */
  readonly links: Link[][];
  /** By receiver, from each neighbour. */
  private readonly incoming: Wire[][];
  private readonly lockStep: boolean;
  /** Of the exchange under way, by sender. */
  private readonly sentAt: Float64Array;
  private readonly bytes: Float64Array;

  constructor(
    settings: RunSettings,
    seats: Seat[],
    conditions: AgentConditions[],
    private readonly agents: Agent[],
  ) {
    this.clocks = new Float64Array(seats.length);
    this.sentAt = new Float64Array(seats.length);
    this.bytes = new Float64Array(seats.length);
    this.lockStep = largestAge(settings.algorithm) === 0;
    this.incoming = seats.map(() => []);
    // Neighbours are in agent order, so each receiver's list comes out in its own order.
    this.links = seats.map(({ neighbours }, from) =>
      conditions[from].links.map((own, place) => {
        const link = new Link(own, settings.seed, from, neighbours[place].index);
        this.incoming[neighbours[place].index].push({ link, from, place, flying: [] });
        return link;
      }),
    );
  }

  /**
   * Carries one exchange's messages, moves each clock on until its agent is ready, and calls back
   * then, while that agent is still in the processor's cache.
   */
  exchange(sequence: number, arrived: (k: number) => void): void {
    const { agents, clocks, sentAt, bytes, incoming } = this;
    sentAt.set(clocks);
    for (let k = 0; k < agents.length; k++) bytes[k] = agents[k].bytes;
    for (let k = 0; k < agents.length; k++) {
      for (let j = 0; j < incoming[k].length; j++) {
        const { link, from, place, flying } = incoming[k][j];
        const arrival = link.openAt(link.due(sentAt[from], bytes[from]));
        if (arrival < Infinity) link.passed(arrival - sentAt[from]);
        if (this.lockStep) {
          agents[k].mailbox.put(j, sequence, agents[from].outbox.payload(sequence, place));
          clocks[k] = Math.max(clocks[k], arrival);
        } else flying.push({ sequence, arrival });
      }
      for (this.deliver(k); !agents[k].ready(); this.deliver(k)) {
        const awaited = incoming[k].find((_, j) => agents[k].lacks(j))!;
        clocks[k] = Math.min(...awaited.flying.map(({ arrival }) => arrival));
      }
      arrived(k);
    }
  }

  private deliver(k: number): void {
    if (this.lockStep) return;
    const { mailbox } = this.agents[k];
    this.incoming[k].forEach(({ from, place, flying }, j) => {
      let kept = 0;
      for (const message of flying) {
        const { sequence, arrival } = message;
        if (!mailbox.wants(j, sequence)) continue;
        if (arrival > this.clocks[k]) flying[kept++] = message;
        else mailbox.put(j, sequence, this.agents[from].outbox.payload(sequence, place));
      }
      flying.length = kept;
    });
  }
}
