/** What `peergrad validate` and `POST /api/validate` say that they understood. */
import type { ValidationReport } from '../core/status.js';
import { warningsOf, type ExperimentPlan } from './plan.js';
import type { Prepared } from './prepared.js';
import { notesOf, summaryOfGraph } from './result.js';
import { describeTable } from './table-model.js';

function marksOf({ runPlans }: ExperimentPlan): ValidationReport['marks'] {
  const all = runPlans.flatMap(({ warnings, unchecked }) => [
    ...warnings.map((it) => ({ kind: 'warning' as const, ...it })),
    ...(unchecked ? [{ kind: 'unchecked' as const, ...unchecked }] : []),
  ]);
  return [...new Map(all.map((mark) => [JSON.stringify(mark), mark])).values()];
}

export function validationReportOf(
  experimentPlan: ExperimentPlan,
  prepared?: Prepared[],
): ValidationReport {
  const { experiment, runPlans } = experimentPlan;
  const first = prepared?.[0];
  return {
    experiment,
    graph: summaryOfGraph(runPlans[0].graph),
    agents: Math.max(...runPlans.map(({ graph }) => graph.agents.length)),
    runs: runPlans.map(({ algorithm, parameters }) => ({ label: algorithm.label, parameters })),
    dimension: first?.dimension,
    data: first?.summaries
      ? describeTable(
          first.setup.table!,
          first.summaries,
          first.setup.agents,
          first.setup.holdoutDraws,
        )
      : [],
    notes: notesOf(experimentPlan, prepared),
    warnings: warningsOf(experimentPlan),
    marks: marksOf(experimentPlan),
  };
}
