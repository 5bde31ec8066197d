/** The certificate that an orchestrator makes for browsers and `curl`, which cannot key TLS by a token. */
import {
  createPrivateKey,
  createPublicKey,
  generateKeyPairSync,
  X509Certificate,
} from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { hostname, networkInterfaces } from 'node:os';
import { resolve } from 'node:path';
import { domainToASCII } from 'node:url';
import { InputError, messageOf } from '../core/errors.js';
import { sha256 } from '../system/digest.js';
import { isWildcard } from '../system/http.js';
import { writeSecret } from '../system/token.js';

const DAY_MS = 86_400_000;
/** Apple's systems refuse one that lasts over 825 days. */
const LIFE_MS = 820 * DAY_MS;
const RENEWAL_MS = 90 * DAY_MS;

export interface OwnCertificate {
  cert: string;
  key: string;
  file: string;
  /** Of the whole certificate, as browsers show it. */
  fingerprint: string;
  /** Of its key, as `curl --pinnedpubkey` takes it. */
  pin: string;
}

function namesOf(host: string): string[] {
  const addresses = Object.values(networkInterfaces()).flatMap((all = []) => all);
  const names = [hostname(), 'localhost', ...addresses.map((it) => it.address), host];
  const written = names.map((name) => (isIP(name) ? name : domainToASCII(name)));
  return [...new Set(written)].filter((name) => name && !isWildcard(name));
}

function newKey(): string {
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  return privateKey.export({ type: 'pkcs8', format: 'pem' }) as string;
}

async function issue(key: string, host: string): Promise<string> {
  const { generate } = await import('selfsigned');
  const publicKey = createPublicKey(key).export({ type: 'spki', format: 'pem' }) as string;
  const altNames = namesOf(host).map((value) => ({ type: isIP(value) ? 7 : 2, value }) as const);
  const { cert } = await generate([{ name: 'commonName', value: 'peergrad orchestrator' }], {
    keyType: 'ec',
    algorithm: 'sha256',
    keyPair: { privateKey: key, publicKey },
    // Another machine's clock may be behind.
    notBeforeDate: new Date(Date.now() - 2 * DAY_MS),
    notAfterDate: new Date(Date.now() + LIFE_MS),
    extensions: [
      // Whoever trusts it then trusts it for these names only.
      { name: 'basicConstraints', cA: false, critical: true },
      { name: 'extKeyUsage', serverAuth: true },
      { name: 'subjectAltName', altNames },
    ],
  });
  return `${cert}\n`;
}

function serves(file: string, key: string): boolean {
  if (!existsSync(file)) return false;
  const certificate = new X509Certificate(readFileSync(file));
  const lasts = Date.parse(certificate.validTo) - Date.now() > RENEWAL_MS;
  return lasts && certificate.checkPrivateKey(createPrivateKey(key));
}

/** The one that is kept, or else a new one. The key outlasts it, so that a pin stays right. */
export async function ownCertificate(stateDir: string, host: string): Promise<OwnCertificate> {
  const keyFile = resolve(stateDir, 'certificate.key');
  const file = resolve(stateDir, 'certificate.pem');
  try {
    if (!existsSync(keyFile)) writeSecret(keyFile, newKey());
    const key = readFileSync(keyFile, 'utf8');
    if (!serves(file, key)) writeSecret(file, await issue(key, host));
    const cert = readFileSync(file, 'utf8');
    const { fingerprint256, publicKey } = new X509Certificate(cert);
    const digest = sha256(publicKey.export({ type: 'spki', format: 'der' }));
    const pin = `sha256//${digest.toString('base64')}`;
    return { cert, key, file, fingerprint: fingerprint256, pin };
  } catch (error) {
    throw new InputError(
      `cannot keep a certificate in ${file} and ${keyFile}: ${messageOf(error)}`,
    );
  }
}
