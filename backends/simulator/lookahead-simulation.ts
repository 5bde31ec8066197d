import type { AgentOptions } from '../../core/agent/agent.js';
import type { Output } from '../../core/agent/protocol.js';
import type { MessageBuffer } from '../../core/delivery/buffer.js';
import { leastDelay } from '../../core/network/delay.js';
import { Simulation, type Participant } from './simulation.js';

/** Measurements wait for the agent that is furthest behind. */
const MOST_AHEAD_MS = 50;

interface InFlight {
  kind: 'message';
  j: number;
  packet: MessageBuffer;
  atMs: number;
}

/**
 * An asynchronous run in which no link is ever given up, so that a message's arrival is known when it is sent.
 * Nothing can then reach an agent sooner than the shortest delay, and it runs that far ahead of the others.
 * In a large network it thus makes several iterations while its memory is in the processor's cache.
 */
export class LookaheadSimulation extends Simulation {
  /** By receiver, in the order of their arrival. */
  private readonly inFlight = this.run.neighbourhoods.map((): InFlight[] => []);
  private readonly lookaheadMs = this.run.conditions
    .flatMap(({ links }) => links.flatMap(({ phases }) => phases))
    .reduce((least, { delay }) => Math.min(least, leastDelay(delay)), MOST_AHEAD_MS);
  /** Only a handler acts when a message arrives. */
  private readonly wakes = this.parts.catalogue.algorithm(this.run.settings.algorithm.name).on;

  protected override add(indices: number[], more?: Partial<AgentOptions>): Participant {
    return super.add(indices, { ...more, carriesDelays: true });
  }

  protected override carry(from: Participant, output: Output & { kind: 'message' }): void {
    const { j, packet, atMs } = output;
    if (atMs === undefined) return super.carry(from, output);
    const all = this.inFlight[from.others[j]];
    let place = all.length;
    for (; place > 0 && all[place - 1].atMs > atMs; place--) all[place] = all[place - 1];
    all[place] = {
      kind: 'message',
      j: from.places[j],
      packet: (packet as MessageBuffer).hold(),
      atMs,
    };
    if (this.wakes && place === 0) this.schedule(this.participants[from.others[j]]);
  }

  private arrivalAt({ k }: Participant): number {
    return this.wakes && this.inFlight[k].length > 0 ? this.inFlight[k][0].atMs : Infinity;
  }

  protected override schedule(participant: Participant): void {
    const atMs = this.arrivalAt(participant);
    if (atMs === Infinity || atMs > participant.agent.wakeAt) super.schedule(participant);
    else this.queue.set(participant, atMs, -Infinity);
  }

  protected override step(participant: Participant): void {
    const { agent, rank, k } = participant;
    const inFlight = this.inFlight[k];
    const from = (this.now = Math.max(this.now, participant.atMs));
    const until = from + this.lookaheadMs;
    let now = from;
    do {
      while (inFlight.length > 0 && inFlight[0].atMs <= now) {
        const input = inFlight.shift()!;
        agent.deliver(input, input.atMs);
        input.packet.release();
      }
      if (now < until || agent.rank === rank) agent.tick(now);
      this.drain(participant);
      now = Math.max(now, Math.min(agent.wakeAt, this.arrivalAt(participant)));
    } while (!this.isOver && (now < until || (now === from && agent.rank === rank)));
    this.schedule(participant);
  }
}
