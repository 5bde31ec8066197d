import { resolve } from 'node:path';
import { z } from 'zod';
import { parseWith } from '../../core/schema/explain.js';
import { type ExperimentInput } from '../../core/experiment/types.js';
import { inlineFiles, loadExperiment } from '../../formats/experiment-file.js';
import { planExperiment, withNotes } from '../plan.js';
import { loadCatalogue } from '../../system/plugins.js';
import { yielder } from '../../system/yielder.js';

/** An experiment, or the path of its file. */
export type Source = ExperimentInput | string;

export interface Progress {
  /** From 0 to 1, over all runs. */
  progress: number;
  /** What is being done or waited for. */
  detail: string;
  /** An estimate from the pace so far, once there is one. */
  secondsLeft?: number;
}

export interface Options {
  /** Where an experiment object's paths start. The working folder by default. */
  folder?: string;
  /** `a.b=VALUE`, as `--set` takes them. */
  set?: readonly string[];
  /** JavaScript or TypeScript files, or folders of them. */
  plugins?: readonly string[];
  /** Where a live stream's rows are recorded. */
  stateDir?: string;
  /** Of the simulator. By default one for each core. */
  threads?: number;
  /** Cancels the runs that are left. The result keeps the curves so far. */
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
  /** Called before anything runs, as for a step past its stable limit. */
  onWarning?(warning: string): void;
}

export type Local = Options & { folder: string; plugins: readonly string[] };

const texts = z.array(z.string()).optional();
const lists = z.object({ set: texts, plugins: texts });

/** The experiment with its graph and delay files read in, and what reading them found. */
export async function read(source: Source, options: Options) {
  const { set = [] } = parseWith(lists, options, 'options');
  if (typeof source === 'string') return loadExperiment(source, set);
  const { folder = '.' } = options;
  return { ...(await inlineFiles(source, folder, set)), folder };
}

/** Reads and checks an experiment that is to run on this machine. */
export async function open(
  source: Source,
  options: Options,
  more?: Parameters<typeof planExperiment>[3],
) {
  const { input, folder, notes } = await read(source, options);
  const { data } = input as Partial<ExperimentInput>;
  // Here all agents share one standard input, so each takes its turn at the rows.
  if (data?.kind === 'stream' && data.path === '-') data.split ??= 'round-robin';
  const catalogue = await loadCatalogue(options.plugins);
  const planned = await planExperiment(input, catalogue, yielder(options.signal), more);
  const plugins = (options.plugins ?? []).map((path) => resolve(path));
  const local: Local = {
    ...options,
    folder: resolve(folder),
    plugins,
    stateDir: options.stateDir && resolve(options.stateDir),
  };
  return { experimentPlan: withNotes(planned, notes), local };
}
