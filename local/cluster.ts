import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { resolve } from 'node:path';
import { isFile, isStream } from '../core/experiment/types.js';
import { FleetLost } from '../engine/fleet.js';
import type { Study } from '../engine/study.js';
import { pathFor } from '../formats/tables/index.js';
import { newToken } from '../orchestrator/access.js';
import { acceptNodes } from '../orchestrator/fleet/accept.js';
import { forgetful } from '../orchestrator/fleet/journal.js';
import { NetworkFleet } from '../orchestrator/fleet/network-fleet.js';
import { Registry } from '../orchestrator/fleet/registry.js';
import { mostAgents, seating } from '../orchestrator/fleet/seating.js';
import { silent } from '../runtime/log.js';
import type { NodeBrief } from './node-process.js';
import { readsStdin, type Local } from './options.js';

/** The data files that a node's agents read. */
function filesOf(
  node: string,
  nodes: string[],
  { subjects }: Study,
  folder: string,
): Record<string, string> {
  const paths = subjects.flatMap(({ experiment: { data }, graph: { agents } }) => {
    const agent = agents[seating(agents, nodes).indexOf(node)];
    return agent !== undefined && (isFile(data) || isStream(data)) ? pathFor(data.path, agent) : [];
  });
  return Object.fromEntries(paths.map((path) => [path, resolve(folder, path)]));
}

/** An orchestrator's control port on loopback, and one node process for each agent. */
export async function startCluster(
  id: string,
  study: Study,
  local: Local,
  controller: AbortController,
) {
  const { folder, plugins, stateDir } = local;
  const token = newToken();
  const registry = new Registry(silent);
  const server = createServer((_, response) => response.writeHead(404).end());
  acceptNodes(server, registry, [token]);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const orchestrator = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  const names = mostAgents(study);
  const piped = readsStdin(study);
  if (piped) process.stdin.setMaxListeners(0);
  const lose = (name: string, how: string) =>
    controller.abort(new FleetLost(`node ${name} ${how}`));
  const children = names.map((name): ChildProcess => {
    // A plugin's prints go to standard error, and leave the summary alone.
    const child = fork(new URL('./node-process.js', import.meta.url), ['node', '--name', name], {
      execArgv: [],
      stdio: [piped ? 'pipe' : 'ignore', 2, 2, 'ipc'],
    });
    child.on('error', (error) => lose(name, `could not be started: ${error.message}`));
    child.on('exit', (code, signal) => lose(name, `died (${signal ?? `exit status ${code}`})`));
    if (piped) process.stdin.pipe(child.stdin!).on('error', () => undefined);
    const files = filesOf(name, names, study, folder);
    child.send?.(
      { orchestrator, name, token, plugins, files, stateDir } satisfies NodeBrief,
      () => undefined,
    );
    return child;
  });

  const fleet = new NetworkFleet(id, study, registry, forgetful(names), controller);
  const close = async () => {
    fleet.crew.dismiss(false);
    if (piped) process.stdin.unpipe().pause();
    const running = children.filter(
      (child) => child.pid && child.exitCode === null && !child.signalCode,
    );
    // They hold nothing that is not written, and a plugin may be in an endless loop.
    await Promise.all(running.map((child) => child.kill('SIGKILL') && once(child, 'exit')));
    registry.close();
    server.close().closeAllConnections();
  };
  return { fleet, close };
}
