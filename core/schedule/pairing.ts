import type { RunSettings } from '../agent/settings.js';
import { drawsOf, type Draws } from '../draws.js';

/** Pairs agents off along the edges: one pair under `gossip`, and as many as fit under `matching`. */
class Pairing {
  /** By agent, and then by trial. It is −1 for an agent that has none. */
  private readonly partners: Int32Array;
  private readonly order: Int32Array;
  private readonly draw: Draws;
  private iteration = -1;

  constructor(private readonly settings: RunSettings) {
    const { seed, trials, edges, schedule } = settings;
    const agents = 1 + edges!.reduce((most, [, l]) => Math.max(most, l), 0);
    this.partners = new Int32Array(agents * trials);
    this.order = new Int32Array(edges!.length);
    this.draw = drawsOf(seed, 'schedule', schedule!.kind);
  }

  /** By trial. */
  partnersOf(k: number, iteration: number): Int32Array {
    const { trials } = this.settings;
    if (iteration !== this.iteration) {
      this.iteration = iteration;
      this.partners.fill(-1);
      for (let trial = 0; trial < trials; trial++) this.pair(trial);
    }
    return this.partners.subarray(k * trials, (k + 1) * trials);
  }

  private pair(trial: number): void {
    const { order, draw, iteration } = this;
    const { length } = order;
    if (this.settings.schedule!.kind === 'gossip')
      return this.join(Math.floor(draw(iteration, trial) * length), trial);
    // A uniform shuffle, built from the inside out.
    for (let i = 0; i < length; i++) {
      const place = Math.floor(draw(iteration, trial, i) * (i + 1));
      order[i] = order[place];
      order[place] = i;
    }
    for (const edge of order) this.join(edge, trial);
  }

  private join(edge: number, trial: number): void {
    const { partners } = this;
    const { edges, trials } = this.settings;
    const [k, l] = edges![edge];
    if (partners[k * trials + trial] >= 0 || partners[l * trials + trial] >= 0) return;
    partners[k * trials + trial] = l;
    partners[l * trials + trial] = k;
  }
}

const shared = new WeakMap<RunSettings, Pairing>();

/** The agents of a simulation share one, since it takes the whole graph. */
export const pairingOf = (settings: RunSettings) =>
  shared.get(settings) ?? shared.set(settings, new Pairing(settings)).get(settings)!;
