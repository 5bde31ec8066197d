/**
 * Brings results and records of format version 1 up to date, once, where they are read. What was measured
 * stays as it is, and what a run did is stated in today's settings.
 */
import type { Experiment } from '../core/experiment/types.js';
import { RESULT_FORMAT_VERSION, type Result, type RunResult } from '../core/result.js';
import { REPLAY_FORMAT_VERSION, type ReplayRecord, type RunRecord } from './record.js';

/** Figures that version 1 defined in another way. */
interface Redefinition {
  fields: string[];
  applies(run: RunResult, experiment: Experiment): unknown;
  note?: string;
}

/** Only the first release wrote no `wireBytes`. */
const isFirst = (run: RunResult) => run.wireBytes === undefined;

const REDEFINITIONS: Redefinition[] = [
  {
    fields: ['bytes', 'bytesSent'],
    applies: (run) => isFirst(run) && run.bands && run.bytes > 0,
    note: 'An earlier release stored it, so its bytes are those of all trials together.',
  },
  {
    fields: ['holdout'],
    applies: (run) => isFirst(run) && run.model?.holdout,
    note: "An earlier release stored it, so its held-out score is that of the agents' averaged model.",
  },
  {
    fields: ['distanceToTruth'],
    applies: (run) => isFirst(run) && run.model && run.distanceToTruth,
  },
];

/** For one that has been run, or begun. */
export function upgradeExperiment(experiment: Experiment): Experiment {
  return experiment;
}

/** `experiment` is as version 1 stored it. */
export function upgradeRun(run: RunResult, experiment: Experiment): RunResult {
  const found = REDEFINITIONS.filter(({ applies }) => applies(run, experiment));
  if (found.length === 0) return run;
  return {
    ...run,
    notes: [...run.notes, ...found.flatMap(({ note }) => note ?? [])],
    redefined: [...new Set(found.flatMap(({ fields }) => fields))],
  };
}

export function upgradeRunRecord(record: RunRecord | null): RunRecord | null {
  return record;
}

export function upgradeResult(result: Result): Result {
  return {
    ...result,
    formatVersion: RESULT_FORMAT_VERSION,
    experiment: upgradeExperiment(result.experiment),
    runs: result.runs.map((run) => upgradeRun(run, result.experiment)),
  };
}

export function upgradeRecord(record: ReplayRecord): ReplayRecord {
  return {
    ...record,
    formatVersion: REPLAY_FORMAT_VERSION,
    experiment: upgradeExperiment(record.experiment),
    runs: record.runs.map(upgradeRunRecord),
  };
}
