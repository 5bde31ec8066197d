import { setTimeout as sleep } from 'node:timers/promises';
import { lastIteration } from '../core/agent/settings.js';
import type { Breathe } from '../core/breathe.js';
import { messageOf } from '../core/errors.js';
import { isStream } from '../core/experiment/types.js';
import { hasEnded, type Result, type RunResult } from '../core/result.js';
import { predictCurves, whyNoPrediction } from '../core/theory/index.js';
import { breather } from '../runtime/breather.js';
import type { Flight } from '../runtime/queries.js';
import type { Findings } from './findings.js';
import { askJson, FleetLost, type Fleet } from './fleet.js';
import { holdoutScore, meanModel } from './model.js';
import { prepare, type Prepared } from './prepare.js';
import {
  checkStream,
  follow,
  recordOf,
  streamRecordOf,
  type ReplayRecord,
  type RunRecord,
} from './record.js';
import { compare, comparisonKey, type Comparison } from './regret.js';
import { resultOf, withOwnProblem } from './result.js';
import { Run } from './run.js';
import { runResult } from './run-result.js';
import type { Study } from './study.js';

const PREDICTION_WAIT_MS = 2000;

export interface Finished {
  result: RunResult;
  record: RunRecord | null;
}

export interface Commission {
  id: string;
  study: Study;
  fleet: Fleet;
  /** Aborted with a FleetLost, the runs left fail; with anything else, they are cancelled. */
  signal: AbortSignal;
  /** The runs that an earlier process finished. */
  finished?: Finished[];
  /** What the agents agreed on under that process. */
  prepared?: Prepared[];
  /** To replay. */
  recorded?: ReplayRecord;
  /** Awaited before each run's clock starts, and once the run is among the finished. */
  onRun?(ended: boolean): Promise<void> | void;
}

/** Takes an experiment through its runs, on either engine. */
export class Conductor {
  readonly finished: Finished[];
  current?: { run: Run; findings: Findings };
  /** What it is doing. */
  activity = 'reading the data';
  prepared?: Prepared[];
  private readonly breathe: Breathe;
  private readonly comparisons = new Map<string, Comparison>();
  /** Where each stream's input ended, so that later runs end there too. */
  private readonly inputEnds = new Map<Prepared, number>();
  private lost?: FleetLost;

  constructor(private readonly job: Commission) {
    this.finished = [...(job.finished ?? [])];
    this.breathe = breather(job.signal);
  }

  /** From 0 to 1, by iterations. */
  get progress(): number {
    const lengths = this.job.study.subjects.map(({ experiment }) => experiment.iterations);
    const sum = (some: number[]) => some.reduce((a, b) => a + b, 0);
    const done = this.finished.map(({ result: { status, iterations } }, i) =>
      status === 'failed' || status === 'cancelled' ? (iterations.at(-1) ?? 0) : lengths[i],
    );
    return (sum(done) + (this.current?.run.reached ?? 0)) / sum(lengths);
  }

  /** The running run's curves so far. */
  get running(): RunResult | undefined {
    const { current, prepared, job } = this;
    return (
      current &&
      withOwnProblem(runResult(current.run, current.findings), current.run, job.study, prepared![0])
    );
  }

  /** So far; undefined until the data has been read. */
  get result(): Result | undefined {
    const { study, fleet } = this.job;
    const { running, prepared } = this;
    const runs = [...this.finished.map(({ result }) => result), ...(running ? [running] : [])];
    return prepared && resultOf(study, fleet.engine, prepared, runs);
  }

  /** Throws only if no run could start. */
  async conduct(): Promise<Result> {
    const { id, study, fleet, signal, recorded, onRun } = this.job;
    this.prepared =
      this.job.prepared ?? (await prepare(id, study, fleet, this.breathe, recorded?.runs));
    for (let index = this.finished.length; index < study.subjects.length; index++) {
      const run = new Run(index, study.subjects[index], this.prepared[index]);
      const record = recorded?.runs[index];
      if (record) follow(run, record);
      if (record?.stream && !signal.aborted)
        await checkStream(run.prepared.setup, record.stream, fleet);
      fleet.recall?.(run);
      const findings: Findings = {
        status: 'running',
        hosts: fleet.hostsOf(run.subject.graph.agents),
      };
      this.current = { run, findings };
      Object.assign(findings, await this.outcomeOf(run, findings));
      const first = study.subjects[0].graph;
      const made = hasEnded(findings) ? await recordOf(run, first, findings.stream) : null;
      this.finished.push({ result: this.running!, record: made });
      this.current = undefined;
      await onRun?.(true);
    }
    return this.result!;
  }

