/** What an interrupted sweep has done already. */
import { isDeepStrictEqual } from 'node:util';
import type { Result } from '../core/result.js';
import { hasEnded } from '../core/run-status.js';
import type { Finished } from '../runner/experiment-runner.js';
import { pluginsOf, type ExperimentPlan } from '../runner/plan.js';
import type { ReplayRecord } from '../runner/record.js';
import { environment } from '../runner/result.js';

const IMPORTS_FILE = /\b(from|import|require)\s*\(?\s*['"`](\.|\/|file:)/;

export interface Stored {
  result: Result;
  record: ReplayRecord;
}

/** By their places. There are none unless it is this very sweep, by this release on this engine, and was interrupted. */
export function endedRuns(
  { result, record }: Stored,
  experimentPlan: ExperimentPlan,
  engine: Result['engine'],
): Map<number, Finished> {
  const { experiment, runPlans } = experimentPlan;
  const now = { engine, environment, experiment, plugins: pluginsOf(experimentPlan) };
  // In text, since the order of a sweep's fields decides the order of its runs.
  const same = Object.entries(now).every(
    ([key, value]) => JSON.stringify(value) === JSON.stringify(result[key as 'engine']),
  );
  const paired =
    isDeepStrictEqual(record.experiment, result.experiment) &&
    result.runs.length === runPlans.length;
  const interrupted = result.runs.some(({ status }) => status === 'cancelled');
  // A plugin's digest covers its own file alone, so a change in one that it imports would pass unseen.
  const unseen = experimentPlan.catalogue.files.some(({ source }) => IMPORTS_FILE.test(source));
  if (!same || !paired || !interrupted || unseen) return new Map();
  return new Map(
    result.runs.flatMap((run, i) =>
      // A stream's rows are those of one command.
      hasEnded(run) && record.runs[i] && !record.runs[i].stream
        ? [[i, { result: run, record: record.runs[i] }]]
        : [],
    ),
  );
}
