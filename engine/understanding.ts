/** What `peergrad validate` and `POST /api/validate` say that they understood. */
import { heldOutRows } from '../core/data/holdout.js';
import { describeTable } from '../core/data/table-model.js';
import type { Understanding } from '../core/status.js';
import type { Prepared } from './prepare.js';
import { summaryOfGraph } from './result.js';
import { warningsOf, type Study } from './study.js';

export function understandingOf(study: Study, prepared?: Prepared[]): Understanding {
  const { experiment, subjects } = study;
  const first = prepared?.[0];
  const notes = [...subjects.map(({ graph }) => graph), ...(prepared ?? [])].flatMap(
    (it) => it.notes,
  );
  return {
    experiment,
    graph: summaryOfGraph(subjects[0].graph),
    runs: subjects.map(({ algorithm, parameters }) => ({ label: algorithm.label, parameters })),
    dimension: first?.dimension,
    data: first?.surveys
      ? describeTable(
          first.setup.table!,
          first.surveys,
          first.setup.agents,
          heldOutRows(first.surveys, first.setup.holdoutDraws),
        )
      : [],
    notes: [...new Set(notes)],
    warnings: warningsOf(study),
  };
}
