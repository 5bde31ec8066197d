/** A worker thread that simulates one whole run after another, each as an experiment of its own. */
import { parentPort, workerData } from 'node:worker_threads';
import { relativeTo } from '../../formats/agent-data/locate.js';
import { ExperimentRunner } from '../../runner/experiment-runner.js';
import { catalogueOf } from '../../system/plugins.js';
import { flushPrints } from '../../system/start-thread.js';
import { SimulatorBackend } from './backend.js';
import type { RunOrder, RunReport, RunThreadSetup } from './run-threads.js';

const PROGRESS_MS = 200;

const { id, plugins, folder } = workerData as RunThreadSetup;
const catalogue = await catalogueOf(plugins);
const controller = new AbortController();
const access = { locate: relativeTo(folder), threads: 1, signal: controller.signal };
const comparisons = new Map();
const report = (message: RunReport) => parentPort!.postMessage(message);
let backend: SimulatorBackend | undefined;
let runner: ExperimentRunner | undefined;
let last: RunOrder | undefined;

async function perform({ graph = last!.graph!, prepared = last!.prepared!, ...rest }: RunOrder) {
  const { plan, recorded } = (last = { graph, prepared, ...rest });
  backend ??= new SimulatorBackend(catalogue, { ...access, recorded: recorded !== undefined });
  const runPlans = [{ ...plan, graph, catalogue }];
  runner = new ExperimentRunner({
    ...{ id, backend, controller, comparisons, recorded, prepared: [prepared] },
    experimentPlan: { experiment: plan.experiment, catalogue, runPlans },
  });
  const timer = setInterval(
    () => report({ progress: runner!.current?.run.progress ?? 0 }),
    PROGRESS_MS,
  );
  await runner.runAll().finally(() => clearInterval(timer));
  await flushPrints();
  report({ finished: runner.finished[0] });
}

parentPort!.on('message', (order: RunOrder | 'cancel') =>
  order === 'cancel' ? runner?.cancel() : void perform(order),
);
