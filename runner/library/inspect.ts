/** What can be said about an experiment without running it. */
import { relativeTo } from '../../formats/agent-data/locate.js';
import { SimulatorBackend } from '../../backends/simulator/backend.js';
import { isStream } from '../../core/experiment/types.js';
import type { ValidationReport } from '../../core/status.js';
import type { Prediction } from '../../core/theory/types.js';
import { predictExperiment, type WithAgents } from '../predict.js';
import { prepare } from '../prepare.js';
import { validationReportOf } from '../validation-report.js';
import { yielder } from '../../system/yielder.js';
import { open, type Options, type Source } from './options.js';

export type PredictOptions = Pick<Options, 'folder' | 'set' | 'plugins' | 'signal'> & {
  /** Also find the step that reaches this MSD, in dB, soonest. */
  targetDb?: number;
};

/** Simulated agents, which read the files here. */
const hereAs =
  (
    id: string,
    local: Awaited<ReturnType<typeof open>>['local'],
    signal = new AbortController().signal,
  ): WithAgents =>
  (runs, work) =>
    work(
      new SimulatorBackend(runs.catalogue, { ...local, locate: relativeTo(local.folder), signal }),
      id,
    );

/** Theory alone: each run's expected curves, steady state and largest stable step. For a file, its approximate steady state. */
export async function predict(source: Source, options: PredictOptions = {}): Promise<Prediction> {
  const { experimentPlan, local } = await open(source, options);
  const { targetDb, signal } = options;
  return predictExperiment(
    experimentPlan,
    targetDb,
    hereAs('predict', local, signal),
    yielder(signal),
  );
}

/** Checks an experiment and its files, and says what was understood. A live stream is not read. */
export async function validate(
  source: Source,
  options: Omit<PredictOptions, 'targetDb'> = {},
): Promise<ValidationReport> {
  const { experimentPlan, local } = await open(source, options);
  if (experimentPlan.runPlans.some(({ experiment }) => isStream(experiment.data)))
    return validationReportOf(experimentPlan);
  const withAgents = hereAs('validate', local, options.signal);
  const prepared = await withAgents(experimentPlan, (backend, id) =>
    prepare(id, experimentPlan, backend, yielder(options.signal)),
  );
  return validationReportOf(experimentPlan, prepared);
}