  private async outcomeOf(
    run: Run,
    findings: Findings,
  ): Promise<Pick<Findings, 'status' | 'reason'>> {
    const { signal, recorded } = this.job;
    if (recorded && !recorded.runs[run.index]) {
      return { status: 'cancelled', reason: 'the recorded run did not end, so it is not replayed' };
    }
    const ended = new AbortController();
    try {
      signal.throwIfAborted();
      if (this.lost) throw this.lost;
      await this.perform(run, findings, ended.signal);
      const reason = run.tally.divergence(run.settings.samples);
      return { status: reason ? 'diverged' : 'completed', reason };
    } catch (caught) {
      const error: unknown = signal.aborted ? signal.reason : caught;
      if (error instanceof FleetLost) this.lost = error;
      const cancelled = signal.aborted && error !== this.lost;
      // A stream's rows may never come again, so what was learnt from them is kept.
      findings.stoppedAt = run.stopAtLatest();
      if (findings.stoppedAt) findings.model = meanModel(run.prepared, findings.stoppedAt);
      return { status: cancelled ? 'cancelled' : 'failed', reason: messageOf(error) };
    } finally {
      ended.abort();
    }
  }

  private async perform(run: Run, findings: Findings, ended: AbortSignal): Promise<void> {
    const { fleet, study, onRun } = this.job;
    const { prepared, subject } = run;
    // A stream's losses are known only afterwards.
    const live = isStream(prepared.setup.data);
    run.endAt(this.inputEnds.get(prepared) ?? Infinity);
    const prediction = this.predict(run, findings, ended);
    // A prediction never holds a run up for long.
    const isLate = () =>
      Promise.race([prediction, sleep(PREDICTION_WAIT_MS, true, { ref: false })]);
    if (!live) await this.lookAtData(run, findings);
    if (fleet.warmUp) {
      this.activity = `warming up for ${subject.algorithm.label}`;
      findings.cold = !(await fleet.warmUp(run)) && study.subjects.length > 1;
      // Beside the run it would take the nodes' cores, and so lengthen their time.
      await isLate();
    }
    this.activity = `running ${subject.algorithm.label}`;
    await onRun?.(false);
    await fleet.execute(run);
    if (live) await this.afterStream(run, findings);
    const model = run.complete ? meanModel(prepared, run.finals!) : undefined;
    findings.model = model && {
      ...model,
      holdout: await holdoutScore(prepared, run.finals!, fleet),
    };
    if (await isLate())
      findings.noPrediction = 'It took too long at this size. Try peergrad predict.';
  }

  private async afterStream(run: Run, findings: Findings): Promise<void> {
    const { fleet } = this.job;
    const { prepared, settings, tally } = run;
    const rounds = run.complete ? run.reached : settings.samples[tally.samples.length];
    const earlier = this.finished.findLast(
      ({ record }, i) => record && this.prepared![i] === prepared,
    );
    if (earlier?.record!.stream) await checkStream(prepared.setup, earlier.record.stream, fleet);
    if (rounds === 0) throw new Error('the input ended before every agent had a row');
    findings.stream = await streamRecordOf(
      prepared.setup,
      rounds * (settings.batch as number),
      fleet,
    );
    if (!run.complete) return;
    if (rounds < settings.horizon) this.inputEnds.set(prepared, rounds);
    const dropped = await askJson<number>(fleet, prepared.setup, { kind: 'dropped' });
    findings.dropped = dropped.reduce((sum, rows) => sum + rows, 0);
    await this.lookAtData(run, findings);
  }

  /** Runs beside the run, and never fails it. */
  private async predict(
    { subject, settings }: Run,
    findings: Findings,
    ended: AbortSignal,
  ): Promise<void> {
    try {
      findings.noPrediction = whyNoPrediction(subject);
      if (findings.noPrediction) return;
      findings.predicted = await predictCurves(subject, settings.samples, breather(ended));
    } catch (error) {
      if (!ended.aborted) findings.noPrediction = `The prediction stopped: ${messageOf(error)}`;
    }
  }

  private async lookAtData(run: Run, findings: Findings): Promise<void> {
    const { fleet } = this.job;
    const { setup } = run.prepared;
    if (setup.cost.kind === 'bearing') {
      const iterations = lastIteration(run.settings);
      findings.flights = await askJson<Flight>(fleet, setup, { kind: 'flight', iterations });
    }
    if (!run.settings.regret) return;
    this.activity = 'finding the comparator';
    const key = comparisonKey(run);
    findings.comparison = this.comparisons.get(key) ?? (await compare(run, fleet, this.breathe));
    this.comparisons.set(key, findings.comparison);
  }
}
