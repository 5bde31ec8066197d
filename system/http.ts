import { STATUS_CODES, type IncomingMessage } from 'node:http';
import { BlockList, isIPv6 } from 'node:net';
import type { Duplex } from 'node:stream';
import { InputError, messageOf } from '../core/errors.js';

/** PEM texts. */
export interface Tls {
  cert?: string;
  key?: string;
}

export const bearerOf = ({ headers }: Pick<IncomingMessage, 'headers'>) =>
  /^Bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1] ?? '';

export const bearer = (token?: string): Record<string, string> =>
  token ? { authorization: `Bearer ${token}` } : {};

export function refuseUpgrade(socket: Duplex, status: number): void {
  socket.on('error', () => socket.destroy()).once('finish', () => socket.destroy());
  socket.end(
    `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n`,
  );
}

/** As it stands in a URL. */
export const urlHost = (host: string) => (isIPv6(host) ? `[${host}]` : host);

export const isWildcard = (host: string) => host === '0.0.0.0' || host === '::';

const loopback = new BlockList();
loopback.addSubnet('127.0.0.0', 8);
loopback.addAddress('::1', 'ipv6');

/** Of an address or a URL's host. No other name counts, since a resolver can be lied to. */
export function isLoopback(host = ''): boolean {
  const bare = host.replace(/^\[|\]$/g, '');
  return bare === 'localhost' || loopback.check(bare, isIPv6(bare) ? 'ipv6' : 'ipv4');
}

/** Given no host, Node.js listens on `::`, and on `0.0.0.0` where the kernel has no IPv6. */
export const listenHost = (host: string) => (host === '::' ? '' : host);

/** A port that is still taken, or an address or a resolver that is not up yet. */
const TRANSIENT = ['EADDRINUSE', 'EADDRNOTAVAIL', 'EAI_AGAIN'];

/** What may pass by itself is not bad input, so that a service manager tries again. */
export function listenError(host: string, port: number, error: unknown): Error {
  const message = `cannot listen on ${urlHost(host)}:${port}: ${messageOf(error)}`;
  const { code = '' } = error as NodeJS.ErrnoException;
  return TRANSIENT.includes(code) ? new Error(message) : new InputError(message);
}
