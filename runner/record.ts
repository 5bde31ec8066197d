/** `replay.json`: all that is needed to repeat an experiment's runs bit for bit. */
import { promisify } from 'node:util';
import { deflate } from 'node:zlib';
import type { Setup } from '../formats/agent-data/queries.js';
import type { AbsenceRecord } from '../core/delivery/absence-record.js';
import { lastIteration } from '../core/agent/settings.js';
import { InputError } from '../core/errors.js';
import type { Experiment } from '../core/experiment/types.js';
import type { WeightedGraph } from '../core/graph/types.js';
import type { Spacing } from '../core/measurement/sampling.js';
import { onceFor } from '../core/once.js';
import { compressionOf } from '../core/transforms/compress.js';
import { listOf } from '../core/vector.js';
import { digestOf } from '../system/digest.js';
import { absenceRecordOf } from './absence.js';
import { askJson, type Backend } from './backend.js';
import type { Prepared } from './prepared.js';
import type { Run } from './run.js';

export const REPLAY_FORMAT_VERSION = 2;

/** The rows that each agent took from a stream in one run. */
export interface StreamRecord {
  rows: number;
  fingerprints: string[];
}

export interface RunRecord {
  /** Only where it differs from the first run's. */
  graph?: WeightedGraph;
  optimum: number[] | null;
  fit?: Prepared['fit'];
  /** Of each agent's data. */
  fingerprints?: string[];
  /** Of what its rows stood for, which a command that goes on with it must find unchanged. */
  names?: string;
  /** Where agents had the same file: whose draw picked each one's held-out rows. */
  holdoutDraws?: number[];
  /** Where their files overlapped. */
  holdoutByKey?: true;
  stream?: StreamRecord;
  /** Under the horizon where a stream ended. */
  iterations: number;
  /** Of its samples. */
  spacing: Spacing;
  /**
   * For each agent under `maxStaleness`: the age of the message that it used, by iteration, exchange
   * and neighbour, as 16-bit little-endian integers, deflated, in base64.
   */
  ages?: string[];
  /** Likewise, by sample and agent: how many samples ahead the agent was at that sample's time. */
  leads?: string;
  /** In an asynchronous run, by agent and incarnation: its log of events, deflated, in base64. */
  events?: string[][];
  /** Its `seconds` ended it, with some agents past its last iteration. */
  outOfTime?: true;
  /** Under `compress`, since its default need not stay. */
  consensusStep?: number;
  absence?: AbsenceRecord;
  /** Set if a run with such a record was stopped before its end, where its replay stops too. */
  stopped?: { status: 'failed' | 'cancelled'; reason: string };
}

export interface ReplayRecord {
  formatVersion: typeof REPLAY_FORMAT_VERSION;
  /** An earlier release wrote it. */
  upgraded?: true;
  id: string;
  experiment: Experiment;
  plugins: Record<string, string>;
  /** Where data paths start, relative to the record's own folder. */
  dataFolder?: string;
  /** Where streams' rows were recorded, likewise. */
  stateFolder?: string;
  graph: WeightedGraph;
  /** Null for a run that was stopped before its last iteration, unless it has incarnations. */
  runs: (RunRecord | null)[];
}

/** A digest of a table's columns, units and labels. The rows' fingerprints have only numbers. */
const namesOf = onceFor(
  ({ setup: { table }, summaries = [] }: Prepared) =>
    table && digestOf([{ ...table, notes: [] }, summaries.map(({ labels }) => labels)]),
);

/** Whether a run was made of the data that is there now. */
export const hasSameData = (record: RunRecord, prepared: Prepared) =>
  String(record.fingerprints) === String(prepared.setup.fingerprints) &&
  record.names === namesOf(prepared);

const packed = async (numbers: Uint8Array | Uint16Array) =>
  (await promisify(deflate)(numbers)).toString('base64');

export async function recordOf(
  run: Run,
  {
    executed,
    stream,
    status,
    reason,
  }: { executed?: boolean; stream?: StreamRecord; status: string; reason?: string },
): Promise<RunRecord | null> {
  const { prepared, finals = [], settings, history, logs } = run;
  const absence =
    run.incarnations && history.samples.length > 0 ? absenceRecordOf(run, executed) : undefined;
  if ((!executed && !absence) || logs.reach(settings.logLimit)) return null;
  const ages = [];
  for (const final of finals) if (final.ages) ages.push(await packed(final.ages));
  const events = [];
  for (const own of settings.times ? logs.of(run.incarnations!) : [])
    events.push(await Promise.all(own.map(packed)));
  const leads = history.samples.flatMap(({ standing }) => standing?.leads ?? finals.map(() => 0));
  return {
    optimum: prepared.optimum ? listOf(prepared.optimum) : null,
    fit: prepared.fit,
    fingerprints: prepared.setup.fingerprints,
    names: namesOf(prepared),
    holdoutDraws: prepared.setup.holdoutDraws,
    holdoutByKey: prepared.setup.holdoutByKey,
    stream,
    iterations: lastIteration(run.settings),
    spacing: run.spacing,
    ages: finals[0]?.ages && ages,
    leads: leads.some(Boolean) ? await packed(Uint16Array.from(leads)) : undefined,
    events: settings.times && events,
    outOfTime: run.endedBy === 'budget' || undefined,
    consensusStep: compressionOf(run.settings)?.consensusStep,
    absence,
    stopped: executed ? undefined : ({ status, reason } as RunRecord['stopped']),
  };
}

export async function streamRecordOf(
  setup: Setup,
  rows: number,
  backend: Backend,
): Promise<StreamRecord> {
  return {
    rows,
    fingerprints: await askJson<string>(backend, setup, { kind: 'fingerprint', rows }),
  };
}

/** Throws unless every agent's record still starts with the rows that a run took. */
export async function checkStream(
  setup: Setup,
  taken: StreamRecord,
  backend: Backend,
): Promise<void> {
  const { fingerprints } = await streamRecordOf(setup, taken.rows, backend);
  const changed = setup.agents.find((_, k) => fingerprints[k] !== taken.fingerprints[k]);
  if (changed !== undefined)
    throw new InputError(`the record of agent ${changed}'s rows is cut short or damaged.`);
}
