/** Runs an experiment on this machine. */
import { randomBytes } from 'node:crypto';
import { PassThrough } from 'node:stream';
import { relativeTo } from '../agent-data/locate.js';
import { checkFitsNodes, mostAgents } from '../backends/cluster/placement.js';
import { SimulatorBackend } from '../backends/simulator/backend.js';
import type { Result } from '../core/result.js';
import type { Backend } from '../runner/backend.js';
import { ExperimentRunner } from '../runner/experiment-runner.js';
import { readsStdin, warningsOf, type ExperimentPlan } from '../runner/plan.js';
import type { ReplayRecord } from '../runner/record.js';
import { replayRecordOf, resultOf } from '../runner/result.js';
import { unfinishedResult } from '../runner/run-result.js';
import { open, type Local, type Options, type Source } from './options.js';

const PROGRESS_MS = 100;

export interface Outcome {
  result: Result;
  record: ReplayRecord;
  /** The record that it is a replay of. */
  recorded?: ReplayRecord;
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
  experimentPlan: ExperimentPlan,
  local: Local,
  controller: AbortController,
) => Promise<{
  backend: Backend & { trouble?: string };
  close(): Promise<void>;
}>;

export const simulator =
  (recorded = false): Engine =>
  async (_id, experimentPlan, local, { signal }) => {
    const piped = !recorded && readsStdin(experimentPlan);
    if (piped) process.stdin.setMaxListeners(0);
    const copies = piped
      ? mostAgents(experimentPlan).map(() => process.stdin.pipe(new PassThrough()))
      : [];
    const access = { locate: relativeTo(local.folder), stdin: (k: number) => copies[k], recorded };
    const backend = new SimulatorBackend(experimentPlan.catalogue, { ...local, ...access, signal });
    const close = () => {
      if (piped) process.stdin.unpipe().pause();
      return backend.close();
    };
    return { backend, close };
  };

export async function runAll(
  experimentPlan: ExperimentPlan,
  local: Local & CommandOptions,
  engine: Engine,
  recorded?: ReplayRecord,
): Promise<Outcome> {
  for (const warning of warningsOf(experimentPlan)) local.onWarning?.(warning);
  local.signal?.throwIfAborted();
  const id = recorded?.id ?? randomBytes(6).toString('hex');
  const controller = new AbortController();
  const { backend, close } = await engine(id, experimentPlan, local, controller);
  const outcome = (): Outcome => {
    const runs = experimentPlan.runPlans.map(
      (plan, i) => runner.finished[i] ?? { result: unfinishedResult(plan), record: null },
    );
    return {
      result: resultOf(
        experimentPlan,
        backend.engine,
        runner.prepared!,
        runs.map(({ result }) => result),
      ),
      record: replayRecordOf(
        id,
        experimentPlan,
        runs.map(({ record }) => record),
      ),
      recorded,
      folder: local.folder,
      stateDir: local.stateDir,
    };
  };
  const onRun = (ended: boolean) => {
    if (ended && runner.finished.length < experimentPlan.runPlans.length)
      local.onRunEnded?.(outcome);
  };
  const runner: ExperimentRunner = new ExperimentRunner({
    id,
    experimentPlan,
    backend,
    controller,
    recorded,
    onRun,
  });
  const cancel = () => runner.cancel();
  local.signal?.addEventListener('abort', cancel);
  if (local.signal?.aborted) cancel();
  const tell = () =>
    local.onProgress?.({
      progress: runner.progress,
      detail: backend.trouble ?? runner.activity,
    });
  const timer = setInterval(tell, PROGRESS_MS);
  try {
    await runner.runAll();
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
  const { experimentPlan, local } = await open(source, options);
  return runAll(experimentPlan, local, simulator());
}

export async function runLocally(source: Source, options: CommandOptions): Promise<Outcome> {
  const [{ experimentPlan, local }, { startCluster }] = await Promise.all([
    open(source, options, { checkRuns: checkFitsNodes }),
    import('../backends/cluster/local-nodes.js'),
  ]);
  return runAll(experimentPlan, local, startCluster);
}
