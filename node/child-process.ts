/** One node of a local run. It lives only as long as the process that started it. */
import { onlyThese } from '../formats/agent-data/locate.js';
import type { ChildOptions } from '../proto/child-options.js';
import { silent } from '../system/log.js';
import { loadCatalogue } from '../system/plugins.js';
import { runNode } from './index.js';

// These reach the whole process group, and the parent first collects what there is.
for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => undefined);
process.on('disconnect', () => process.exit());
process.once('message', async ({ plugins, files, ...rest }: ChildOptions) => {
  const options = {
    ...rest,
    catalogue: await loadCatalogue(plugins),
    locate: onlyThese(files),
    log: silent,
  };
  await runNode(
    { ...options, checkpoints: false, parent: process.ppid },
    new AbortController().signal,
  );
});
