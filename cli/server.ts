/** What the two servers share. */
import { writeFile } from 'node:fs';
import { createSecureContext } from 'node:tls';
import { destination, pino, stdTimeFunctions } from 'pino';
import { InputError, messageOf } from '../core/errors.js';
import { plainJson } from '../core/text.js';
import type { Tls } from '../system/http.js';
import { readOption } from './options.js';

export interface ServerOptions {
  token?: string;
  tokenFile?: string;
  plugin?: string[];
  tlsCert?: string;
  tlsKey?: string;
  plainHttp?: boolean;
  logLevel: string;
  healthFile?: string;
}

export function loggerOf(name: string, { logLevel: level }: ServerOptions) {
  const formatters = { level: (label: string) => ({ level: label }) };
  // A log that cannot be written, as on a full disk, must not stop a run.
  const stream = destination({ fd: 2, sync: true, maxLength: 2 ** 20 }).on(
    'error',
    () => undefined,
  );
  return pino(
    {
      level,
      base: { name },
      timestamp: stdTimeFunctions.isoTime,
      formatters,
      hooks: { streamWrite: plainJson },
    },
    stream,
  );
}

export function tlsOf({ tlsCert, tlsKey }: ServerOptions): Tls {
  if ((tlsCert === undefined) !== (tlsKey === undefined))
    throw new InputError('give both --tls-cert and --tls-key, or neither.');
  const tls = {
    cert: readOption('--tls-cert', tlsCert),
    key: readOption('--tls-key', tlsKey),
  };
  try {
    if (tls.cert !== undefined) createSecureContext(tls);
  } catch (error) {
    throw new InputError(
      `--tls-cert and --tls-key are not a certificate and its key in PEM: ${messageOf(error)}`,
    );
  }
  return tls;
}

/** A container's health check reads the file's age, which costs far less than starting Node.js. */
export function showHealth({ healthFile }: ServerOptions, healthy: () => boolean): void {
  if (healthFile) setInterval(() => healthy() && writeFile(healthFile, '', () => undefined), 1000);
}
