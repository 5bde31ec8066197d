import { messageOf } from '../core/errors.js';
import { horizonOf, progressOf } from '../core/experiment/length.js';
import type { Experiment } from '../core/experiment/types.js';
import type { MaybeYield } from '../core/maybe-yield.js';
import type { Result, RunResult } from '../core/result.js';
import { hasEnded } from '../core/run-status.js';
import { yielder } from '../system/yielder.js';
import { BackendLost, type Backend } from './backend.js';
import { stopAtLatest } from './endings.js';
import { evaluate, meanModel } from './evaluate.js';
import type { Findings } from './findings.js';
import { follow } from './follow.js';
import { perform, type RunContext } from './perform.js';
import type { ExperimentPlan, RunPlan } from './plan.js';
import { prepare } from './prepare.js';
import type { Prepared } from './prepared.js';
import { checkStream, hasSameData, recordOf, type ReplayRecord, type RunRecord } from './record.js';
import type { Comparison } from './regret.js';
import { replayRecordOf, resultOf, withOwnProblem } from './result.js';
import { Run } from './run.js';
import { runResult } from './run-result.js';

/** How long a run that is cancelled may take to evaluate its curves so far. */
const LAST_EVALUATION_MS = 3000;

/** Runs that the clock ends weigh as much as their seconds, whatever their pace. */
const weightOf = (experiment: Experiment) => experiment.seconds ?? horizonOf(experiment);

export interface Finished {
  result: RunResult;
  record: RunRecord | null;
}

/** An experiment as it is stored, with what an earlier process did of it. */
export interface Task {
  id: string;
  experiment: unknown;
  /** On the files that came with it. */
  notes: string[];
  prepared?: Prepared[];
  finished: Finished[];
}

export interface RunTask {
  plan: RunPlan;
  prepared: Prepared;
  /** To replay: with its own record alone. */
  recorded?: Pick<ReplayRecord, 'runs'>;
}

/** Takes several runs at once, each on a lane of its own and as if it were an experiment's only one. */
export interface RunPool {
  lanesFor(tasks: RunTask[]): number;
  perform(
    lane: number,
    task: RunTask,
    signal: AbortSignal,
    onProgress: (progress: number) => void,
  ): Promise<Finished>;
}

export interface RunnerOptions {
  id: string;
  experimentPlan: ExperimentPlan;
  backend: Backend;
  /** The backend's. Aborted with a BackendLost, the runs left fail; with anything else, they are cancelled. */
  controller: AbortController;
  /** The runs that an earlier process finished. */
  finished?: Finished[];
  /** What the agents agreed on under that process. */
  prepared?: Prepared[];
  /** To replay. */
  recorded?: Pick<ReplayRecord, 'runs'>;
  /** The runs that an earlier command ended, by their places. Those whose data is still the same are kept. */
  earlier?: Map<number, Finished>;
  pool?: RunPool;
  /** Those that other runners have found. */
  comparisons?: Map<string, Comparison>;
  /** Awaited before each run's clock starts, and once the run is among the finished. */
  onRun?(ended: boolean): Promise<void> | void;
}

/** Takes an experiment through its runs, on either backend. */
export class ExperimentRunner {
  /** By their places. It has gaps only with a `pool` or `earlier` runs. */
  readonly finished: Finished[];
  /** How many of those are `earlier` ones. */
  kept = 0;
  /** What it is doing. */
  activity = 'reading the data';
  prepared?: Prepared[];
  current?: { run: Run; findings: Findings };
  private readonly maybeYield: MaybeYield;
  private readonly comparisons: Map<string, Comparison>;
  /** By lane: the weight of what its run has done. */
  private readonly underWay: number[] = [];
  /** Ends the run under way, while the backend can still be asked. */
  private readonly stopping = new AbortController();
  private lost?: BackendLost;

  constructor(private readonly options: RunnerOptions) {
    const { signal } = options.controller;
    this.finished = [...(options.finished ?? [])];
    this.comparisons = options.comparisons ?? new Map();
    this.maybeYield = yielder(signal);
  }

