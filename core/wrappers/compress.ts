import type { Inbox } from '../agent/inbox.js';
import type { PublicCopies } from '../compression/public-copies.js';
import type { Received } from '../plugin.js';
import type { Need } from './types.js';

export const needs: Need[] = ['links', 'mixing', 'every message'];

/** A compressor is fine if it loses no more than this share of a vector's square. */
export const FINE = 0.95;

/**
 * A γ that is stable for a compressor whose contraction is δ. Averaging under `random-k` is mean-square
 * stable while γ (1 − λ_min) < 2δ / (2 − δ), and no graph has λ_min under −1.
 */
export const consensusStepFor = (contraction: number) =>
  contraction >= FINE ? 1 : Number((contraction / 2).toPrecision(2));

const refuse = (call: string) => (): never => {
  throw new Error(
    `compress needs an algorithm that only mixes, and this one calls received.${call}`,
  );
};

/** mix(v) = v + γ (Σ_l a_lk v̂_l − v̂), where the inbox has the public copies v̂. */
export const withCompression = (inbox: Inbox, copies: PublicCopies, gamma: number): Received => ({
  mix(out, field = 0) {
    inbox.mix(out, field);
    const { layout } = inbox;
    const [exact, own] = [copies.exact[layout.exchange], copies.copyOf(layout)];
    for (let i = 0, at = layout.starts[field]; i < out.length; i++, at++)
      out[i] = exact[at] + gamma * (out[i] - own[at]);
  },
  push: refuse('push'),
  from: refuse('from'),
  has: (j, trial) => inbox.has(j, trial),
  weight: (j, trial) => inbox.weight(j, trial),
  age: (j, trial) => inbox.age(j, trial),
});
