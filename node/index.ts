import { randomUUID } from 'node:crypto';
import { setFlagsFromString } from 'node:v8';
import type { Worker } from 'node:worker_threads';
import { PLATFORM as platform, VERSION } from '../system/package.js';
import { startThread } from '../system/start-thread.js';
import { Control } from './control.js';
import type { HeartbeatData } from './heartbeat.js';
import { advertised, Listener, type ListenOptions } from './listener.js';
import { Service, type ServiceOptions } from './service.js';

export interface NodeOptions extends ListenOptions, Omit<ServiceOptions, 'trust' | 'onHeavyWork'> {
  /** The REST address. */
  orchestrator: string;
  token?: string;
  tokenFile?: string;
  ca?: string;
  /** Reaches the orchestrator without TLS, also beyond loopback. */
  plainHttp?: boolean;
  /** The process that it must not outlive. */
  parent?: number;
  onStart?(connected: () => boolean): void;
}

/** Serves an orchestrator until `signal` is aborted. Throws if it is refused, or cannot listen. */
export async function runNode(options: NodeOptions, signal: AbortSignal): Promise<void> {
  const { name, catalogue, log, token, tokenFile, ca, parent } = options;
  if (options.advertise) advertised(options.advertise);
  // Nodes often share cores, where waking the collector's helper threads costs more than they save.
  setFlagsFromString('--no-parallel-scavenge --no-concurrent-array-buffer-sweeping');
  // Under TLS, up to 32 MB of spent receive buffers count against the heap's limit. By default that
  // limit is little above a node's 8 MB, so long vectors would keep the whole heap being marked.
  setFlagsFromString('--heap-growing-percent=700');
  // A round is many short calls, and some would be compiled only after the warm-up, on the run's clock.
  setFlagsFromString(
    process.versions.node.startsWith('20.')
      ? '--interrupt-budget=20000'
      : '--invocation-count-for-turbofan=1000',
  );
  // Nodes that share a core evict each other's code from its caches, so every call that stays a call is dear.
  setFlagsFromString(
    '--max-inlined-bytecode-size-cumulative=3000 --max-inlined-bytecode-size-absolute=9000',
  );
  const instance = randomUUID();
  const url = `${options.orchestrator.replace(/\/+$/, '')}/control`;
  const access = { url, token, tokenFile, trust: { ca, plain: options.plainHttp } };
  let address = '';
  let heartbeat: Worker | undefined;

  const startHeartbeat = () => {
    const workerData: HeartbeatData = { ...access, name, instance, parent };
    heartbeat ??= startThread(new URL('./heartbeat.js', import.meta.url), workerData).on(
      'error',
      (error) => log.warn({ error: error.message }, 'the heartbeat thread stopped'),
    );
  };
  const control: Control = new Control({
    ...access,
    log,
    async hello(localAddress) {
      address = await listener.open(localAddress);
      const { experiment, underWay } = service;
      const plugins = catalogue.digests;
      return {
        registration: {
          name,
          instance,
          address,
          software: VERSION,
          platform,
          plugins,
          experiment,
          ...underWay,
        },
      };
    },
    handle(message, reply) {
      if (!message.welcome) return service.handle(message, reply);
      log.info({ address }, 'registered');
      // A plugin's code may take any time.
      if (Object.keys(catalogue.digests).length > 0) startHeartbeat();
    },
  });
  const trust = { ca, plain: options.plainLinks };
  const service = new Service({ ...options, trust, onHeavyWork: startHeartbeat }, control);
  const listener = new Listener(options, service);
  options.onStart?.(() => !control.congested);
  try {
    await control.keepUp(signal);
  } finally {
    listener.close();
    await Promise.all([service.close(), heartbeat?.terminate()]);
  }
}
