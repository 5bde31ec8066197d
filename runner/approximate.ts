/** The approximate steady state of a run on a file, from what its agents say of their costs at w°. */
import { horizonOf } from '../core/experiment/length.js';
import { shiftableIn } from '../core/data/problem.js';
import { stepAt } from '../core/experiment/step.js';
import type { MaybeYield } from '../core/maybe-yield.js';
import { addCurvature } from '../core/solvers/gauge.js';
import { counted } from '../core/text.js';
import { linearizedSteadyMsd, statesOf, type AtOptimum } from '../core/theory/linearized.js';
import { whyNoApproximation } from '../core/theory/scope.js';
import type { Approximation } from '../core/theory/types.js';
import type { Backend } from './backend.js';
import { oracleOf } from './optimum.js';
import type { RunPlan } from './plan.js';
import type { Prepared } from './prepared.js';

/**
 * The work grows with the cube of the states, and with rows × M². It is bounded by size and not by the
 * clock, so that every machine gives the same verdict. An algorithm's runs share a few seconds, and ten times that in `predict`.
 */
const EFFORTS = {
  run: { states: 640, products: 1e9 },
  predict: { states: 1400, products: 1e10 },
};

/** Runs on one problem share them. */
const answered = new WeakMap<Prepared, AtOptimum[]>();

async function atOptimum(
  prepared: Prepared,
  { catalogue }: RunPlan,
  backend: Backend,
): Promise<AtOptimum[]> {
  if (!answered.has(prepared)) {
    const { setup, optimum } = prepared;
    const points = setup.agents.map(() => optimum!);
    const costs = await oracleOf(backend, setup)(points, true);
    // Nothing moves the iterates along that direction, but a flat one would keep the sums from fading.
    const shiftable = shiftableIn(setup, catalogue);
    for (const { hessian } of costs) addCurvature(hessian!, shiftable, setup.cost.l2);
    const noises = await backend.ask(setup, { kind: 'covariance' }, points);
    answered.set(
      prepared,
      costs.map(({ gradient, hessian }, k) => ({
        gradient,
        hessian: hessian!,
        covariance: noises[k].vectors[0],
      })),
    );
  }
  return answered.get(prepared)!;
}

export function whyTooLarge(
  plan: RunPlan,
  { dimension, summaries }: Prepared,
  effort: keyof typeof EFFORTS,
) {
  const states = statesOf(plan, dimension);
  const rows = summaries!.reduce((sum, it) => sum + it.rows!, 0);
  const { variants } = plan;
  const fits = (limits: typeof EFFORTS.run) =>
    variants * (states / limits.states) ** 3 <= 1 &&
    variants * rows * dimension * dimension <= limits.products;
  if (fits(EFFORTS[effort])) return undefined;
  const size = `with ${counted(states, 'state')} and ${counted(rows, 'row')}${variants > 1 ? ` in each of ${counted(variants, 'run')}` : ''}`;
  return fits(EFFORTS.predict)
    ? `it would take too long after a run, ${size}. Try peergrad predict`
    : `it is too large to compute, ${size}`;
}

export async function approximate(
  plan: RunPlan,
  prepared: Prepared,
  backend: Backend,
  effort: keyof typeof EFFORTS,
  maybeYield: MaybeYield,
): Promise<Approximation> {
  const noApproximation =
    whyNoApproximation(plan) ??
    whyTooLarge(plan, prepared, effort) ??
    (prepared.optimum
      ? undefined
      : `it needs a w°, and there is none${effort === 'predict' ? `: ${prepared.noOptimum}` : ''}`);
  if (noApproximation) return { noApproximation };
  const stepSize = stepAt(plan.algorithm.stepSize, 0, horizonOf(plan.experiment));
  const msd = await linearizedSteadyMsd(
    plan,
    await atOptimum(prepared, plan, backend),
    stepSize,
    maybeYield,
  );
  return msd === null
    ? { noApproximation: 'near w° the recursion does not settle at this step' }
    : { approximateSteadyStateMsd: msd };
}
