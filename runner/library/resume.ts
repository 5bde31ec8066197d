/** What an interrupted experiment has done already. */
import { isDeepStrictEqual } from 'node:util';
import { fileSettingsSchema } from '../../core/data/file-settings.js';
import { without } from '../../core/data/layout-names.js';
import type { Experiment } from '../../core/experiment/types.js';
import type { Result } from '../../core/result.js';
import { hasEnded } from '../../core/run-status.js';
import type { Finished } from '../experiment-runner.js';
import { pluginsOf, type ExperimentPlan } from '../plan.js';
import type { ReplayRecord } from '../record.js';
import { environment } from '../result.js';

export interface Stored {
  result: Result;
  record: ReplayRecord;
}

/** With each algorithm's place for its label, and no name, since neither has a part in a run. */
function unlabelled({ algorithms, sweep = {}, ...rest }: Experiment) {
  const prefixes = algorithms.map(({ label }) => `algorithms.${label}.`);
  const longestFirst = prefixes.toSorted((a, b) => b.length - a.length);
  const byPlace = (path: string) => {
    const prefix = longestFirst.find((it) => path.startsWith(it));
    return prefix ? [prefixes.indexOf(prefix), path.slice(prefix.length)] : path;
  };
  return {
    ...rest,
    name: undefined,
    // A result has the settings that were sniffed. Any that change the rows show in their fingerprints.
    data: without(rest.data, Object.keys(fileSettingsSchema.shape)),
    algorithms: algorithms.map((it) => ({ ...it, label: undefined })),
    // As a list, since the order of a sweep's fields decides the order of its runs.
    sweep: Object.entries(sweep).map(([path, values]) => [byPlace(path), values]),
  };
}

/** By their places. There are none unless it is this experiment, by this release on this engine, and a run did not end. */
export function endedRuns(
  { result, record }: Stored,
  experimentPlan: ExperimentPlan,
  engine: Result['engine'],
): Map<number, Finished> {
  const { experiment, runPlans } = experimentPlan;
  const now = [engine, environment, pluginsOf(experimentPlan), unlabelled(experiment)];
  const then = [result.engine, result.environment, result.plugins, unlabelled(result.experiment)];
  const paired =
    isDeepStrictEqual(record.experiment, result.experiment) &&
    result.runs.length === runPlans.length;
  if (JSON.stringify(now) !== JSON.stringify(then) || !paired || result.runs.every(hasEnded))
    return new Map();
  return new Map(
    result.runs.flatMap((run, i) => {
      const { algorithm, parameters } = runPlans[i];
      const relabelled = { ...run, label: algorithm.label, parameters };
      // A stream's rows are those of one command.
      return hasEnded(run) && record.runs[i] && !record.runs[i].stream
        ? [[i, { result: relabelled, record: record.runs[i] }]]
        : [];
    }),
  );
}
