import { EventEmitter, once } from 'node:events';
import { ClusterBackend } from '../backends/cluster/backend.js';
import { poolOf } from '../backends/cluster/placement.js';
import type { ClusterState } from '../backends/cluster/progress-store.js';
import type { Registry } from '../backends/cluster/registry.js';
import { InputError, messageOf } from '../core/errors.js';
import type { Sample } from '../core/measurement/sample.js';
import type { Result } from '../core/result.js';
import type { ExperimentSummary } from '../core/status.js';
import { BackendLost } from '../runner/backend.js';
import { ExperimentRunner, type Finished } from '../runner/experiment-runner.js';
import type { ExperimentPlan } from '../runner/plan.js';
import { preparedFromJson, preparedToJson, type StoredPrepared } from '../runner/prepared.js';
import { replayRecordOf } from '../runner/result.js';
import type { Log } from '../system/log.js';
import { Serial } from '../system/serial.js';
import { StoreError } from './database.js';
import type { Outcome, Store } from './store.js';

type Verdict = Pick<ExperimentSummary, 'status' | 'detail' | 'field'>;

function statusOf({ runs }: Result): Verdict {
  const stopped =
    runs.find(({ status }) => status === 'failed') ??
    runs.find(({ status }) => status === 'cancelled');
  if (!stopped) return { status: 'completed' };
  return stopped.status === 'failed'
    ? { status: 'failed', detail: stopped.reason }
    : { status: 'cancelled' };
}

/**
 * An experiment that is queued, running, or ended but not yet stored. Until it runs, all but its summary
 * stays on disk. A store that cannot be written never stops it: what is unsaved waits in memory.
 */
export class Job extends EventEmitter<{ changed: [] }> {
  runner?: ExperimentRunner;
  backend?: ClusterBackend;
  ended = false;
  /** From its end until it is stored. */
  unsaved?: { summary: ExperimentSummary; outcome: Outcome };
  private controller = new AbortController();
  private readonly saving = new Serial();
  private started = false;
  private stored = { prepared: false, runs: 0 };
  private storeError?: string;
  /** The process is ending, and the next one takes the experiment over. */
  private suspended = false;

  constructor(
    private base: ExperimentSummary,
    private readonly store: Store,
    private readonly log: Log,
    /** Where it had got to under an earlier process. */
    readonly earlier?: ClusterState,
  ) {
    super();
    this.setMaxListeners(0);
  }

  get id(): string {
    return this.base.id;
  }

  get waiting(): boolean {
    return !this.started && !this.unsaved && !this.ended;
  }

  get summary(): ExperimentSummary {
    const { base, runner, backend, storeError, unsaved } = this;
    const warnings = storeError
      ? [`Not stored yet: ${storeError}. It is kept in memory until there is room.`]
      : [];
    const running = runner && {
      progress: runner.progress,
      detail: unsaved ? 'storing the result' : (backend?.trouble ?? runner.activity),
    };
    return { ...base, ...running, warnings: [...base.warnings, ...warnings] };
  }

  update(fields: Partial<ExperimentSummary>): void {
    this.base = { ...this.base, ...fields };
    this.emit('changed');
  }

  /** `nodes` are those at hand, and `planOf` builds the experiment's graphs. */
  async run(
    registry: Registry,
    nodes: string[],
    planOf: (input: unknown) => Promise<ExperimentPlan>,
  ): Promise<void> {
    const { id, controller, store } = this;
    const { signal } = controller;
    this.started = true;
    this.update({ status: 'running', detail: 'building the graph' });
    try {
      const experimentPlan = await planOf(await store.value(id, 'experiment'));
      const runner = await this.takeUp(experimentPlan, registry, nodes);
      const result = await runner.runAll().finally(() => this.backend!.pool.close(!this.suspended));
      const replay = replayRecordOf(
        id,
        experimentPlan,
        runner.finished.map(({ record }) => record),
      );
      const verdict = statusOf(result);
      const progress = verdict.status === 'completed' ? 1 : runner.progress;
      await this.end({ ...verdict, progress }, { result, replay });
    } catch (error) {
      const cancelled = signal.aborted && !(signal.reason instanceof BackendLost);
      const field = error instanceof InputError ? (error.field ?? '') : undefined;
      await this.end(
        cancelled ? { status: 'cancelled' } : { status: 'failed', detail: messageOf(error), field },
      );
    }
  }

