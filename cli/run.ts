import { join } from 'node:path';
import { compileForSimulation } from '../backends/simulator/backend.js';
import { runLocally, simulateLocally } from '../runner/library/run.js';
import type { RemoteOptions } from './client.js';
import { OutputFolder } from './output.js';
import { present } from './present.js';

export interface ExperimentOptions extends RemoteOptions {
  set?: string[];
  plugin?: string[];
}

export interface RunOptions extends ExperimentOptions {
  simulate?: boolean;
  out?: string;
  threads?: number;
  stateDir?: string;
}

export async function run(file: string, options: RunOptions): Promise<void> {
  const output = await OutputFolder.open(options.out, file);
  const { set, plugin: plugins, threads, stateDir = join(output.folder, 'state') } = options;
  if (options.simulate) compileForSimulation();
  await present(output, async (shown) => {
    const all = { ...shown, set, plugins, threads, stateDir };
    if (options.url) return new (await import('./client.js')).Client(options).run(file, all);
    return (options.simulate ? simulateLocally : runLocally)(file, all);
  });
}
