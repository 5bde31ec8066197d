import { mkdirSync, statSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { insideOf } from '../formats/agent-data/locate.js';
import { InputError, messageOf } from '../core/errors.js';
import { runNode } from '../node/index.js';
import { isLoopback } from '../system/http.js';
import type { Log } from '../system/log.js';
import { loadCatalogue } from '../system/plugins.js';
import { stateHome } from '../system/state-home.js';
import { authorityFor, stopSignal } from './options.js';
import { loggerOf, showHealth, tlsOf, type ServerOptions } from './server.js';

interface Options extends ServerOptions {
  orchestrator: string;
  name: string;
  host?: string;
  port?: number;
  advertise?: string;
  dataDir?: string;
  stateDir?: string;
  tlsCa?: string;
  plainLinks?: boolean;
}

/** One for each orchestrator, wherever the node is started. In it, nodes keep apart by their names. */
function defaultStateDir(orchestrator: string): string {
  const url = new URL(orchestrator);
  // Machines may share a home folder.
  const host = isLoopback(url.hostname) ? hostname() : url.hostname;
  const parts = [host, url.port, ...url.pathname.split('/')].filter(Boolean);
  return join(stateHome(), 'nodes', encodeURIComponent(parts.join('_')));
}

function stateDirOf({ stateDir, orchestrator }: Options, log: Log): string | undefined {
  try {
    const folder = stateDir || defaultStateDir(orchestrator);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    log.info({ stateDir: folder }, 'keeping checkpoints');
    return folder;
  } catch (error) {
    if (stateDir) throw new InputError(`--state-dir: ${messageOf(error)}`);
    // An account with no home folder can still serve.
    log.warn(
      { reason: messageOf(error) },
      'checkpoints will not outlast this process: give --state-dir',
    );
    return undefined;
  }
}

export async function node(options: Options): Promise<void> {
  const { orchestrator, name, host, port, advertise, dataDir, token, tokenFile } = options;
  const { plainHttp, plainLinks } = options;
  const signal = stopSignal();
  const tls = tlsOf(options);
  const ca = authorityFor(orchestrator, options.tlsCa);
  if (dataDir && !statSync(dataDir, { throwIfNoEntry: false })?.isDirectory()) {
    throw new InputError(`--data-dir ${dataDir} is not a folder.`);
  }
  const catalogue = await loadCatalogue(options.plugin);
  const log = loggerOf(name, options);
  const stateDir = stateDirOf(options, log);
  const onStart = (connected: () => boolean) => showHealth(options, connected);
  const listening = { host, port, advertise, tls, onStart };
  await runNode(
    {
      orchestrator,
      name,
      token,
      tokenFile,
      ca,
      plainHttp,
      plainLinks: plainHttp || plainLinks,
      ...listening,
      locate: insideOf(dataDir),
      stateDir,
      catalogue,
      log,
    },
    signal,
  );
  log.info({}, 'stopped');
}
