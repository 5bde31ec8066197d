/** Who may use the orchestrator. */
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { dirname, join } from 'node:path';
import { InputError, messageOf } from '../core/errors.js';
import { sameSecret, sha256 } from './digest.js';
import { bearerOf } from './http.js';

const RANDOM_DIGITS = 40;
const withChecksum = (digits: string) => digits + sha256(digits).toString('hex', 0, 4);

export const newToken = () => withChecksum(randomBytes(RANDOM_DIGITS / 2).toString('hex'));

/** The checksum tells a token that peergrad made from a user's own, in whatever file it is kept. */
export const wasMade = (token: string) => token === withChecksum(token.slice(0, RANDOM_DIGITS));

export interface TokenOptions {
  stateDir: string;
  token?: string;
  /** Where the token is kept for nodes to read. A generated one goes under `stateDir` by default. */
  tokenFile?: string;
}

export const tokenFileOf = ({ stateDir, tokenFile }: TokenOptions) =>
  tokenFile ?? join(stateDir, 'token');

/** Whole or not at all, and for this user only. */
export function writeSecret(file: string, text: string): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(`${file}.draft`, text, { mode: 0o600, flush: true });
  renameSync(`${file}.draft`, file);
}

/** The one that was given, or else the one that is kept, or else a new one. */
export function tokenOf(options: TokenOptions): string {
  const { token: given, tokenFile } = options;
  if (given && !tokenFile) return given;
  const file = tokenFileOf(options);
  try {
    const kept = existsSync(file) ? readFileSync(file, 'utf8').trim() : '';
    const token = given ?? (kept || newToken());
    if (token !== kept) writeSecret(file, `${token}\n`);
    return token;
  } catch (error) {
    throw new InputError(`cannot keep the token in ${file}: ${messageOf(error)}`);
  }
}

/** Whether a request bears one of the tokens. */
export const isAdmitted = (request: Pick<IncomingMessage, 'headers'>, tokens: string[]) =>
  tokens.some((token) => sameSecret(bearerOf(request), token));
