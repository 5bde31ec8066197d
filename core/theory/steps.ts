/** Searches over the step size. */
import type { Recursion } from './recursion.js';

export const GOLDEN = (3 - Math.sqrt(5)) / 2;

/** The largest step under `above` that passes a test which small steps pass; 0 if none does. */
export async function largestStep(above: number, passes: (step: number) => Promise<boolean>) {
  let [low, high] = [above / 2, above];
  for (; !(await passes(low)); [low, high] = [low / 2, low]) {
    if (low < 1e-12 * above) return 0;
  }
  while (high - low > 1e-6 * low) {
    const middle = (low + high) / 2;
    if (await passes(middle)) low = middle;
    else high = middle;
  }
  return low;
}

/** The centroid alone is unstable from 2 / σ_h². */
export const largestStableStep = (recursion: Recursion) =>
  largestStep(2 / recursion.curvature, (step) => recursion.isStable(step));

/** Under drift, where a small step lags and a large one is noisy: that with the lowest steady MSD. */
export async function bestTrackingStep(recursion: Recursion, limit: number) {
  const at = async (stepSize: number) => ({
    stepSize,
    steadyStateMsd: (await recursion.steadyMsd(stepSize)) ?? Infinity,
  });
  let best = await at(limit / 2);
  for (let halved; best.stepSize > 1e-12 * limit; best = halved) {
    halved = await at(best.stepSize / 2);
    if (!(halved.steadyStateMsd < best.steadyStateMsd)) break;
  }
  for (let [low, high] = [best.stepSize / 2, 2 * best.stepSize]; high - low > 1e-3 * low;) {
    const centre = best.stepSize;
    let beaten = await at(
      centre + GOLDEN * (high - centre > centre - low ? high - centre : low - centre),
    );
    if (beaten.steadyStateMsd < best.steadyStateMsd) [best, beaten] = [beaten, best];
    if (beaten.stepSize < best.stepSize) low = beaten.stepSize;
    else high = beaten.stepSize;
  }
  return best;
}
