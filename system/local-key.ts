/**
 * How a user's nodes and commands get in to that user's orchestrator on the same machine. It keeps a
 * key in a file that only the user can read. The key lasts as long as the process, so one that is
 * left behind opens nothing, whoever listens at that address next.
 */
import { lookup } from 'node:dns';
import { lookup as resolveHost } from 'node:dns/promises';
import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import type { AddressInfo, LookupFunction } from 'node:net';
import { hostname, networkInterfaces } from 'node:os';
import { dirname, join } from 'node:path';
import { stateHome } from './state-home.js';

/** By the machine's name too, since machines may share a home folder. */
function fileOf(address: string, port: number | string): string {
  return join(stateHome(), encodeURIComponent(`${hostname()}_${address}_${port}`));
}

function keyIn(file: string) {
  try {
    return { token: readFileSync(file, 'utf8'), madeMs: statSync(file).mtimeMs };
  } catch {
    return undefined;
  }
}

/** Gives a way to take it back. */
export function publishKey({ address, port }: AddressInfo, key: string): () => void {
  const file = fileOf(address, port);
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  rmSync(file, { force: true });
  writeFileSync(file, key, { mode: 0o600, flag: 'wx' });
  // The next orchestrator at this address may have put its own there.
  return () => keyIn(file)?.token === key && rmSync(file);
}

const isOwn = (address: string) =>
  address.startsWith('127.') ||
  Object.values(networkInterfaces()).some((all) => all?.some((it) => it.address === address));

export interface Credentials {
  token?: string;
  /** Holds a connection to the address that a key is for: a stranger may listen on another of that name. */
  lookup?: LookupFunction;
}

/** Empty unless this user runs an orchestrator at that URL, on this machine. */
export async function localKey(url: string): Promise<Credentials> {
  const { hostname: host, port, protocol } = new URL(url);
  const usual = protocol === 'https:' ? 443 : 80;
  const addresses = await resolveHost(host.replace(/^\[|\]$/g, ''), { all: true }).catch(() => []);
  const keys = addresses
    .filter((it) => isOwn(it.address))
    .flatMap(({ address, family }) =>
      [address, ...(family === 4 ? ['0.0.0.0'] : []), '::'].flatMap((bound) => {
        const key = keyIn(fileOf(bound, port || usual));
        return key ? { address, ...key } : [];
      }),
    );
  // An orchestrator that was killed has left its key behind.
  const [newest] = keys.sort((a, b) => b.madeMs - a.madeMs);
  if (!newest) return {};
  return {
    token: newest.token,
    lookup: (_, options, found) => lookup(newest.address, options, found),
  };
}
