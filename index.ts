/** peergrad as a library. */
import type { Result } from './core/result.js';
import type { Options, Source } from './runner/library/options.js';
import { runLocally, simulateLocally } from './runner/library/run.js';

export { InputError } from './core/errors.js';
export type { Experiment, ExperimentInput } from './core/experiment/types.js';
export * from './core/plugin.js';
export type * from './core/result.js';
export type { RunStatus } from './core/run-status.js';
export type { ValidationReport } from './core/status.js';
export type * from './core/theory/types.js';
export { predict, validate, type PredictOptions } from './runner/library/inspect.js';
export type { Options, Progress, Source } from './runner/library/options.js';

/** On one real node process for each agent, over loopback. Bad input rejects with an InputError. */
export async function run(experiment: Source, options: Options = {}): Promise<Result> {
  return (await runLocally(experiment, options)).result;
}

/** The same agents in this process, in virtual time. */
export async function simulate(experiment: Source, options: Options = {}): Promise<Result> {
  return (await simulateLocally(experiment, options)).result;
}
