import type { MaybeYield } from '../core/maybe-yield.js';
import { predictRun } from '../core/theory/index.js';
import type { Prediction } from '../core/theory/types.js';
import { warningsOf, type ExperimentPlan } from './plan.js';

/** Theory alone, for every run of an experiment. */
export async function predictExperiment(
  experimentPlan: ExperimentPlan,
  targetDb: number | undefined,
  maybeYield: MaybeYield,
): Promise<Prediction> {
  const runs = [];
  for (const plan of experimentPlan.runPlans)
    runs.push(await predictRun(plan, plan.parameters, targetDb, maybeYield));
  return { targetDb, runs, warnings: warningsOf(experimentPlan) };
}
