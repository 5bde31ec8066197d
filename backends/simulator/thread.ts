/** A simulator's worker thread: it plays one range of trials after another. */
import { once } from 'node:events';
import { parentPort, workerData } from 'node:worker_threads';
import type { RowStream } from '../../core/data/table-types.js';
import { isStream } from '../../core/experiment/types.js';
import { objectiveOf } from '../../core/objectives/build.js';
import { catalogueOf } from '../../system/plugins.js';
import { flushPrints } from '../../system/start-thread.js';
import { yielder } from '../../system/yielder.js';
import { simulationOf } from './simulation-of.js';
import type { Observer, Simulation } from './simulation.js';
import type { ThreadReport, ThreadTask } from './threads.js';

const catalogue = await catalogueOf(workerData);

const report = (message: ThreadReport) => parentPort!.postMessage(message);
const received = async <T>() => (await once(parentPort!, 'message'))[0] as T;
/** Every thread logs the same, so only the first has this. It may be stopped after any report. */
let logging: Simulation | undefined;
const observer: Observer = {
  logs: (logs) => report({ logs }),
  sample: (sample) => report({ sample, logs: logging?.newLogs() }),
  snapshot: (...snapshot) => report({ snapshot, logs: logging?.newLogs() }),
  interval: (...interval) => report({ interval }),
};

/** The main thread reads and records the stream, and hands over one round's rows at a time. */
function relayedStream(agent: number): Pick<RowStream, 'take' | 'wait'> {
  let held: { first: number; rows?: Float64Array } | undefined;
  return {
    take(first, _count, out, at) {
      if (held?.first !== first || !held.rows) return false;
      out.set(held.rows, at);
      return true;
    },
    async wait(first, count) {
      report({ wanted: { agent, first, count } });
      held = { first, rows: (await received<Float64Array | null>()) ?? undefined };
      return held.rows !== undefined;
    },
  };
}

async function play({ simulated, setup, rows, trials }: ThreadTask) {
  const maybeYield = yielder();
  const own = (k: number) => (isStream(setup.data) ? (relayedStream(k) as RowStream) : rows?.[k]);
  const objectives = await Promise.all(
    setup.agents.map((_, k) => objectiveOf(setup, k, own(k), catalogue, maybeYield)),
  );
  const simulation = simulationOf({ run: simulated, objectives, catalogue, trials });
  logging = simulated.settings.times && trials.first === 0 ? simulation : undefined;
  const ending = await simulation.play(observer, maybeYield);
  observer.logs(logging?.newLogs() ?? []);
  return ending;
}

for (;;) report({ ending: await play(await received<ThreadTask>()).finally(flushPrints) });
