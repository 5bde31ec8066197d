import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { constants } from 'node:os';
import { InputError, messageOf } from '../core/errors.js';

/** The text of the file that an option names, if it was given. */
export function readOption(flag: string, path: string | undefined): string | undefined {
  if (path === undefined) return undefined;
  try {
    const text = readFileSync(path, 'utf8');
    if (text.trim() === '') throw new Error(`${path} is empty.`);
    return text;
  } catch (error) {
    throw new InputError(`${flag}: ${messageOf(error)}`);
  }
}

/** TLS silently trusts nothing of a file in another form, and nothing after a damaged certificate. */
function isPem(text: string): boolean {
  const blocks = text.match(/-----BEGIN [A-Z0-9 ]*CERTIFICATE-----[^]*?(-----END .*|$)/g) ?? [];
  try {
    return blocks.map((it) => new X509Certificate(it)).length > 0;
  } catch {
    return false;
  }
}

/** The authority that `--tls-ca` names for the orchestrator at `url`, if it was given. */
export function authorityFor(url: string, path: string | undefined): string | undefined {
  if (path !== undefined && !url.startsWith('https:')) {
    throw new InputError(
      `--tls-ca is given, but ${url} checks no certificate, and on loopback sends the token in the clear. Use https://, or leave out --tls-ca.`,
    );
  }
  const ca = readOption('--tls-ca', path);
  if (ca !== undefined && !isPem(ca)) {
    throw new InputError(
      `--tls-ca: ${path} is not a certificate in PEM. If it is in DER, convert it: openssl x509 -inform DER -in ${path} -out ca.pem`,
    );
  }
  return ca;
}

/**
 * Aborted by the first SIGINT, SIGTERM or hang-up of its terminal, with the exit status as the
 * reason's cause. A second SIGINT or SIGTERM ends the process.
 */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  // Node.js undoes what `nohup` sets. Output that goes to no terminal shows that the user need not stay.
  const attended = process.stdout.isTTY || process.stderr.isTTY;
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    const status = 128 + constants.signals[name];
    // A wrapper such as npm passes the terminal's signal on, so it comes twice at once.
    let firstMs = Infinity;
    process.on(name, () => {
      if (name === 'SIGHUP' && !attended) return;
      // On an ordinary exit Node.js would abort, as it cannot restore a terminal that is gone.
      if (name === 'SIGHUP')
        process.once('exit', () => process.removeAllListeners(name).kill(process.pid, name));
      if (name !== 'SIGHUP' && performance.now() - firstMs > 500) process.exit(status);
      firstMs = Math.min(firstMs, performance.now());
      controller.abort(new Error('cancelled', { cause: status }));
    });
  }
  return controller.signal;
}
