/**
 * Brings results and records of format version 1 up to date, once, where they are read. What was measured
 * stays as it is, and what a run did is stated in today's settings.
 */
import { setPath } from '../core/experiment/paths.js';
import type { Experiment } from '../core/experiment/types.js';
import { RESULT_FORMAT_VERSION, type Result, type RunResult } from '../core/result.js';
import { concluded } from './conclusion.js';
import { REPLAY_FORMAT_VERSION, type ReplayRecord, type RunRecord } from './record.js';
import {
  readingInResult,
  readsOneTable,
  UNKNOWN_READING,
  withOldColumns,
  type OldReading,
} from './upgrade-columns.js';
import { hadDenseSums, withOldDefaults } from './upgrade-settings.js';

/** Figures that version 1 defined in another way. */
interface Redefinition {
  fields: string[];
  applies(run: RunResult, experiment: Experiment): unknown;
  note?: string;
}

/** Only the first release wrote no `wireBytes`: it had them in `bytes`. */
const isFirst = (run: RunResult) => run.wireBytes === undefined;

function isPeriodic({ label }: RunResult, { algorithms, schedule }: Experiment): boolean {
  const localSteps = Number(algorithms.find((it) => it.label === label)?.localSteps);
  return localSteps > 1 || schedule?.kind === 'sequence' || schedule?.kind === 'one-peer';
}

function namesFractions({ model, classes = [] }: RunResult): boolean {
  const columns = (model?.classes?.[0] ?? model)?.coefficients.map(({ column }) => column) ?? [];
  const labels = [...classes, ...Object.values(model?.labels ?? {})];
  return [...labels, ...columns.filter((it) => it.includes('='))].some((it) => /\d\.\d/.test(it));
}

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
  {
    fields: ['messages', 'bytes', 'bytesSent', 'wireBytes', 'reached'],
    applies: (run) => run.algorithm === 'online-gradient' && run.messages > 0,
    note: 'An earlier release stored it, so its traffic and seconds include the messages that only measured its discrepancy.',
  },
  {
    fields: ['messages', 'bytes', 'bytesSent', 'wireBytes', 'reached'],
    applies: (run) => run.outsideGraph,
    note: "An earlier release stored it, so its traffic and seconds leave out the hub's links.",
  },
  {
    fields: ['discrepancy', 'staleness'],
    applies: (run) => run.discrepancy && run.messages === 0 && run.agents.length > 1,
    note: 'An earlier release stored it, and measured no discrepancy for an algorithm that sends nothing.',
  },
  // It wrote 0.5 for a label or a category's value that the file has as 0.50.
  { fields: ['classes', 'labels', 'column'], applies: namesFractions },
  { fields: ['bands'], applies: (run) => run.bands },
  { fields: ['steadyState'], applies: (run) => run.steadyState },
  {
    fields: [],
    applies: (run, experiment) => run.status === 'completed' && isPeriodic(run, experiment),
    note: 'An earlier release stored it, so its samples and levels may show only one phase of its period. Run it again.',
  },
];

export function upgradeExperiment(
  experiment: Experiment,
  reading: OldReading,
  denseSums = false,
): Experiment {
  const data = withOldColumns(
    experiment.data,
    readsOneTable(experiment) ? reading : UNKNOWN_READING,
  );
  return withOldDefaults({ ...experiment, data }, denseSums);
}

/** `swept` is the experiment as version 1 stored it, and `optimum` is the run's w°. */
export function upgradeRun(
  stored: RunResult,
  swept: Experiment,
  optimum?: number[] | null,
): RunResult {
  const experiment = structuredClone(swept);
  for (const [path, value] of Object.entries(stored.parameters)) setPath(experiment, path, value);
  const notes = stored.notes.filter((note) => !note.startsWith('Where agentsPresent is 0'));
  const unstable = notes.some((note) => note.endsWith('its expected MSD grows without bound.'));
  const run = concluded({ ...stored, notes, ...(unstable && { unstable }) }, experiment, optimum);
  const found = REDEFINITIONS.filter(({ applies }) => applies(run, experiment));
  run.wireBytes ??= run.bytes;
  if (found.length === 0) return run;
  return {
    ...run,
    notes: [...run.notes, ...found.flatMap(({ note }) => note ?? [])],
    redefined: [...new Set(found.flatMap(({ fields }) => fields))],
  };
}

export function upgradeRunRecord(record: RunRecord | null): RunRecord | null {
  return record && { ...record, spacing: 'even' };
}

export function upgradeResult(result: Result): Result {
  return {
    ...result,
    formatVersion: RESULT_FORMAT_VERSION,
    experiment: upgradeExperiment(result.experiment, readingInResult(result)),
    runs: result.runs.map((run) =>
      upgradeRun(run, result.experiment, run.optimum ?? result.optimum),
    ),
  };
}

export function upgradeRecord(record: ReplayRecord, reading: OldReading): ReplayRecord {
  return {
    ...record,
    formatVersion: REPLAY_FORMAT_VERSION,
    upgraded: true,
    experiment: upgradeExperiment(record.experiment, reading, hadDenseSums(record.runs)),
    runs: record.runs.map(upgradeRunRecord),
  };
}
