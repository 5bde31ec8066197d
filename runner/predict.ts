import { InputError } from '../core/errors.js';
import { isFile } from '../core/experiment/types.js';
import type { MaybeYield } from '../core/maybe-yield.js';
import { predictRun } from '../core/theory/index.js';
import { whyNoApproximation } from '../core/theory/scope.js';
import type { Approximation, Prediction } from '../core/theory/types.js';
import { approximate, whyTooLarge } from './approximate.js';
import type { Backend } from './backend.js';
import { warningsOf, type ExperimentPlan, type RunPlan } from './plan.js';
import { prepare } from './prepare.js';
import type { Prepared } from './prepared.js';

/** Lends agents that can read some runs' files. An InputError says why there are none. */
export type WithAgents = <T>(
  runs: ExperimentPlan,
  work: (backend: Backend, id: string) => Promise<T>,
) => Promise<T>;

/** For each run. A prediction needs no data, so files that cannot be read cost it only this part. */
async function approximationsOf(
  experimentPlan: ExperimentPlan,
  withAgents: WithAgents,
  maybeYield: MaybeYield,
): Promise<(Approximation | undefined)[]> {
  const all = experimentPlan.runPlans;
  const wanted = all.filter((it) => isFile(it.experiment.data) && !whyNoApproximation(it));
  // A steady state does not depend on the start, so no agent need find its own minimizer.
  const runPlans = wanted.map((plan) => ({
    ...plan,
    experiment: { ...plan.experiment, start: 0, domain: undefined },
  }));
  const some = { ...experimentPlan, runPlans };
  const found = new Map<RunPlan, Approximation>();
  let unread: string | undefined;
  const solves = (agreed: Prepared, plans: RunPlan[]) =>
    plans.some((plan) => !whyTooLarge(plan, agreed, 'predict'));
  const work = async (backend: Backend, id: string) => {
    const prepared = await prepare(id, some, backend, maybeYield, [], solves);
    for (const [i, plan] of runPlans.entries())
      found.set(wanted[i], await approximate(plan, prepared[i], backend, 'predict', maybeYield));
  };
  try {
    if (runPlans.length > 0) await withAgents(some, work);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    unread = `the data was not read: ${error.message}`;
  }
  return all.map((plan) =>
    isFile(plan.experiment.data)
      ? (found.get(plan) ?? { noApproximation: whyNoApproximation(plan) ?? unread })
      : undefined,
  );
}

/** Theory alone, for every run of an experiment. */
export async function predictExperiment(
  experimentPlan: ExperimentPlan,
  targetDb: number | undefined,
  withAgents: WithAgents,
  maybeYield: MaybeYield,
): Promise<Prediction> {
  const approximations = await approximationsOf(experimentPlan, withAgents, maybeYield);
  const runs = [];
  for (const [i, plan] of experimentPlan.runPlans.entries()) {
    const exact = await predictRun(plan, plan.parameters, targetDb, maybeYield);
    runs.push({ ...exact, ...approximations[i] });
  }
  return { targetDb, runs, warnings: warningsOf(experimentPlan) };
}
