import type { MaybeYield } from '../maybe-yield.js';
import { total } from './mean.js';
import type { Recursion } from './recursion.js';
import { GOLDEN, largestStep } from './steps.js';

/** Crossing a level needs fewer digits than a curve does. */
const EFFORT = { tolerance: 1e-6, work: 2e9 };
const HORIZON = 1e13;

/** The iteration from which the MSD stays `inside`; Infinity if none was found by `latest`. */
export async function arrival(
  recursion: Recursion,
  stepSize: number,
  inside: (msd: number) => boolean,
  maybeYield: MaybeYield,
  latest = HORIZON,
): Promise<number> {
  const trajectory = recursion.trajectory(stepSize, EFFORT);
  const after = (iteration: number) => iteration + 1 + Math.floor(iteration / 200);
  // To have stayed is to be inside for as long again, and for a few of the centroid's time constants.
  const watch = 20 + 4 / (stepSize * recursion.curvature);
  let outside = -1;
  for (let iteration = 0; iteration < 2 * outside + watch; iteration = after(iteration)) {
    const split = await trajectory.at(iteration);
    if (!split || outside > latest) return Infinity;
    if (!inside(total(split))) outside = iteration;
    await maybeYield();
  }
  let arrived = outside < 0 ? 0 : after(outside);
  while (arrived - outside > 1) {
    const middle = Math.floor((outside + arrived) / 2);
    if (inside(total((await trajectory.at(middle))!))) arrived = middle;
    else outside = middle;
  }
  return arrived;
}

/**
 * The step under `limit` whose MSD is soonest at or under `msd` for good, or null if none is. Under
 * drift small steps miss it too, and `surest` is the one with the lowest steady MSD.
 */
export async function soonestStep(
  recursion: Recursion,
  limit: number,
  msd: number,
  maybeYield: MaybeYield,
  surest = 0,
) {
  const reaches = async (step: number) => ((await recursion.steadyMsd(step)) ?? NaN) < msd;
  const ceiling =
    limit > 0 ? await largestStep(limit, async (it) => it <= surest || reaches(it)) : 0;
  if (ceiling === 0) return null;
  let best = { stepSize: ceiling, iterations: Infinity };
  const attempt = async (stepSize: number) => {
    if (!(await reaches(stepSize))) return Infinity;
    const latest = Math.min(HORIZON, 2 * best.iterations);
    const iterations = await arrival(recursion, stepSize, (it) => it <= msd, maybeYield, latest);
    if (iterations < best.iterations) best = { stepSize, iterations };
    return iterations;
  };

  if (surest > 0 && (await attempt(surest)) === Infinity) return null;
  // The time grows toward the ceiling, where the target is barely met, and toward small steps.
  for (let step = 0.8 * ceiling, tries = 0; tries < 16; step /= 2, tries++) {
    if ((await attempt(step)) > 1.2 * best.iterations || best.iterations === 0) break;
  }
  if (best.iterations === Infinity) return null;
  let [low, high] = [best.stepSize / 2, Math.min(2 * best.stepSize, ceiling)];
  while (high - low > 0.002 * low && best.iterations > 0) {
    const centre = best.stepSize;
    const step = centre + GOLDEN * (high - centre > centre - low ? high - centre : low - centre);
    await attempt(step);
    const beaten = best.stepSize === step ? centre : step;
    if (beaten < best.stepSize) low = beaten;
    else high = beaten;
  }
  return best;
}
