import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { InputError } from '../core/errors.js';
import {
  bearerOf,
  isLoopback,
  isWildcard,
  listenError,
  listenHost,
  refuseUpgrade,
  urlHost,
  type Tls,
} from '../system/http.js';
import { accepting, linkKey } from '../system/keyed-tls.js';
import { KEYED_PATH, SOCKET_ID_HEADER, type Connection } from './connection.js';
import { acceptSocket } from './link-handshake.js';

export interface ListenOptions {
  /** By default the interface by which the node reaches the orchestrator. */
  host?: string;
  port?: number;
  /** HOST or HOST:PORT, where that differs from the address listened on. */
  advertise?: string;
  tls?: Tls;
  /** Has links without TLS, also beyond loopback. */
  plainLinks?: boolean;
}

export interface Edges {
  readonly secrets: string[];
  /** The connection that a secret is the key to. */
  admit(secret: string, path: string): Connection | undefined;
}

/** `advertise` as a URL, with the port left out if it gave none. */
export function advertised(advertise: string): { host: string; port?: string } {
  const bare = urlHost(advertise.replace(/^\w+:\/\//, '').replace(/\/$/, ''));
  // A scheme with no default port, so that :80 is kept.
  const url = URL.canParse(`link://${bare}`) ? new URL(`link://${bare}`) : undefined;
  if (!url?.hostname || url.pathname)
    throw new InputError(`--advertise ${advertise} is not HOST or HOST:PORT.`);
  return { host: url.hostname, port: url.port || undefined };
}

/** Accepts links, from assigned neighbours only. */
export class Listener {
  private server?: Server;
  private host?: string;

  constructor(
    private readonly options: ListenOptions,
    private readonly edges: Edges,
  ) {}

  /** Listens, unless it already does, and gives the address to advertise. */
  async open(localAddress: string): Promise<string> {
    const { host = localAddress, port = 0, advertise, tls, plainLinks } = this.options;
    const own = advertise
      ? advertised(advertise)
      : { host: urlHost(isWildcard(host) ? localAddress : host) };
    const plain = !tls?.cert && (plainLinks || (isLoopback(host) && isLoopback(own.host)));
    const keyed = !tls?.cert && !plain;
    if (host !== this.host) {
      this.close();
      const secure = keyed ? accepting(() => this.edges.secrets.map(linkKey)) : tls!;
      const server = plain ? createServer() : (await import('node:https')).createServer(secure);
      server.on('request', (_, response) => response.writeHead(426, { connection: 'close' }).end());
      server.on('upgrade', (request, socket, head) =>
        this.upgrade(request, socket as Socket, head),
      );
      await once(server.listen(port, listenHost(host)), 'listening').catch((error) => {
        throw listenError(host, port, error);
      });
      this.server = server;
      this.host = host;
    }
    const ownPort = own.port ?? (this.server!.address() as AddressInfo).port;
    return `${plain ? 'ws' : 'wss'}://${own.host}:${ownPort}${keyed ? KEYED_PATH : ''}`;
  }

  private upgrade(request: IncomingMessage, stream: Socket, head: Buffer): void {
    const connection = this.edges.admit(bearerOf(request), request.url!.replace(KEYED_PATH, ''));
    if (!connection) return refuseUpgrade(stream, 401);
    const id = String(request.headers[SOCKET_ID_HEADER] ?? '');
    acceptSocket(request, stream, head, (socket) => connection.adopt(socket, id));
  }

  close(): void {
    this.server?.close().closeAllConnections();
    this.host = undefined;
  }
}