  /** From 0 to 1. Each run weighs as much as its iterations. */
  get progress(): number {
    const { runPlans } = this.options.experimentPlan;
    const lengths = runPlans.map(({ experiment }) => weightOf(experiment));
    const sum = (some: number[]) => some.reduce((a, b) => a + b, 0);
    const done = this.finished.map(({ result }, i) =>
      hasEnded(result)
        ? lengths[i]
        : lengths[i] * progressOf(runPlans[i], result.iterations.at(-1) ?? 0, result.seconds),
    );
    const { run } = this.current ?? {};
    const here = run ? run.progress * lengths[run.index] : 0;
    return (sum(done) + sum(this.underWay) + here) / sum(lengths);
  }

  /** The running run's place. */
  get runningIndex(): number | undefined {
    return this.current?.run.index;
  }

  /** The running run's curves so far. */
  get running(): RunResult | undefined {
    if (!this.current) return undefined;
    const { run, findings } = this.current;
    return withOwnProblem(
      runResult(run, findings),
      run,
      this.options.experimentPlan,
      this.prepared![0],
    );
  }

  /** So far; undefined until the data has been read. */
  get result(): Result | undefined {
    const { experimentPlan, backend } = this.options;
    const { running, prepared } = this;
    const runs = [...this.finished.map(({ result }) => result), ...(running ? [running] : [])];
    return prepared && resultOf(experimentPlan, backend.engine, prepared, runs);
  }

  /** Once all runs are over. */
  get replay(): ReplayRecord {
    const records = this.finished.map(({ record }) => record);
    return replayRecordOf(
      this.options.id,
      this.options.experimentPlan,
      this.prepared ?? [],
      records,
    );
  }

  /** Cancels the runs that are left. The one under way has a moment to evaluate its curves so far. */
  cancel(): void {
    const reason = new Error('cancelled');
    const abort = () => this.options.controller.abort(reason);
    this.stopping.abort(reason);
    const { run } = this.current ?? {};
    // The nodes of an asynchronous run still have the ends of its logs.
    if (run?.unevaluated.length || run?.settings.times)
      setTimeout(abort, LAST_EVALUATION_MS).unref();
    else abort();
  }

  /** Throws only if no run could start. */
  async runAll(): Promise<Result> {
    const { signal } = this.options.controller;
    const stop = () => this.stopping.abort(signal.reason);
    if (signal.aborted) stop();
    signal.addEventListener('abort', stop);
    await this.runEach().finally(() => signal.removeEventListener('abort', stop));
    return this.result!;
  }

  private async runEach(): Promise<void> {
    const { id, experimentPlan, backend, recorded, earlier = [], pool, onRun } = this.options;
    const prepared = (this.prepared =
      this.options.prepared ??
      (await prepare(id, experimentPlan, backend, this.maybeYield, recorded?.runs)));
    for (const [index, run] of earlier) {
      if (!hasSameData(run.record!, prepared[index])) continue;
      this.finished[index] = run;
      this.kept++;
    }
    const tasks = experimentPlan.runPlans
      .map((plan, index) => ({
        index,
        plan,
        prepared: prepared[index],
        recorded: recorded && { runs: [recorded.runs[index]] },
      }))
      .filter(({ index }) => !this.finished[index]);
    const lanes = pool?.lanesFor(tasks) ?? 1;
    const queue = tasks.values();
    const work = async (lane: number) => {
      for (const task of queue) {
        // Once it is stopped, the runs that are left are only written down.
        const apart = lanes > 1 && !this.stopping.signal.aborted;
        this.finished[task.index] = await (apart
          ? this.runApart(task, lane)
          : this.runHere(task.index));
        this.current = undefined;
        await onRun?.(true);
      }
    };
    await Promise.all(Array.from({ length: lanes }, (_, lane) => work(lane)));
  }

