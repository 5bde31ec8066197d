/** What `peergrad validate` and `POST /api/validate` say that they understood. */
import { isByClass } from '../core/data/table-fields.js';
import { isFile } from '../core/experiment/types.js';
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

/** Only a split that is drawn needs saying, since its seed may not be the experiment's. */
function describeData({ setup, summaries }: Prepared): string[] {
  if (!summaries) return [];
  const { table, agents, holdoutDraws, data, seed } = setup;
  const lines = describeTable(table!, summaries, agents, holdoutDraws);
  if (!isFile(data) || !(data.split === 'shuffled' || isByClass(data.split))) return lines;
  const how = data.split === 'shuffled' ? data.split : Object.entries(data.split!)[0].join(' = ');
  return [...lines, `Split: ${how}, drawn with splitSeed ${seed}`];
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
    data: first ? describeData(first) : [],
    notes: notesOf(experimentPlan, prepared),
    warnings: warningsOf(experimentPlan),
    marks: marksOf(experimentPlan),
  };
}
