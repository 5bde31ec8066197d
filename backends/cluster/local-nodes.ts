import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { resolve } from 'node:path';
import { filesFor } from '../../core/data/table-fields.js';
import { isFile, isStream } from '../../core/experiment/types.js';
import type { ChildOptions } from '../../proto/child-options.js';
import { BackendLost } from '../../runner/backend.js';
import { readsStdin, type ExperimentPlan } from '../../runner/plan.js';
import { silent } from '../../system/log.js';
import { newToken } from '../../system/token.js';
import { acceptNodes } from './accept.js';
import { ClusterBackend } from './backend.js';
import { mostAgents, placement } from './placement.js';
import { unstored } from './progress-store.js';
import { Registry } from './registry.js';

/** The data files that a node's agents read. */
function filesOf(
  node: string,
  nodes: string[],
  { runPlans }: ExperimentPlan,
  folder: string,
): Record<string, string> {
  const paths = runPlans.flatMap(({ experiment: { data }, graph: { agents } }) => {
    const agent = agents[placement(agents, nodes).indexOf(node)];
    if (agent === undefined || !(isFile(data) || isStream(data))) return [];
    const files = [data, data.test].flatMap((file) => (file ? filesFor(file, agent) : []));
    return files.flatMap(({ path, labels }) => (labels ? [path, labels] : path));
  });
  return Object.fromEntries(paths.map((path) => [path, resolve(folder, path)]));
}

/** An orchestrator's control port on loopback, and one node process for each agent. */
export async function startCluster(
  id: string,
  experimentPlan: ExperimentPlan,
  local: { folder: string; plugins: readonly string[]; stateDir?: string },
  controller: AbortController,
) {
  const { folder, plugins, stateDir } = local;
  const token = newToken();
  const registry = new Registry(silent);
  const server = createServer((_, response) => response.writeHead(404).end());
  acceptNodes(server, registry, [token]);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const orchestrator = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  const names = mostAgents(experimentPlan);
  const piped = readsStdin(experimentPlan);
  if (piped) process.stdin.setMaxListeners(0);
  const lose = (name: string, how: string) =>
    controller.abort(new BackendLost(`node ${name} ${how}`));
  const children = names.map((name): ChildProcess => {
    // A plugin's prints go to standard error, and leave the summary alone.
    const child = fork(
      new URL('../../node/child-process.js', import.meta.url),
      ['node', '--name', name],
      {
        execArgv: [],
        stdio: [piped ? 'pipe' : 'ignore', 2, 2, 'ipc'],
      },
    );
    child.on('error', (error) => lose(name, `could not be started: ${error.message}`));
    child.on('exit', (code, signal) => lose(name, `died (${signal ?? `exit status ${code}`})`));
    if (piped) process.stdin.pipe(child.stdin!).on('error', () => undefined);
    const files = filesOf(name, names, experimentPlan, folder);
    child.send?.(
      { orchestrator, name, token, plugins, files, stateDir } satisfies ChildOptions,
      () => undefined,
    );
    return child;
  });

  const backend = new ClusterBackend(id, experimentPlan, registry, unstored(names), controller);
  const close = async () => {
    backend.pool.close(false);
    if (piped) process.stdin.unpipe().pause();
    const running = children.filter(
      (child) => child.pid && child.exitCode === null && !child.signalCode,
    );
    // They hold nothing that is not written, and a plugin may be in an endless loop.
    await Promise.all(running.map((child) => child.kill('SIGKILL') && once(child, 'exit')));
    registry.close();
    server.close().closeAllConnections();
  };
  return { backend, close };
}
