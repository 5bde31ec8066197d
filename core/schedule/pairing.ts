import type { RunSettings } from '../agent/settings.js';
import { drawsOf, type Draws } from '../draws.js';

/** Agents are in different rounds at one time, so the pairs of as many rounds are kept as fit in these numbers. */
const KEPT = { rounds: 256, numbers: 4_000_000 };

/** Pairs agents off along the edges: one pair under `gossip`, and as many as fit under `matching`. */
class Pairing {
  /** A round's partners are listed by agent, and then by trial. An agent that has none has −1. */
  private readonly matchings: { round: number; partners: Int32Array }[] = [];
  private readonly order: Int32Array;
  private readonly draw: Draws;
  private readonly edges: [number, number][];
  private readonly trials: number;
  private readonly isGossip: boolean;
  private readonly numbers: number;
  private readonly kept: number;

  constructor({ seed, trials, edges = [], schedule }: RunSettings) {
    this.edges = edges;
    this.trials = trials;
    this.isGossip = schedule!.kind === 'gossip';
    this.numbers = trials * (1 + edges.reduce((most, [, l]) => Math.max(most, l), 0));
    this.kept = Math.min(KEPT.rounds, Math.ceil(KEPT.numbers / this.numbers));
    this.order = new Int32Array(edges.length);
    this.draw = drawsOf(seed, 'schedule', schedule!.kind);
  }

  /** Writes for each trial whether two agents are a pair. */
  mark(out: Uint8Array, round: number, k: number, l: number): void {
    const { trials, edges } = this;
    const partners = this.isGossip ? undefined : this.matchingOf(round);
    for (let trial = 0; trial < trials; trial++) {
      if (partners) out[trial] = Number(partners[k * trials + trial] === l);
      else {
        const edge = edges[Math.floor(this.draw(round, trial) * edges.length)];
        out[trial] = Number(edge[0] === Math.min(k, l) && edge[1] === Math.max(k, l));
      }
    }
  }

  private matchingOf(round: number): Int32Array {
    const matching = (this.matchings[round % this.kept] ??= {
      round: -1,
      partners: new Int32Array(this.numbers),
    });
    if (matching.round !== round) {
      matching.round = round;
      matching.partners.fill(-1);
      for (let trial = 0; trial < this.trials; trial++) this.match(matching.partners, round, trial);
    }
    return matching.partners;
  }

  private match(partners: Int32Array, round: number, trial: number): void {
    const { order, draw, edges, trials } = this;
    // A uniform shuffle, built from the inside out.
    for (let i = 0; i < order.length; i++) {
      const place = Math.floor(draw(round, trial, i) * (i + 1));
      order[i] = order[place];
      order[place] = i;
    }
    for (const edge of order) {
      const [k, l] = edges[edge];
      if (partners[k * trials + trial] >= 0 || partners[l * trials + trial] >= 0) continue;
      partners[k * trials + trial] = l;
      partners[l * trials + trial] = k;
    }
  }
}

const shared = new WeakMap<RunSettings, Pairing>();

/** The agents of a simulation share one, since it takes the whole graph. */
export const pairingOf = (settings: RunSettings) =>
  shared.get(settings) ?? shared.set(settings, new Pairing(settings)).get(settings)!;
