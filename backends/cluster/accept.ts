import { IncomingMessage, type Server } from 'node:http';
import { refuseUpgrade } from '../../system/http.js';
import { isAdmitted } from '../../system/token.js';
import type { Registry } from './registry.js';

const CONTROL = '/control';

/**
 * Node.js gives every request that offers an upgrade, as `curl --http2` does, to the listener below. As a
 * server's class of requests, this one declines all but a node's, and they are answered as any other.
 */
export class ControlUpgradesOnly extends IncomingMessage {
  declare private offered: boolean;

  get upgrade(): boolean {
    return this.offered && (this.url === CONTROL || this.method === 'CONNECT');
  }

  set upgrade(offered: boolean) {
    this.offered = offered;
  }
}

/** Lets nodes in at /control, under the same rules as REST. */
export function acceptNodes(
  server: Server,
  registry: Registry,
  tokens: string[],
  isExposed?: (request: IncomingMessage) => boolean,
): void {
  server.on('upgrade', (request, stream, head) => {
    if (request.url !== CONTROL) refuseUpgrade(stream, 404);
    else if (isExposed?.(request)) refuseUpgrade(stream, 403);
    else if (!isAdmitted(request, tokens)) refuseUpgrade(stream, 401);
    else registry.upgrade(request, stream, head);
  });
}