  /** From its start, or from what an earlier process stored. */
  private async takeUp(
    experimentPlan: ExperimentPlan,
    registry: Registry,
    nodes: string[],
  ): Promise<ExperimentRunner> {
    const { id, controller, store } = this;
    const agreed = await store.value<StoredPrepared>(id, 'prepared');
    const finished: Finished[] = [];
    for (let run; (run = await store.value<Finished>(id, `run ${finished.length}`));)
      finished.push(run);
    this.stored = { prepared: agreed !== undefined, runs: finished.length };

    const state = this.earlier ?? { pool: poolOf(experimentPlan, nodes), changes: [] };
    const save = (first: number, samples: Sample[]) => this.advance(state, first, samples);
    const progressStore = { state, samples: () => store.samples(id), save };
    const backend = new ClusterBackend(id, experimentPlan, registry, progressStore, controller);
    const onRun = async (ended: boolean) => {
      if (ended) delete state.run;
      await this.flush();
      if (ended) save(0, []);
      this.emit('changed');
    };
    const prepared = agreed && preparedFromJson(agreed);
    this.backend = backend;
    this.runner = new ExperimentRunner({
      id,
      experimentPlan,
      backend,
      controller,
      prepared,
      finished,
      onRun,
    });
    if (!state.run) save(0, []);
    return this.runner;
  }

  private noteFailure(error: unknown): false {
    if (!(error instanceof StoreError)) throw error;
    if (!this.storeError)
      this.log.error({ experiment: this.id, error: error.message }, 'cannot store');
    this.storeError = error.message;
    return false;
  }

  private advance(state: ClusterState, firstSample: number, samples: Sample[]): boolean {
    const { finished, progress, prepared } = this.runner!;
    // Samples are of use only with all that came before them.
    const behind = (prepared && !this.stored.prepared) || this.stored.runs < finished.length;
    if (this.suspended || behind) return false;
    try {
      this.store.advance({ ...this.base, progress }, state, firstSample, samples);
      this.storeError = undefined;
      return true;
    } catch (error) {
      return this.noteFailure(error);
    }
  }

  /** Stores whatever has ended and is not stored yet. */
  flush(): Promise<unknown> {
    return this.saving
      .run(async () => {
        const { id, store, stored, unsaved, runner } = this;
        if (unsaved) {
          await store.finish(unsaved.summary, unsaved.outcome);
          this.unsaved = this.storeError = undefined;
        }
        if (unsaved || this.suspended || !runner?.prepared) return;
        if (!stored.prepared) await store.keep(id, 'prepared', preparedToJson(runner.prepared));
        stored.prepared = true;
        for (; stored.runs < runner.finished.length && !this.suspended; stored.runs++)
          await store.keep(id, `run ${stored.runs}`, runner.finished[stored.runs]);
      })
      .catch((error) => this.noteFailure(error));
  }

  private async end(fields: Partial<ExperimentSummary>, outcome: Outcome = {}): Promise<void> {
    if (this.suspended) return;
    const summary = {
      ...this.base,
      detail: undefined,
      ...fields,
      finishedAt: new Date().toISOString(),
    };
    this.unsaved = { summary, outcome };
    await this.flush();
    this.ended = true;
    this.runner = this.backend = undefined;
    // Its listeners would keep the whole experiment in memory.
    this.controller = new AbortController();
    this.log.info(
      { experiment: this.id, status: fields.status, detail: fields.detail },
      'experiment ended',
    );
    this.update(summary);
  }

  /** Resolves once it has ended. */
  async cancel(): Promise<void> {
    if (this.waiting) await this.end({ status: 'cancelled' });
    if (this.runner) this.runner.cancel();
    else this.controller.abort(new Error('cancelled'));
    while (!this.ended) await once(this, 'changed');
  }

  async suspend(): Promise<void> {
    this.suspended = true;
    this.controller.abort(new Error('the orchestrator is stopping'));
    await this.flush();
  }
}
