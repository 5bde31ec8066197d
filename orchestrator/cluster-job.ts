import { ClusterBackend } from '../backends/cluster/backend.js';
import { poolOf } from '../backends/cluster/placement.js';
import type { ClusterState } from '../backends/cluster/progress-store.js';
import type { Registry } from '../backends/cluster/registry.js';
import type { LogPart } from '../core/asynchrony/event-log.js';
import type { Sample } from '../core/measurement/sample.js';
import type { Live } from '../core/status.js';
import { ExperimentRunner } from '../runner/experiment-runner.js';
import { withNotes, type ExperimentPlan } from '../runner/plan.js';
import { Job } from './job.js';

/** An experiment on real nodes. Its running run is stored sample by sample. */
export class ClusterJob extends Job {
  backend?: ClusterBackend;
  /** Where it had got to under an earlier process. */
  earlier?: ClusterState;

  override get live(): Live | undefined {
    return this.backend?.supervisor?.live;
  }

  protected override get activity(): string {
    return this.backend?.trouble ?? super.activity;
  }

  /** `nodes` are those at hand, and `planOf` builds the experiment's graphs. */
  run(
    registry: Registry,
    nodes: string[],
    planOf: (input: unknown) => Promise<ExperimentPlan>,
  ): Promise<void> {
    return this.perform(async ({ id, experiment, notes, prepared, finished }) => {
      const { controller, store } = this;
      const experimentPlan = withNotes(await planOf(experiment), notes);
      const state = this.earlier ?? { pool: poolOf(experimentPlan, nodes), changes: [] };
      const save = (first: number, samples: Sample[], logs: LogPart[] = []) =>
        this.advance(state, first, samples, logs);
      const progressStore = {
        state,
        samples: () => store.samples(id),
        logs: () => store.logs(id),
        save,
      };
      const backend = new ClusterBackend(id, experimentPlan, registry, progressStore, controller);
      const onRun = async (ended: boolean) => {
        if (ended) delete state.run;
        await this.flush();
        if (ended) save(0, []);
        this.emit('changed');
      };
      this.backend = backend;
      const options = { id, experimentPlan, backend, controller, prepared, finished, onRun };
      this.runner = new ExperimentRunner(options);
      if (!state.run) save(0, []);
      return this.runner;
    });
  }

  protected override release(): void {
    this.backend!.pool.close(!this.suspended);
    this.backend = undefined;
  }

  private advance(
    state: ClusterState,
    firstSample: number,
    samples: Sample[],
    logs: LogPart[],
  ): boolean {
    const { finished, progress, prepared } = this.runner!;
    // Samples are of use only with all that came before them.
    const behind = (prepared && !this.stored.prepared) || this.stored.runs < finished.length;
    if (this.suspended || behind) return false;
    try {
      this.store.advance({ ...this.base, progress }, state, firstSample, samples, logs);
      this.storeError = undefined;
      return true;
    } catch (error) {
      return this.noteFailure(error);
    }
  }
}
