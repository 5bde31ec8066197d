/** The process of one simulation. It has one thread at work, and ends with the orchestrator. */
import { insideOf } from '../../formats/agent-data/locate.js';
import { compileForSimulation, SimulatorBackend } from './backend.js';
import { InputError, messageOf } from '../../core/errors.js';
import { BackendLost } from '../../runner/backend.js';
import { ExperimentRunner } from '../../runner/experiment-runner.js';
import { planExperiment, withNotes } from '../../runner/plan.js';
import { catalogueOf } from '../../system/plugins.js';
import { slowDown, yielder } from '../../system/yielder.js';
import type { FromSimulation, ToSimulation } from './child-messages.js';

const REPORT_MS = 400;
/** A large run's curves are sent less often, so that this takes no more of its time. */
const REPORT_SHARE = 0.05;

const controller = new AbortController();
let runner: ExperimentRunner | undefined;
let cancelled = false;
const send = (message: FromSimulation) =>
  new Promise((sent) => process.send!(message, undefined, undefined, sent));

function stateOf({ progress, activity, running }: ExperimentRunner) {
  return { progress, activity, running };
}

function headOf({ result, replay, prepared }: ExperimentRunner): FromSimulation['head'] {
  return { result: { ...result!, runs: [] }, replay: { ...replay, runs: [] }, prepared: prepared! };
}

async function report(): Promise<void> {
  const began = performance.now();
  const sending = send({ state: stateOf(runner!) });
  const took = performance.now() - began;
  await sending;
  setTimeout(report, Math.max(REPORT_MS, took / REPORT_SHARE));
}

async function simulate(start: NonNullable<ToSimulation['start']>, failure?: string) {
  const { experiment, notes, plugins, dataDir, stateDir } = start;
  const { signal } = controller;
  const catalogue = await catalogueOf(plugins);
  const planned = await planExperiment(experiment, catalogue, yielder(signal));
  const locate = insideOf(dataDir, 'orchestrator');
  const backend = new SimulatorBackend(catalogue, { locate, stateDir, threads: 1, signal });
  let introduced = false;
  const onRun = async (ended: boolean) => {
    if (!introduced) await send({ head: headOf(own) });
    introduced = true;
    if (ended) await send({ finished: own.finished.at(-1), state: stateOf(own) });
  };
  const experimentPlan = withNotes(planned, notes);
  const own = (runner = new ExperimentRunner({
    ...start,
    experimentPlan,
    backend,
    controller,
    onRun,
  }));
  if (failure) controller.abort(new BackendLost(failure));
  if (cancelled) own.cancel();
  void report();
  await own.runAll().finally(() => backend.close());
  await send({ head: headOf(own), state: stateOf(own), done: true });
}

function sendError(error: unknown) {
  const input = error instanceof InputError;
  const { detail, field } = input ? error : { detail: messageOf(error), field: undefined };
  return send({ error: { detail, field, input } });
}

compileForSimulation();
// Ctrl-C reaches the whole group, and it is for the orchestrator to end this process.
process.on('SIGINT', () => undefined);
process.on('disconnect', () => process.exit());
process.on('message', ({ start, slowed, cancel, failure }: ToSimulation) => {
  if (slowed !== undefined) slowDown(slowed);
  if (start) simulate(start, failure).catch(sendError);
  if (cancel) runner?.cancel();
  cancelled ||= Boolean(cancel);
});
