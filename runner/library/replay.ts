import { join, resolve } from 'node:path';
import { InputError } from '../../core/errors.js';
import type { ExperimentInput } from '../../core/experiment/types.js';
import type { ReplayRecord } from '../record.js';
import { digestOfSource } from '../../system/plugin-digest.js';
import { loadCatalogue } from '../../system/plugins.js';
import { open, type Options } from './options.js';
import { runAll, simulator, type CommandOptions, type Outcome } from './run.js';
import { readRecord } from './stored.js';

async function checkPlugins(record: ReplayRecord, plugins: Options['plugins']): Promise<void> {
  const { digests, files } = await loadCatalogue(plugins);
  for (const [part, digest] of Object.entries(record.plugins)) {
    if (!digests[part])
      throw new InputError(`the run used a plugin for the ${part}: give its file by --plugin.`);
    // A record of version 1 has the digest of the plugin's own file alone.
    const { source } = files.find((file) => file.digest === digests[part])!;
    if (digests[part] !== digest && digestOfSource(source) !== digest)
      throw new InputError(`the plugin for the ${part} is not the version that the run used.`);
  }
}

/** What an earlier release guessed wrongly cannot always be stated as a setting. */
function withChangeOfReading(error: unknown): unknown {
  const isOfData = error instanceof InputError && error.field?.startsWith('data.');
  if (!isOfData) return error;
  const change =
    'An earlier release recorded this run. If its files are unchanged, that release guessed how to read them, and this one reads them differently or asks: see "Data files" in the changelog.';
  return new InputError(`${error.detail.replace(/\.?$/, '.')} ${change}`, error.field);
}

/** Repeats the runs recorded in an output folder. `options.folder` is where their data is now. */
export async function replayLocally(dir: string, options: CommandOptions): Promise<Outcome> {
  const record = await readRecord(join(dir, 'replay.json'));
  await checkPlugins(record, options.plugins);
  const folder = options.folder ?? resolve(dir, record.dataFolder ?? '.');
  const stateDir = options.stateDir ?? resolve(dir, record.stateFolder ?? 'state');
  const graphOf = (_: unknown, index: number) => record.runs[index]?.graph ?? record.graph;
  const { experimentPlan, local } = await open(
    record.experiment as ExperimentInput,
    { ...options, folder, stateDir },
    { graphOf },
  );
  return runAll(experimentPlan, local, simulator(true), record).catch((error) => {
    throw record.upgraded ? withChangeOfReading(error) : error;
  });
}
