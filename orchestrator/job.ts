import { EventEmitter, once } from 'node:events';
import { InputError, messageOf } from '../core/errors.js';
import type { Result } from '../core/result.js';
import type { ExperimentSummary, Live } from '../core/status.js';
import { BackendLost } from '../runner/backend.js';
import type { ExperimentRunner, Finished, Task } from '../runner/experiment-runner.js';
import { preparedFromJson, preparedToJson } from '../runner/prepared.js';
import type { StoredPrepared } from '../runner/prepared.js';
import type { Log } from '../system/log.js';
import { Serial } from '../system/serial.js';
import { StoreError } from './database.js';
import type { FinalDocuments, Store } from './store.js';
import type { StoredSource } from './submission.js';

type Verdict = Pick<ExperimentSummary, 'status' | 'detail' | 'field'>;

/** What takes an experiment through its runs, in this process or in another. */
export type Runner = Pick<
  ExperimentRunner,
  | ('progress' | 'activity' | 'prepared' | 'finished' | 'runningIndex' | 'running')
  | ('result' | 'replay' | 'runAll' | 'cancel')
>;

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
export abstract class Job extends EventEmitter<{ changed: [] }> {
  runner?: Runner;
  ended = false;
  /** From its end until it is stored. */
  unsaved?: { summary: ExperimentSummary; outcome: FinalDocuments };
  protected controller = new AbortController();
  private readonly saving = new Serial();
  private started = false;
  protected stored = { prepared: false, runs: 0 };
  protected storeError?: string;
  /** The process is ending, and the next one takes the experiment over. */
  protected suspended = false;

  constructor(
    protected base: ExperimentSummary,
    protected readonly store: Store,
    private readonly log: Log,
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

  /** Only real nodes have this. */
  get live(): Live | undefined {
    return undefined;
  }

  protected get activity(): string {
    return this.runner!.activity;
  }

  private get diverged(): number {
    return this.runner?.finished.filter(({ result }) => result.status === 'diverged').length ?? 0;
  }

  get summary(): ExperimentSummary {
    const { base, runner, storeError, unsaved, diverged } = this;
    const warnings = storeError
      ? [`Not stored yet: ${storeError}. It is kept in memory until there is room.`]
      : [];
    const running = runner && {
      progress: runner.progress,
      detail: unsaved ? 'storing the result' : this.activity,
      diverged,
    };
    return { ...base, ...running, warnings: [...base.warnings, ...warnings] };
  }

  update(fields: Partial<ExperimentSummary>): void {
    this.base = { ...this.base, ...fields };
    this.emit('changed');
  }

  /** `makeRunner` gives its runner, which goes on from what an earlier process stored. */
  protected async perform(makeRunner: (task: Task) => Promise<Runner> | Runner): Promise<void> {
    const { signal } = this.controller;
    this.started = true;
    this.update({ status: 'running', detail: 'building the graph' });
    try {
      const runner = (this.runner = await makeRunner(await this.task()));
      const result = await runner.runAll().finally(() => this.release());
      const verdict = statusOf(result);
      const progress = verdict.status === 'completed' ? 1 : runner.progress;
      await this.end({ ...verdict, progress }, { result, replay: runner.replay });
    } catch (error) {
      const cancelled = signal.aborted && !(signal.reason instanceof BackendLost);
      const field = error instanceof InputError ? (error.field ?? '') : undefined;
      await this.end(
        cancelled ? { status: 'cancelled' } : { status: 'failed', detail: messageOf(error), field },
      );
    }
  }

  /** Called once the runs are over. */
  protected release(): void {}

  private async task(): Promise<Task> {
    const { id, store } = this;
    const agreed = await store.value<StoredPrepared>(id, 'prepared');
    const finished: Finished[] = [];
    for (let run; (run = await store.value<Finished>(id, `run ${finished.length}`));)
      finished.push(run);
    this.stored = { prepared: agreed !== undefined, runs: finished.length };
    return {
      ...{ id, finished, prepared: agreed && preparedFromJson(agreed) },
      experiment: await store.value(id, 'experiment'),
      notes: (await store.value<StoredSource>(id, 'source'))?.notes ?? [],
    };
  }

  protected noteFailure(error: unknown): false {
    if (!(error instanceof StoreError)) throw error;
    if (!this.storeError)
      this.log.error({ experiment: this.id, error: error.message }, 'cannot store');
    this.storeError = error.message;
    return false;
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

  private async end(
    fields: Partial<ExperimentSummary>,
    outcome: FinalDocuments = {},
  ): Promise<void> {
    if (this.suspended) return;
    const summary = {
      ...this.base,
      detail: undefined,
      diverged: this.diverged,
      ...fields,
      finishedAt: new Date().toISOString(),
    };
    this.unsaved = { summary, outcome };
    await this.flush();
    this.ended = true;
    this.runner = undefined;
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
