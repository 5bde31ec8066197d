import { addAbortListener } from 'node:events';
import { availableParallelism } from 'node:os';
import type { Worker } from 'node:worker_threads';
import { expectedIterations } from '../../core/experiment/length.js';
import type { PluginFile } from '../../core/catalogue.js';
import { allRowsOf } from '../../core/data/table-types.js';
import { LIMITS } from '../../core/limits.js';
import { isStream } from '../../core/experiment/types.js';
import type { Finished, RunPool, RunTask } from '../../runner/experiment-runner.js';
import type { RunPlan } from '../../runner/plan.js';
import type { Prepared } from '../../runner/prepared.js';
import { affordableThreads } from '../../system/address-space.js';
import { startThread } from '../../system/start-thread.js';

export interface RunThreadSetup {
  id: string;
  plugins: PluginFile[];
  folder: string;
}

/** What a thread has been sent once is left out, for as long as it stays the same. */
export interface RunOrder extends Pick<RunTask, 'recorded'> {
  plan: Omit<RunPlan, 'catalogue' | 'graph'>;
  graph?: RunPlan['graph'];
  prepared?: Prepared;
}

export type RunReport = { progress: number } | { finished: Finished };

/** In agents × trials × dimension × iterations: what any run takes beside them, and what pays for starting threads. */
const WORK = { ofRun: 1e6, worthThreads: 6e7 };
/** Of its iterates, with its messages and the copies that are evaluated. */
const VECTORS = 36;

/** The doubles that one thread holds for a run, with its own copy of any table. */
function numbersHeld({ experiment }: RunPlan, { setup, dimension, summaries = [] }: Prepared) {
  const table = summaries.reduce((sum, summary) => {
    const { nonzeros, array } = summary;
    const cells = allRowsOf(summary) * setup.table!.width;
    return sum + (nonzeros === undefined ? cells * (array ? 1 : 2) : 3 * nonzeros);
  }, 0);
  return table + VECTORS * setup.agents.length * experiment.trials * dimension;
}

/** Shares a simulation's runs among worker threads. No run sees another, so the bits are the same. */
export class RunThreads implements RunPool {
  private readonly lanes: { worker: Worker; last?: RunTask }[] = [];

  /** Without `threads`, there is one for each core where the work is worth their start. */
  constructor(
    private readonly setup: RunThreadSetup,
    private readonly threads?: number,
  ) {}

  lanesFor(tasks: RunTask[]): number {
    let [work, held, trials] = [0, 1, Infinity];
    for (const { plan, prepared } of tasks) {
      const { experiment, graph } = plan;
      if (isStream(experiment.data)) return 1;
      work += WORK.ofRun;
      work +=
        graph.agents.length *
        experiment.trials *
        prepared.dimension *
        expectedIterations(experiment);
      held = Math.max(held, numbersHeld(plan, prepared));
      trials = Math.min(trials, experiment.trials);
    }
    const threads = this.threads ?? (work > WORK.worthThreads ? availableParallelism() : 1);
    // A few runs would leave threads idle, where each run's own trials keep all busy.
    if (trials >= threads && tasks.length < 4 * threads) return 1;
    return Math.max(
      1,
      Math.min(threads, tasks.length, affordableThreads(), Math.floor(LIMITS.memory / held)),
    );
  }

  perform(
    lane: number,
    task: RunTask,
    signal: AbortSignal,
    onProgress: (progress: number) => void,
  ) {
    const own = (this.lanes[lane] ??= {
      worker: startThread(new URL('./run-thread.js', import.meta.url), this.setup),
    });
    const { worker, last } = own;
    const { catalogue, graph, ...plan } = task.plan;
    const order: RunOrder = {
      ...{ plan, recorded: task.recorded },
      graph: graph === last?.plan.graph ? undefined : graph,
      prepared: task.prepared === last?.prepared ? undefined : task.prepared,
    };
    own.last = task;
    worker.postMessage(order);
    const cancelling = addAbortListener(signal, () => worker.postMessage('cancel'));
    return new Promise<Finished>((resolve, reject) => {
      worker.on('error', reject).on('exit', () => reject(new Error('a thread was stopped')));
      worker.on('message', (report: RunReport) =>
        'finished' in report ? resolve(report.finished) : onProgress(report.progress),
      );
    }).finally(() => {
      cancelling[Symbol.dispose]();
      for (const event of ['message', 'error', 'exit']) worker.removeAllListeners(event);
    });
  }

  async close(): Promise<void> {
    await Promise.all(this.lanes.splice(0).map(({ worker }) => worker.terminate()));
  }
}
