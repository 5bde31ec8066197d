/** `replay.json`: all that is needed to repeat an experiment's runs bit for bit. */
import { promisify } from 'node:util';
import { deflate, inflateSync } from 'node:zlib';
import { sameRows, type Setup } from '../formats/agent-data/queries.js';
import type { AbsenceRecord } from '../core/delivery/absence-record.js';
import { hasIncarnations, lastIteration } from '../core/agent/settings.js';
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

function unpacked(text: string | undefined, mostBytes: number, what: string): Uint8Array {
  try {
    return new Uint8Array(
      inflateSync(Buffer.from(text!, 'base64'), { maxOutputLength: mostBytes + 1 }),
    );
  } catch {
    throw damaged(what);
  }
}

const damaged = (what: string) => new InputError(`the record of ${what} is damaged.`);

/** Gives from `fewest` to `most` integers. */
function integersIn(text: string | undefined, [fewest, most]: number[], what: string): Uint16Array {
  const { buffer, length } = unpacked(text, 2 * most, what);
  if (length % 2 !== 0 || length < 2 * fewest) throw damaged(what);
  return new Uint16Array(buffer);
}

function followIncarnations(run: Run, { absence, events }: RunRecord): void {
  const { settings, neighbourhoods } = run;
  const { lives, samples } = absence ?? {};
  const whole = [lives, samples?.[0]?.lives].every((it) => it?.length === neighbourhoods.length);
  if (!whole || samples!.length > settings.samples.length) throw damaged('who was absent when');
  run.incarnations = lives;
  run.recordedAbsence = absence;
  for (const { index: agent, name } of settings.times ? neighbourhoods : [])
    for (const incarnation of lives![agent].keys()) {
      const bytes = unpacked(
        events?.[agent]?.[incarnation],
        settings.logLimit!,
        `agent ${name}'s events`,
      );
      run.logs.add({ agent, incarnation, offset: 0, bytes });
    }
}

function followStaleness(run: Run, record: RunRecord): void {
  const { settings, neighbourhoods } = run;
  const { samples, exchanges, algorithm } = settings;
  run.recordedAges = neighbourhoods.map(({ name, neighbours }, k) => {
    const what = `agent ${name}'s messages`;
    // Under a budget, each agent has as many as it made.
    const entries = [settings.budgetMs ? 0 : record.iterations, lastIteration(settings)].map(
      (it) => it * exchanges * neighbours.length,
    );
    const ages = integersIn(record.ages?.[k], entries, what);
    if (ages.some((age) => age > algorithm.maxStaleness)) throw damaged(what);
    return ages;
  });
  const { length } = neighbourhoods;
  const what = 'how far agents were ahead';
  const leads = record.leads ? integersIn(record.leads, [0, samples.length * length], what) : [];
  run.recordedLeads = Array.from({ length: Math.floor(leads.length / length) }, (_, i) => [
    ...leads.slice(i * length, (i + 1) * length),
  ]);
  if (run.recordedLeads.some((own, i) => own.some((lead) => i + lead >= samples.length)))
    throw damaged(what);
}

function followLength(run: Run, { spacing, iterations, outOfTime }: RunRecord): void {
  const { settings } = run;
  if (settings.budgetMs && spacing !== 'open') return run.setLength(iterations);
  settings.budgetMs &&= Infinity;
  run.setSampling(spacing);
  if (!outOfTime) return run.endAt(iterations);
  run.recordedEnd = settings.samples.indexOf(iterations);
  if (run.recordedEnd < 0) throw damaged('where the run ended');
}

/** Makes a run follow its record. */
export function follow(run: Run, record: RunRecord): void {
  const { settings, neighbourhoods, prepared, plan } = run;
  const changed = neighbourhoods.find(
    (_, k) => !sameRows(prepared.setup.fingerprints?.[k], record.fingerprints?.[k]),
  );
  if (changed) {
    throw new InputError(
      `the data of agent ${changed.name} is not what the recorded run read.`,
      'data.path',
    );
  }
  followLength(run, record);
  const compression = compressionOf(settings);
  if (compression && record.consensusStep) compression.consensusStep = record.consensusStep;
  if (hasIncarnations(settings)) followIncarnations(run, record);
  if (plan.algorithm.maxStaleness > 0) followStaleness(run, record);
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
