/** The steps of one run: what must be known before it, the run itself, and what is found after it. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { CameraPath } from '../formats/agent-data/some-rows.js';
import { lastIteration } from '../core/agent/settings.js';
import { messageOf } from '../core/errors.js';
import { isFile, isStream } from '../core/experiment/types.js';
import type { MaybeYield } from '../core/maybe-yield.js';
import { predictCurves, whyNoPrediction } from '../core/theory/index.js';
import { yielder } from '../system/yielder.js';
import { isUndisturbed, ofThosePresent } from './absence.js';
import { approximate } from './approximate.js';
import { askJson, type Backend } from './backend.js';
import { atLastSample, checkBudget } from './endings.js';
import { evaluate, holdoutScore, meanModel } from './evaluate.js';
import type { Findings } from './findings.js';
import { checkStream, streamRecordOf, type StreamRecord } from './record.js';
import { compare, comparisonKey, type Comparison } from './regret.js';
import { hasBudget } from './settings.js';
import type { Run } from './run.js';

const PREDICTION_WAIT_MS = 2000;

/** What a run needs of its experiment. */
export interface RunContext {
  backend: Backend;
  maybeYield: MaybeYield;
  /** Stops the agents, and leaves the backend able to answer. */
  signal: AbortSignal;
  /** Shared by the experiment's runs. */
  comparisons: Map<string, Comparison>;
  /** The rows that an earlier run took from the same stream. */
  earlierRows?: StreamRecord;
  /** Why the run that is replayed was stopped, if it was. */
  stopped?: { reason: string };
  onActivity(activity: string): void;
  /** Awaited before the run's clock starts. */
  onStart(): Promise<void> | void;
}

/** Runs beside the run, and never fails it. */
async function predict({ plan, settings, history }: Run, findings: Findings, ended: AbortSignal) {
  const samples = hasBudget(plan)
    ? settings.samples.slice(0, history.samples.length)
    : settings.samples;
  try {
    findings.noPrediction = whyNoPrediction(plan);
    if (findings.noPrediction) return;
    findings.predicted = await predictCurves(plan, samples, yielder(ended));
  } catch (error) {
    if (!ended.aborted) findings.noPrediction = `The prediction stopped: ${messageOf(error)}`;
  }
}

async function findReferences(run: Run, findings: Findings, context: RunContext): Promise<void> {
  const { backend, comparisons, maybeYield } = context;
  const { setup } = run.prepared;
  if (run.plan.catalogue.cost(setup.cost.kind).localizes) {
    const query = {
      kind: 'camera-path',
      iterations: run.settings.times ? Math.ceil(run.reached) : lastIteration(run.settings),
    } as const;
    findings.cameraPaths = await askJson<CameraPath>(backend, setup, query);
  }
  if (!run.settings.regret) return;
  context.onActivity('finding the comparator');
  const key = comparisonKey(run);
  findings.comparison = comparisons.get(key) ?? (await compare(run, backend, maybeYield));
  comparisons.set(key, findings.comparison);
}

/** A stream's losses are known only afterwards. */
async function afterStream(run: Run, findings: Findings, context: RunContext): Promise<void> {
  const { backend, earlierRows } = context;
  const { settings, history } = run;
  const { setup } = run.prepared;
  const rounds = run.complete ? run.reached : run.iterationOf(history.samples.length);
  if (earlierRows) await checkStream(setup, earlierRows, backend);
  if (rounds === 0) throw new Error('the input ended before every agent had a row');
  // With incarnations, some agents may have read fewer rows than the run has rounds.
  const read = run.incarnations
    ? Math.min(Math.floor(rounds), ...run.incarnations.map((_, k) => run.latest[k]?.iteration ?? 0))
    : rounds;
  findings.stream = await streamRecordOf(setup, read * (settings.batch as number), backend);
  if (!run.complete) return;
  const dropped = await askJson<number>(backend, setup, { kind: 'dropped' });
  findings.dropped = dropped.reduce((sum, rows) => sum + rows, 0);
  await findReferences(run, findings, context);
}

/** Fills in the run and its findings. Throws if it fails or is stopped. */
export async function perform(run: Run, findings: Findings, context: RunContext): Promise<void> {
  const { backend, signal, maybeYield } = context;
  const { prepared } = run;
  const { label } = run.plan.algorithm;
  const live = isStream(prepared.setup.data);
  const ended = new AbortController();
  // Only its end shows which iterations a run under a budget has.
  const budgeted = hasBudget(run.plan);
  let prediction = budgeted ? undefined : predict(run, findings, ended.signal);
  // A prediction never holds a run up for long.
  const isLate = () => Promise.race([prediction, sleep(PREDICTION_WAIT_MS, true, { ref: false })]);
  try {
    if (!live && !run.plan.experiment.seconds) await findReferences(run, findings, context);
    if (backend.warmUp) {
      if (run.plan.experiment.warmUp !== 'never') context.onActivity(`warming up for ${label}`);
      findings.cold = await backend.warmUp(run);
      // Beside the run it would take the nodes' cores, and so lengthen their time.
      await isLate();
    }
    context.onActivity(`running ${label}`);
    await context.onStart();
    const finals = atLastSample(run, await backend.execute(run, signal));
    if (context.stopped) throw new Error(context.stopped.reason);
    if (run.settings.times && !live && run.complete) checkBudget(run, run.reached);
    run.finals = finals;
    prediction ??= predict(run, findings, ended.signal);
    if (live) await afterStream(run, findings, context);
    else if (run.plan.experiment.seconds && run.complete)
      await findReferences(run, findings, context);
    findings.executed = true;
    context.onActivity(`evaluating ${label}`);
    const present = ofThosePresent(run, finals);
    findings.model = run.complete ? meanModel(run, present) : undefined;
    const scored = await evaluate(run, backend, maybeYield);
    if (findings.model)
      findings.model.holdout = await holdoutScore(prepared, present, backend, scored);
    if (isFile(prepared.setup.data) && run.complete && !run.history.blownUp)
      findings.approximation =
        run.hasIntervals && !isUndisturbed(run)
          ? { noApproximation: 'it needs every link, and some were given up' }
          : await approximate(run.plan, prepared, backend, 'run', maybeYield).catch((error) => {
              signal.throwIfAborted();
              // The run has ended, and an estimate beside it must not fail it.
              return { noApproximation: `it stopped: ${messageOf(error)}` };
            });
  } finally {
    // A run that fails waits too, or timing would decide whether it has a prediction.
    if (!signal.aborted && (await isLate()))
      findings.noPrediction = 'It took too long at this size. Try peergrad predict.';
    ended.abort();
  }
}
