/**
 * TLS 1.3 with a key that both ends derive from a secret that they share. The handshake proves each
 * to the other, so no certificate is needed, and nothing is sent to a server that lacks the secret.
 */
import { scryptSync } from 'node:crypto';
import { DEFAULT_CIPHERS, type ConnectionOptions, type TlsOptions } from 'node:tls';
import { InputError } from '../core/errors.js';
import { sha256 } from './digest.js';

/** Whoever records a handshake can test guesses at the token against it. */
const SHORTEST_TOKEN = 16;
/** OpenSSL passes over a shared key unless the cipher that is chosen has SHA-256. */
const CIPHER = 'TLS_AES_128_GCM_SHA256';

export const canKeyTls = (token: string) => token.length >= SHORTEST_TOKEN;

export function refuseShort(token: string): void {
  if (canKeyTls(token)) return;
  throw new InputError(
    `the token is too short: beyond loopback it is the key to TLS, and needs at least ${SHORTEST_TOKEN} characters. ` +
      'An orchestrator that is given no token makes a good one.',
  );
}

const tokenKeys = new Map<string, Buffer>();

/** A person may have chosen the token, so each guess at it is made slow. */
export function tokenKey(token: string): Buffer {
  if (!tokenKeys.has(token)) tokenKeys.set(token, scryptSync(token, 'peergrad token', 32));
  return tokenKeys.get(token)!;
}

/** An edge's secret is random. */
export const linkKey = (secret: string) => sha256(`peergrad link ${secret}`);

/** It crosses the network in the clear, and tells the server which of its keys is meant. */
const identityOf = (key: Buffer) => sha256(key).toString('hex', 0, 16);

/** For a client that also takes a certificate that it trusts. */
export const offering = (key: Buffer): ConnectionOptions => ({
  pskCallback: () => ({ psk: key, identity: identityOf(key) }),
});

/** For a client that takes no other proof. With no key, it takes no server. */
export const requiring = (key?: Buffer): ConnectionOptions => ({
  ...(key && offering(key)),
  minVersion: 'TLSv1.3',
  // A server may answer with a certificate in place of the key, so no authority is trusted.
  ca: [],
  rejectUnauthorized: true,
});

/** For a server. A client with none of the keys gets its certificate, if it has one. */
export const accepting = (keys: () => Buffer[]): TlsOptions => ({
  ciphers: `${CIPHER}:${DEFAULT_CIPHERS}`,
  pskCallback: (_, identity) => keys().find((key) => identityOf(key) === identity) ?? null,
});

/** Whether a server answered in TLS, but with no proof that the client takes. */
export function isUnproven({ code = '', message }: NodeJS.ErrnoException): boolean {
  return /CERT|LEAF_SIGNATURE/.test(code) || message.includes('alert handshake failure');
}

/** Whether a server answered a handshake with something else than TLS. */
export const isPlainAnswer = ({ message }: Error) =>
  /wrong version number|packet length too long/.test(message);
