/** Runs an experiment on this machine. */
import { randomBytes } from 'node:crypto';
import { PassThrough } from 'node:stream';
import { relativeTo } from '../../formats/agent-data/locate.js';
import { checkFitsNodes, mostAgents } from '../../backends/cluster/placement.js';
import { SimulatorBackend } from '../../backends/simulator/backend.js';
import { checkVirtualTime } from '../../backends/simulator/check-time.js';
import { RunThreads } from '../../backends/simulator/run-threads.js';
import type { Result } from '../../core/result.js';
import { counted } from '../../core/text.js';
import type { Backend } from '../backend.js';
import { ExperimentRunner, type Finished, type RunPool } from '../experiment-runner.js';
import { readsStdin, warningsOf, type ExperimentPlan } from '../plan.js';
import type { ReplayRecord } from '../record.js';
import { replayRecordOf, resultOf } from '../result.js';
import { unfinishedResult } from '../run-result.js';
import { open, type Local, type Options, type Source } from './options.js';
import { endedRuns, type Stored } from './resume.js';

const PROGRESS_MS = 100;
/** The first iterations are slow, so the pace counts after a second and a hundredth of the work, or after ten seconds. */
const isPace = (ms: number, progress: number) => ms > 1000 && progress > (ms > 10_000 ? 0 : 0.01);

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
  /** Offers stored results, one after another, until the experiment finds runs of its own to keep in one. */
  resume?(
    endedIn: (stored: Stored) => Map<number, Finished>,
  ): Promise<Map<number, Finished> | undefined>;
}

type Engine = (
  id: string,
  experimentPlan: ExperimentPlan,
  local: Local,
  controller: AbortController,
) => Promise<{
  backend: Backend & { trouble?: string };
  pool?: RunPool;
  close(): Promise<void>;
}>;

export const simulator =
  (recorded = false): Engine =>
  async (id, experimentPlan, local, { signal }) => {
    if (!recorded) checkVirtualTime(experimentPlan);
    const piped = !recorded && readsStdin(experimentPlan);
    if (piped) process.stdin.setMaxListeners(0);
    const copies = piped
      ? mostAgents(experimentPlan).map(() => process.stdin.pipe(new PassThrough()))
      : [];
    const access = { locate: relativeTo(local.folder), stdin: (k: number) => copies[k], recorded };
    const backend = new SimulatorBackend(experimentPlan.catalogue, { ...local, ...access, signal });
    const plugins = experimentPlan.catalogue.files;
    const pool = new RunThreads({ id, plugins, folder: local.folder }, local.threads);
    const close = async () => {
      if (piped) process.stdin.unpipe().pause();
      await Promise.all([backend.close(), pool.close()]);
    };
    return { backend, pool, close };
  };

function resumed(kept: number, found: number, all: number): string {
  const changed =
    kept < found
      ? ` The data of ${counted(found - kept, 'other run')} has changed, so they are run again.`
      : '';
  return `The experiment goes on where it stopped: ${kept.toLocaleString('en-US')} of ${counted(all, 'run')} are kept.${changed} Another --out starts it anew.`;
}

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
  const { backend, pool, close } = await engine(id, experimentPlan, local, controller);
  const { runPlans, experiment } = experimentPlan;
  const earlier = !recorded
    ? await local.resume?.((stored) => endedRuns(stored, experimentPlan, backend.engine))
    : undefined;
  const outcome = (): Outcome => {
    const runs = runPlans.map(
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
        runner.prepared!,
        runs.map(({ record }) => record),
      ),
      recorded,
      folder: local.folder,
      stateDir: local.stateDir,
    };
  };
  let ended = 0;
  const onRun = (hasEnded: boolean) => {
    // A run that is only written down as cancelled adds nothing.
    if (!hasEnded || local.signal?.aborted) return;
    if (++ended + runner.kept < runPlans.length) local.onRunEnded?.(outcome);
  };
  const runner: ExperimentRunner = new ExperimentRunner({
    id,
    experimentPlan,
    backend,
    controller,
    recorded,
    earlier,
    pool,
    onRun,
  });
  const cancel = () => runner.cancel();
  local.signal?.addEventListener('abort', cancel);
  if (local.signal?.aborted) cancel();
  let initial: number | undefined;
  let from: { progress: number; ms: number } | undefined;
  const tell = () => {
    const { progress, kept, activity, prepared } = runner;
    const ms = performance.now();
    if (prepared && initial === undefined && earlier)
      local.onWarning?.(resumed(kept, earlier.size, runPlans.length));
    if (prepared) initial ??= progress;
    // The nodes' warm-up says nothing of the pace.
    if (progress > (initial ?? 1)) from ??= { progress, ms };
    const paced = from && isPace(ms - from.ms, progress - from.progress);
    const secondsLeft = paced
      ? ((1 - progress) * (ms - from!.ms)) / (progress - from!.progress) / 1000
      : undefined;
    const count =
      prepared && experiment.sweep ? `${kept + ended} of ${runPlans.length} runs, ` : '';
    local.onProgress?.({ progress, detail: count + (backend.trouble ?? activity), secondsLeft });
  };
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
    import('../../backends/cluster/local-nodes.js'),
  ]);
  return runAll(experimentPlan, local, startCluster);
}
