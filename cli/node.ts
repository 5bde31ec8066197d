import { mkdirSync, statSync } from 'node:fs';
import { insideOf } from '../agent-data/locate.js';
import { InputError, messageOf } from '../core/errors.js';
import { runNode } from '../node/index.js';
import { loadCatalogue } from '../system/plugins.js';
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

export async function node(options: Options): Promise<void> {
  const { orchestrator, name, host, port, advertise, dataDir, stateDir, token, tokenFile } =
    options;
  const signal = stopSignal();
  const tls = { ...tlsOf(options), ca: authorityFor(orchestrator, options.tlsCa) };
  if (orchestrator.startsWith('https') && !tls.cert && !options.plainLinks) {
    throw new InputError(
      'the orchestrator uses TLS, so the links to neighbours should too: give --tls-cert and --tls-key, or --plain-links.',
    );
  }
  if (dataDir && !statSync(dataDir, { throwIfNoEntry: false })?.isDirectory()) {
    throw new InputError(`--data-dir ${dataDir} is not a folder.`);
  }
  try {
    if (stateDir) mkdirSync(stateDir, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new InputError(`--state-dir: ${messageOf(error)}`);
  }
  const catalogue = await loadCatalogue(options.plugin);
  const log = loggerOf(name, options);
  const onStart = (connected: () => boolean) => showHealth(options, connected);
  const listening = { host, port, advertise, tls, onStart };
  await runNode(
    {
      orchestrator,
      name,
      token,
      tokenFile,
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
