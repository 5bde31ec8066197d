import { Job } from './job.js';
import type { SimulationAccess } from '../backends/simulator/child-messages.js';
import { SimulationRunner } from './simulation-runner.js';

/** An experiment in the simulator. Its runs are stored as they end. */
export class SimulationJob extends Job {
  declare runner?: SimulationRunner;
  private slowed = false;

  protected override get activity(): string {
    return super.activity + (this.slowed ? ', slowly while real nodes run' : '');
  }

  /** While real nodes run, which may share the machine. */
  slow(slowed: boolean): void {
    if (slowed !== this.slowed) this.runner?.order({ slowed });
    this.slowed = slowed;
  }

  run(access: SimulationAccess): Promise<void> {
    return this.perform((task) => {
      const onRun = () => void this.flush();
      this.runner = new SimulationRunner({ ...task, ...access }, this.controller, onRun);
      this.runner.order({ slowed: this.slowed });
      return this.runner;
    });
  }
}
