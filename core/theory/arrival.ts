import type { MaybeYield } from '../maybe-yield.js';
import { total } from './mean.js';
import type { Model } from './model.js';
import { largestStep, steadyMsd } from './steady.js';
import { Trajectory } from './trajectory.js';

/** Crossing a level needs fewer digits than a curve does. */
const EFFORT = { tolerance: 1e-6, work: 2e9 };
const HORIZON = 1e13;
const GOLDEN = (3 - Math.sqrt(5)) / 2;

/** The iteration from which the MSD stays `inside`; Infinity if none was found by `latest`. */
export async function arrival(
  model: Model,
  stepSize: number,
  inside: (msd: number) => boolean,
  maybeYield: MaybeYield,
  latest = HORIZON,
): Promise<number> {
  const trajectory = new Trajectory(model, stepSize, EFFORT, maybeYield);
  const after = (iteration: number) => iteration + 1 + Math.floor(iteration / 200);
  // To have stayed is to be inside for as long again, and for a few of the centroid's time constants.
  const watch = 20 + 4 / (stepSize * model.curvature);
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

/** The step under `limit` whose MSD is soonest at or under `msd` for good, or null if none is. */
export async function soonestStep(
  model: Model,
  limit: number,
  msd: number,
  maybeYield: MaybeYield,
) {
  const reaches = async (step: number) => ((await steadyMsd(model, step, maybeYield)) ?? NaN) < msd;
  const ceiling = limit > 0 ? await largestStep(limit, reaches) : 0;
  if (ceiling === 0) return null;
  let best = { stepSize: ceiling, iterations: Infinity };
  const attempt = async (stepSize: number) => {
    if (!(await reaches(stepSize))) return Infinity;
    const latest = Math.min(HORIZON, 2 * best.iterations);
    const iterations = await arrival(model, stepSize, (it) => it <= msd, maybeYield, latest);
    if (iterations < best.iterations) best = { stepSize, iterations };
    return iterations;
  };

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
