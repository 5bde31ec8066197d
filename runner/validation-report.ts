/** What `peergrad validate` and `POST /api/validate` say that they understood. */
import { testRowsOf } from '../core/data/test-rows.js';
import type { ValidationReport } from '../core/status.js';
import { warningsOf, type ExperimentPlan } from './plan.js';
import type { Prepared } from './prepared.js';
import { notesOf, summaryOfGraph } from './result.js';
import { describeTable } from './table-model.js';

export function validationReportOf(
  experimentPlan: ExperimentPlan,
  prepared?: Prepared[],
): ValidationReport {
  const { experiment, runPlans } = experimentPlan;
  const first = prepared?.[0];
  return {
    experiment,
    graph: summaryOfGraph(runPlans[0].graph),
    runs: runPlans.map(({ algorithm, parameters }) => ({ label: algorithm.label, parameters })),
    dimension: first?.dimension,
    data: first?.summaries
      ? describeTable(
          first.setup.table!,
          first.summaries,
          first.setup.agents,
          testRowsOf(first.summaries, first.setup.holdoutDraws)?.count ?? 0,
        )
      : [],
    notes: notesOf(experimentPlan, prepared),
    warnings: warningsOf(experimentPlan),
  };
}
