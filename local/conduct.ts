/** Runs an experiment on this machine. */
import { randomBytes } from 'node:crypto';
import { PassThrough } from 'node:stream';
import type { Result } from '../core/result.js';
import { Conductor } from '../engine/conductor.js';
import type { Fleet } from '../engine/fleet.js';
import type { ReplayRecord } from '../engine/record.js';
import { replayRecordOf, resultOf } from '../engine/result.js';
import { unfinishedResult } from '../engine/run-result.js';
import { SimulatedFleet } from '../engine/simulated-fleet.js';
import { warningsOf, type Study } from '../engine/study.js';
import { checkFitsNodes, mostAgents } from '../orchestrator/fleet/seating.js';
import { relativeTo } from '../runtime/locate.js';
import { open, readsStdin, type Local, type Options, type Source } from './options.js';

const PROGRESS_MS = 100;

export interface Outcome {
  result: Result;
  record: ReplayRecord;
  /** Where its data paths start. */
  folder: string;
  /** Where its streams' rows are recorded. */
  stateDir?: string;
}

export interface CommandOptions extends Options {
  /** Called as each run but the last ends, with a way to get the result so far. */
  onRunEnded?(sofar: () => Outcome): void;
}

type Engine = (
  id: string,
  study: Study,
  local: Local,
  controller: AbortController,
) => Promise<{
  fleet: Fleet & { trouble?: string };
  close(): Promise<void>;
}>;

export const simulator =
  (recorded = false): Engine =>
  async (_id, study, local, { signal }) => {
    const piped = !recorded && readsStdin(study);
    if (piped) process.stdin.setMaxListeners(0);
    const copies = piped ? mostAgents(study).map(() => process.stdin.pipe(new PassThrough())) : [];
    const access = { locate: relativeTo(local.folder), stdin: (k: number) => copies[k], recorded };
    const fleet = new SimulatedFleet(study.catalogue, { ...local, ...access, signal });
    const close = () => {
      if (piped) process.stdin.unpipe().pause();
      return fleet.close();
    };
    return { fleet, close };
  };

export async function conduct(
  study: Study,
  local: Local & CommandOptions,
  engine: Engine,
  recorded?: ReplayRecord,
): Promise<Outcome> {
  for (const warning of warningsOf(study)) local.onWarning?.(warning);
  local.signal?.throwIfAborted();
  const id = recorded?.id ?? randomBytes(6).toString('hex');
  const controller = new AbortController();
  const { fleet, close } = await engine(id, study, local, controller);
  const cancel = () => controller.abort(new Error('cancelled'));
  local.signal?.addEventListener('abort', cancel);
  if (local.signal?.aborted) cancel();
  const outcome = (): Outcome => {
    const runs = study.subjects.map(
      (subject, i) => conductor.finished[i] ?? { result: unfinishedResult(subject), record: null },
    );
    return {
      result: resultOf(
        study,
        fleet.engine,
        conductor.prepared!,
        runs.map(({ result }) => result),
      ),
      record: replayRecordOf(
        id,
        study,
        runs.map(({ record }) => record),
      ),
      folder: local.folder,
      stateDir: local.stateDir,
    };
  };
  const onRun = (ended: boolean) => {
    if (ended && conductor.finished.length < study.subjects.length) local.onRunEnded?.(outcome);
  };
  const conductor: Conductor = new Conductor({
    id,
    study,
    fleet,
    signal: controller.signal,
    recorded,
    onRun,
  });
  const tell = () =>
    local.onProgress?.({
      progress: conductor.progress,
      detail: fleet.trouble ?? conductor.activity,
    });
  const timer = setInterval(tell, PROGRESS_MS);
  try {
    await conductor.conduct();
    tell();
    const { result, ...rest } = outcome();
    // Plain JSON, as it is over REST and in result.json.
    return { result: JSON.parse(JSON.stringify(result)), ...rest };
  } finally {
    clearInterval(timer);
    local.signal?.removeEventListener('abort', cancel);
    await close();
  }
}

export async function simulateLocally(source: Source, options: CommandOptions): Promise<Outcome> {
  const { study, local } = await open(source, options);
  return conduct(study, local, simulator());
}

export async function runLocally(source: Source, options: CommandOptions): Promise<Outcome> {
  const [{ study, local }, { startCluster }] = await Promise.all([
    open(source, options, { checkRuns: checkFitsNodes }),
    import('./cluster.js'),
  ]);
  return conduct(study, local, startCluster);
}
