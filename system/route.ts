/** How a node or a command reaches an orchestrator, without showing its token on a network. */
import type { ConnectionOptions } from 'node:tls';
import { isLoopback, isWildcard } from './http.js';
import {
  canKeyTls,
  isPlainAnswer,
  isUnproven,
  offering,
  refuseShort,
  requiring,
  tokenKey,
} from './keyed-tls.js';

export interface Trust {
  /** In PEM. It is trusted in place of the system's authorities. */
  ca?: string;
  /** Allows connections without TLS beyond this machine. */
  plain?: boolean;
}

export interface Route {
  /** With the scheme that is really spoken. */
  url: string;
  tls: ConnectionOptions;
  /** Whether only the token can prove the server. */
  keyed: boolean;
}

export function routeTo(address: string, token: string | undefined, { ca, plain }: Trust): Route {
  const { protocol, hostname, port, pathname, search, href } = new URL(address);
  if (protocol === 'https:') {
    // The certificate that an orchestrator makes has no authority, so there the token is the proof.
    const tls = !ca && token && canKeyTls(token) ? offering(tokenKey(token)) : { ca };
    return { url: href, tls, keyed: false };
  }
  // A connection to 0.0.0.0 goes to this machine.
  if (plain || isLoopback(hostname) || isWildcard(hostname))
    return { url: href, tls: {}, keyed: false };
  if (token) refuseShort(token);
  return {
    url: `https://${hostname}:${port || 80}${pathname}${search}`,
    tls: requiring(token ? tokenKey(token) : undefined),
    keyed: true,
  };
}

export interface Failure {
  reason: string;
  /** The server does not have this token. */
  refused: boolean;
}

export function failureOf(error: NodeJS.ErrnoException, { keyed }: Route): Failure {
  const refused = keyed && isUnproven(error);
  let reason = error.message || String(error.code);
  if (refused)
    reason =
      'it did not prove that it has this token, so nothing was sent to it. Give its token by --token or PEERGRAD_TOKEN';
  else if (isUnproven(error))
    reason += '. Give its authority by --tls-ca, or its token if it made its own certificate';
  else if (keyed && isPlainAnswer(error))
    reason =
      'it does not speak TLS, which http:// means beyond loopback. For a proxy or a private network, give --plain-http';
  return { reason, refused };
}
