import type { MaybeYield } from '../maybe-yield.js';
import type { Sampler } from '../plugin.js';
import { Random } from '../random.js';

/**
 * Whether a sampler's rows depend on the round: the same draws then give another row than in round 0.
 * It tries the first `count` rounds, and as many spread evenly over any further `rounds`.
 */
export async function dependsOnRound(
  sampler: Sampler,
  { width, count, rounds }: { width: number; count: number; rounds: number },
  maybeYield: MaybeYield,
): Promise<boolean> {
  const [first, later] = [new Float64Array(width), new Float64Array(width)];
  const [random, twin] = [new Random(['drift']), new Random(['drift'])];
  const further = Math.max(0, rounds - count);
  const tries = Math.min(further, count);
  for (let i = 1; i < count + tries; i++) {
    const round = i < count ? i : count - 1 + Math.ceil(((i - count + 1) * further) / tries);
    twin.state.set(random.state);
    sampler.sample(first, 0, 0, random);
    sampler.sample(later, 0, round, twin);
    if (first.some((x, j) => !Object.is(x, later[j]))) return true;
    if (i % 256 === 0) await maybeYield();
  }
  return false;
}