  private async runHere(index: number): Promise<Finished> {
    const { experimentPlan, backend, recorded } = this.options;
    const { runPlans } = experimentPlan;
    const run = new Run(index, runPlans[index], this.prepared![index]);
    const record = recorded?.runs[index];
    if (record) follow(run, record);
    if (record?.stream && !this.stopping.signal.aborted)
      await checkStream(run.prepared.setup, record.stream, backend);
    backend.recall?.(run);
    const findings: Findings = { status: 'running', hosts: backend.hostsOf(run.plan.graph.agents) };
    this.current = { run, findings };
    Object.assign(findings, await this.outcomeOf(run, findings));
    return this.inExperiment(run, {
      record: await recordOf(run, findings),
      result: runResult(run, findings),
    });
  }

  private async runApart(task: RunTask, lane: number): Promise<Finished> {
    this.activity = `running ${task.plan.algorithm.label}`;
    const onProgress = (progress: number) =>
      (this.underWay[lane] = progress * weightOf(task.plan.experiment));
    const finished = await this.options.pool!.perform(lane, task, this.stopping.signal, onProgress);
    onProgress(0);
    return this.inExperiment(task, finished);
  }

  /** Adds what a sweep has made this run's own. */
  private inExperiment(run: RunTask, { result, record }: Finished): Finished {
    const { experimentPlan } = this.options;
    const { graph } = run.plan;
    return {
      result: withOwnProblem(result, run, experimentPlan, this.prepared![0]),
      record: record && {
        ...record,
        graph: graph === experimentPlan.runPlans[0].graph ? undefined : graph,
      },
    };
  }

  /** Also makes a run on a stream end where an earlier one found the end of the input. */
  private contextOf(run: Run): RunContext {
    const { backend, recorded, onRun } = this.options;
    const { maybeYield, comparisons } = this;
    const earlier = this.finished.flatMap((it, i) =>
      it.record?.stream && this.prepared![i] === run.prepared ? it : [],
    );
    for (const { record, result } of earlier)
      if (!record!.events && result.events.some(({ kind }) => kind === 'input-ended'))
        run.endAt(record!.iterations);
    return {
      ...{ backend, maybeYield, comparisons, signal: this.stopping.signal },
      earlierRows: earlier.at(-1)?.record!.stream,
      stopped: recorded?.runs[run.index]?.stopped,
      onActivity: (activity) => (this.activity = activity),
      onStart: () => onRun?.(false),
    };
  }

  private async outcomeOf(
    run: Run,
    findings: Findings,
  ): Promise<Pick<Findings, 'status' | 'reason'>> {
    const { backend, controller, recorded } = this.options;
    const { signal } = this.stopping;
    if (recorded && !recorded.runs[run.index]) {
      const why = run.settings.times
        ? 'did not begin, or was too long for a record'
        : 'did not end';
      return { status: 'cancelled', reason: `the recorded run ${why}, so it is not replayed` };
    }
    try {
      signal.throwIfAborted();
      if (this.lost) throw this.lost;
      await perform(run, findings, this.contextOf(run));
      const reason = run.history.divergence((index) => run.iterationOf(index));
      return { status: reason ? 'diverged' : 'completed', reason };
    } catch (caught) {
      const error: unknown = signal.aborted ? signal.reason : caught;
      if (error instanceof BackendLost) this.lost = error;
      const cancelled = signal.aborted
        ? error !== this.lost
        : recorded?.runs[run.index]?.stopped?.status === 'cancelled';
      // A stream's rows may never come again, so what was learnt from them is kept.
      if (!findings.executed) findings.stoppedAt = stopAtLatest(run);
      if (findings.stoppedAt) findings.model = meanModel(run, findings.stoppedAt);
      // Its notes say so if this fails too.
      if (!this.lost && !controller.signal.aborted)
        await evaluate(run, backend, this.maybeYield).catch(() => undefined);
      return { status: cancelled ? 'cancelled' : 'failed', reason: messageOf(error) };
    }
  }
}
