/** What the orchestrator and a simulation's process tell each other. */
import type { PluginFile } from '../../core/catalogue.js';
import type { Result, RunResult } from '../../core/result.js';
import type { Finished, Task } from '../../runner/experiment-runner.js';
import type { Prepared } from '../../runner/prepared.js';
import type { ReplayRecord } from '../../runner/record.js';

export interface SimulationAccess {
  plugins: PluginFile[];
  dataDir?: string;
  /** Where its live streams' rows are recorded. */
  stateDir: string;
}

export interface ToSimulation {
  start?: Task & SimulationAccess;
  /** Whether it leaves most of its processor time to others. */
  slowed?: boolean;
  cancel?: true;
  /** Why the runs that are left are to be written down as failed. */
  failure?: string;
}

export interface FromSimulation {
  state?: { progress: number; activity: string; running?: RunResult };
  /** All of the result and the record but their runs. It comes before the first run, and after the last. */
  head?: { result: Result; replay: ReplayRecord; prepared: Prepared[] };
  finished?: Finished;
  done?: true;
  /** No run could start. `input` is set if the experiment is at fault. */
  error?: { detail: string; field?: string; input: boolean };
}
