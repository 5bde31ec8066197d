import type { IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { TLSSocket } from 'node:tls';
import type { Logger } from 'pino';
import { acceptNodes } from '../backends/cluster/accept.js';
import { Registry } from '../backends/cluster/registry.js';
import type { Catalogue } from '../core/catalogue.js';
import { messageOf } from '../core/errors.js';
import {
  isLoopback,
  isWildcard,
  listenError,
  listenHost,
  urlHost,
  type Tls,
} from '../system/http.js';
import { accepting, canKeyTls, refuseShort, tokenKey } from '../system/keyed-tls.js';
import { publishKey } from '../system/local-key.js';
import { newToken, tokenOf, type TokenOptions } from '../system/token.js';
import { ownCertificate, type OwnCertificate } from './certificate.js';
import { Queue, type QueueOptions } from './queue.js';
import { buildApp } from './rest/app.js';
import { Store } from './store.js';
import { acceptTls } from './tls-port.js';

export interface OrchestratorOptions extends TokenOptions, QueueOptions {
  host: string;
  port: number;
  tls?: Tls;
  plainHttp?: boolean;
  catalogue: Catalogue;
  logger: Logger;
}

export interface Orchestrator {
  /** As seen from its own machine. */
  url: string;
  token: string;
  /** Where it serves one of its own making. */
  certificate?: OwnCertificate;
  queue: Queue;
  close(): Promise<void>;
}

/** Plain HTTP is for loopback, and not even for that once the user has given a certificate. */
function exposureOf({ tls, plainHttp }: OrchestratorOptions) {
  return ({ socket }: IncomingMessage) => {
    if (plainHttp || socket instanceof TLSSocket) return false;
    return tls?.cert !== undefined || !isLoopback(socket.remoteAddress);
  };
}

export async function startOrchestrator(options: OrchestratorOptions): Promise<Orchestrator> {
  const { host, port, plainHttp, catalogue, logger } = options;
  const store = new Store(options.stateDir);
  const token = tokenOf(options);
  const needsCertificate = !options.tls?.cert && !plainHttp && !isLoopback(host);
  if (needsCertificate) refuseShort(token);
  const certificate = needsCertificate ? await ownCertificate(options.stateDir, host) : undefined;
  const tls = certificate ?? options.tls;
  const registry = new Registry(logger);
  const queue = new Queue(store, registry, catalogue, logger, options);
  const key = newToken();
  const tokens = [token, key];
  const isExposed = exposureOf(options);
  const app = await buildApp({ queue, tokens, isExposed, logger });
  const endConnections = acceptTls(app.server, {
    ...accepting(() => tokens.filter(canKeyTls).map(tokenKey)),
    cert: tls?.cert,
    key: tls?.key,
  });
  app.addHook('preClose', async () => endConnections());
  let withdrawKey: (() => void) | undefined;
  // Before the first connection can come.
  app.server.once('listening', () => {
    try {
      withdrawKey = publishKey(app.server.address() as AddressInfo, key);
    } catch (error) {
      logger.info(
        { reason: messageOf(error) },
        'nodes and commands on this machine need the token too',
      );
    }
  });
  const close = async () => {
    const stopped = queue.close();
    registry.close();
    await app.close();
    withdrawKey?.();
    await stopped;
    await store.close();
  };
  acceptNodes(app.server, registry, tokens, isExposed);
  await queue.resume();
  try {
    await app.listen({
      host: listenHost(host),
      port,
      // The port takes TLS too, so the log names no scheme.
      listenTextResolver: (address) => `listening at ${address.replace('http://', '')}`,
    });
  } catch (error) {
    await close();
    throw listenError(host, port, error);
  }
  const bound = (app.server.address() as AddressInfo).port;
  const url = `${tls?.cert ? 'https' : 'http'}://${urlHost(isWildcard(host) ? '127.0.0.1' : host)}:${bound}`;
  return { url, token, certificate, queue, close };
}
