/** The command's side of the REST API. */
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../core/errors.js';
import type { Result } from '../core/result.js';
import type { ExperimentSummary, ProblemDetails } from '../core/status.js';
import { read, type Options } from '../runner/library/options.js';
import type { Outcome } from '../runner/library/run.js';
import type { ReplayRecord } from '../runner/record.js';
import { bearer } from '../system/http.js';
import { localKey } from '../system/local-key.js';
import { failureOf, routeTo, type Trust } from '../system/route.js';
import { authorityFor } from './options.js';

const POLL_MS = 200;
/** How long an orchestrator may be away, as for a restart, before the command gives up on it. */
const PATIENCE_MS = 60_000;
/** From an orchestrator that is stopping, or from a proxy that does not find it. */
const AWAY = [502, 503, 504];

export interface RemoteOptions {
  url?: string;
  token?: string;
  tlsCa?: string;
  plainHttp?: boolean;
}

/** No orchestrator has answered. */
class Unreachable extends Error {
  constructor(
    message: string,
    /** The HTTP status of whatever answered instead, or the system's error code. */
    readonly code?: number | string,
  ) {
    super(message);
  }
}

function jsonIn({ headers }: IncomingMessage, answer: string): unknown {
  try {
    return headers['content-type']?.includes('json') ? JSON.parse(answer) : undefined;
  } catch {
    return undefined;
  }
}

export class Client {
  private readonly url: string;
  private readonly trust: Trust;

  constructor(private readonly options: RemoteOptions) {
    this.url = options.url!.replace(/\/+$/, '');
    this.trust = { ca: authorityFor(this.url, options.tlsCa), plain: options.plainHttp };
  }

  /** `fetch` cannot be given a certificate authority. */
  private async send<T>(method: string, path: string, body?: unknown): Promise<T> {
    const { url } = this;
    // Each time, since an orchestrator that is restarted has a new key.
    const { token, lookup } = this.options.token
      ? { token: this.options.token }
      : await localKey(url);
    const keyIsNew = async () => !this.options.token && (await localKey(url)).token !== token;
    const route = routeTo(url + path, token, this.trust);
    const headers = {
      ...bearer(token),
      ...(body ? { 'content-type': 'application/json' } : {}),
    };
    let response: IncomingMessage, answer: string;
    try {
      response = await new Promise((resolve, reject) => {
        const timeout = method === 'GET' ? PATIENCE_MS : 0;
        const request = (route.url.startsWith('https') ? https : http).request(route.url, {
          ...route.tls,
          method,
          headers,
          lookup,
          timeout,
        });
        request.on('timeout', () => request.destroy(new Error('it does not answer')));
        request
          .on('response', resolve)
          .on('error', reject)
          .end(body ? JSON.stringify(body) : undefined);
      });
      answer = await text(response);
    } catch (error) {
      const cause = error as NodeJS.ErrnoException;
      const { reason, refused } = failureOf(cause, route);
      if (refused && (await keyIsNew())) return this.send(method, path, body);
      const message = `cannot reach the orchestrator at ${url}: ${reason}`;
      throw refused ? new InputError(message) : new Unreachable(message, cause.code);
    }
    const [status, json] = [response.statusCode!, jsonIn(response, answer)];
    if (status < 300 && json !== undefined) return json as T;
    if (AWAY.includes(status))
      throw new Unreachable(`${url} answered ${status} ${http.STATUS_CODES[status]}`, status);
    const detail = (json as Partial<ProblemDetails> | undefined)?.detail;
    if (!detail)
      throw new Unreachable(`${url} answered ${status}, and not as an orchestrator would`, status);
    if (status === 401 && (await keyIsNew())) return this.send(method, path, body);
    if (status === 401)
      throw new InputError(
        `the orchestrator needs its token, by --token or PEERGRAD_TOKEN. Over REST, ${detail}`,
      );
    throw status === 400 || status === 413 ? new InputError(detail) : new Error(detail);
  }

  /**
   * Waits for an orchestrator that is away. A POST could take effect twice, so it is repeated only
   * after a 503, and through the refused connections of the restart that follows.
   */
  async call<T>(method: string, path: string, body?: unknown, signal?: AbortSignal): Promise<T> {
    const began = performance.now();
    for (let first = true; ; first = false, await sleep(POLL_MS)) {
      try {
        return await this.send<T>(method, path, body);
      } catch (error) {
        if (!(error instanceof Unreachable)) throw error;
        const untouched = error.code === 503 || (!first && error.code === 'ECONNREFUSED');
        const repeatable = method === 'GET' || untouched;
        if (!repeatable || signal?.aborted || performance.now() - began > PATIENCE_MS) throw error;
      }
    }
  }

  async run(file: string, options: Options): Promise<Outcome> {
    const { signal, onProgress, onWarning } = options;
    if (options.plugins)
      onWarning?.('No code is sent with --url: give --plugin to the orchestrator and its nodes.');
    const { input, folder, notes } = await read(file, options);
    let summary = await this.call<ExperimentSummary>('POST', '/api/experiments', input, signal);
    for (const warning of summary.warnings) onWarning?.(warning);
    const path = `/api/experiments/${summary.id}`;
    while (summary.status === 'queued' || summary.status === 'running') {
      await sleep(POLL_MS);
      summary = await (signal?.aborted
        ? this.call<ExperimentSummary>('POST', `${path}/cancel`)
        : this.call<ExperimentSummary>('GET', path, undefined, signal));
      onProgress?.({ progress: summary.progress, detail: summary.detail ?? summary.status });
    }
    if (summary.field !== undefined) throw new InputError(summary.detail!);
    const result = await this.call<Result>('GET', `${path}/result`);
    result.notes.unshift(...notes);
    return { result, record: await this.call<ReplayRecord>('GET', `${path}/replay`), folder };
  }
}
