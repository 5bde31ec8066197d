/** One node of a local run. It lives only as long as the process that started it. */
import { runNode } from '../node/index.js';
import { onlyThese } from '../runtime/locate.js';
import { silent } from '../runtime/log.js';
import { loadCatalogue } from '../runtime/plugins.js';

export interface NodeBrief {
  orchestrator: string;
  name: string;
  token: string;
  plugins: readonly string[];
  /** The only files that it may read. */
  files: Record<string, string>;
  stateDir?: string;
}

// These reach the whole process group, and the parent first collects what there is.
for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => undefined);
process.on('disconnect', () => process.exit());
process.once('message', async ({ plugins, files, ...brief }: NodeBrief) => {
  const options = {
    ...brief,
    catalogue: await loadCatalogue(plugins),
    locate: onlyThese(files),
    log: silent,
  };
  await runNode(
    { ...options, checkpoints: false, parent: process.ppid },
    new AbortController().signal,
  );
});
