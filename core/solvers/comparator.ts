import type { MaybeYield } from '../maybe-yield.js';
import { counted } from '../text.js';
import { Barrier } from './barrier.js';
import { describeRegion, type Region } from './constraints.js';
import { askingOnce, lossesAt, unstack } from './losses.js';
import { lossScale, optimalityResidual, scalesAt } from './optimality.js';
import type { Oracle } from './types.js';

/** The Newton matrix is stored whole, with a row for each unknown. */
const UNKNOWNS = 2000;
const EDGES = 50_000;
const ITERATIONS = 400;
/** The residual that the solver aims for, and the one past which it has failed. */
const AIM = 1e-9;
const ACCEPTED = 1e-6;

/** Why the comparator is too large to find, if it is. */
export function comparatorRefusal(size: {
  agents: number;
  dimension: number;
  edges: number;
}): string | undefined {
  const unknowns = size.agents * size.dimension;
  if (unknowns <= UNKNOWNS && size.edges <= EDGES) return undefined;
  return (
    `regret needs a comparator, which is found for up to ${counted(UNKNOWNS, 'unknown')} ` +
    `(agents × dimension) and ${counted(EDGES, 'edge')}; this experiment has ` +
    `${counted(unknowns, 'unknown')} and ${counted(size.edges, 'edge')}`
  );
}

/**
 * x*: minimizes Σ_i F_i(x_i) in the domain, under ‖x_i − x_j‖² ≤ γ_ij on every edge, by an
 * interior-point method. Every point that it tries is feasible.
 */
export async function findComparator(
  oracle: Oracle,
  problem: Region & { quadratic: boolean },
  maybeYield: MaybeYield,
): Promise<{ points: Float64Array[]; residual: number }> {
  const region = describeRegion(problem);
  const ask = problem.quadratic ? askingOnce(oracle) : oracle;
  const evaluate = (x: Float64Array) => lossesAt(ask, x, problem.dimension);
  const first = await evaluate(region.inside);
  const scales = scalesAt(first);
  const count = Math.max(1, region.constraints.length);
  const barrier = new Barrier(first, scales, region.constraints, region.pinned, maybeYield);
  const check = () => optimalityResidual(barrier.losses, barrier.multipliers, region, scales);

  for (let iteration = 0, polished = 0; iteration < ITERATIONS; iteration++) {
    await barrier.linearize();
    // On the central path the duality gap is μ for each constraint.
    const lastMu = (AIM * lossScale(barrier.losses, scales)) / count / 4;
    let step = barrier.newtonStep();
    const centred = step.decrement <= barrier.mu * Math.sqrt(count);
    const finishing = centred && barrier.mu <= 2 * lastMu;
    if (centred && !finishing) {
      barrier.mu = Math.max(lastMu, barrier.mu / 10);
      step = barrier.newtonStep();
    }
    if (!(await barrier.advance(step, evaluate))) break;
    if (finishing && (check() <= AIM || ++polished > 10)) break;
  }
  const residual = check();
  if (!(residual <= ACCEPTED)) {
    throw new Error(
      `the comparator did not converge: its optimality residual is ${residual.toExponential(1)}, ` +
        `above ${ACCEPTED.toExponential()}`,
    );
  }
  return { points: unstack(barrier.losses.x, problem.dimension), residual };
}
