import type { Loss } from './schema.js';

/**
 * The chance of losing a transmission, given the fate of the one before. Bursts are Gilbert's
 * two-state chain, with the asked rate in the long run and the asked mean length.
 */
export function lossChance(loss: Loss, lastLost: boolean): number {
  if (typeof loss === 'number') return loss;
  const recovery = 1 / loss.meanLength;
  return lastLost ? 1 - recovery : (recovery * loss.rate) / (1 - loss.rate);
}
