import type { Server } from 'node:http';
import { refuseUpgrade } from '../../system/http.js';
import { isAdmitted } from '../../system/token.js';
import type { Registry } from './registry.js';

/** Lets nodes in at /control, under the same rules as REST. */
export function acceptNodes(server: Server, registry: Registry, tokens: string[]): void {
  server.on('upgrade', (request, stream, head) => {
    if (request.url !== '/control') refuseUpgrade(stream, 404);
    else if (!isAdmitted(request, tokens)) refuseUpgrade(stream, 401);
    else registry.upgrade(request, stream, head);
  });
}
