import { LIMITS } from '../limits.js';
import { exp, log } from '../math.js';
import type { DelayLaw } from './delay-schema.js';
import { onceFor } from '../once.js';
import type { Random } from '../random.js';

function draw(law: DelayLaw, random: Random): number {
  switch (law.kind) {
    case 'constant':
      return law.ms;
    case 'uniform':
      return law.minMs + (law.maxMs - law.minMs) * random.uniform();
    case 'normal':
      return Math.max(0, law.meanMs + law.stdMs * random.normal());
    case 'exponential':
      return -law.meanMs * log(1 - random.uniform());
    case 'lognormal':
      return law.medianMs * exp(law.sigma * random.normal());
    case 'pareto':
      return law.minMs * exp(-log(1 - random.uniform()) / law.shape);
  }
}

export const drawDelay = (law: DelayLaw, random: Random) =>
  Math.min(draw(law, random), LIMITS.delayMs);

export const leastDelay = (law: DelayLaw) =>
  law.kind === 'constant' ? law.ms : 'minMs' in law ? law.minMs : 0;

/** E max(0, X) for a normal X, by the midpoint rule over ±8 deviations. */
function clippedMean(mean: number, deviation: number): number {
  const step = 1 / 32;
  let sum = 0;
  for (let z = -8 + step / 2; z < 8; z += step) {
    sum += Math.max(0, mean + deviation * z) * exp(-0.5 * z * z);
  }
  return (sum * step) / Math.sqrt(2 * Math.PI);
}

export const meanDelay = onceFor((law: DelayLaw): number => {
  switch (law.kind) {
    case 'constant':
      return law.ms;
    case 'uniform':
      return (law.minMs + law.maxMs) / 2;
    case 'normal':
      return law.meanMs >= 6 * law.stdMs ? law.meanMs : clippedMean(law.meanMs, law.stdMs);
    case 'exponential':
      return law.meanMs;
    case 'lognormal':
      return law.medianMs * exp((law.sigma * law.sigma) / 2);
    case 'pareto':
      return (law.minMs * law.shape) / (law.shape - 1);
  }
});
