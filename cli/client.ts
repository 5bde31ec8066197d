/** The command's side of the REST API. */
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError, messageOf } from '../core/errors.js';
import type { Result } from '../core/result.js';
import type { ExperimentSummary, ProblemDetails } from '../core/status.js';
import { read, type Options } from '../library/options.js';
import type { Outcome } from '../library/run.js';
import type { ReplayRecord } from '../runner/record.js';
import { bearer } from '../system/http.js';
import { localKey } from '../system/local-key.js';
import { authorityFor } from './options.js';

const POLL_MS = 200;
/** How long an orchestrator may be away, as for a restart, before the command gives up on it. */
const PATIENCE_MS = 60_000;

export interface RemoteOptions {
  url?: string;
  token?: string;
  tlsCa?: string;
}

class Unreachable extends Error {}

export class Client {
  private readonly url: string;
  private readonly ca?: string;

  constructor(private readonly options: RemoteOptions) {
    this.url = options.url!.replace(/\/+$/, '');
    this.ca = authorityFor(this.url, options.tlsCa);
  }

  /** `fetch` cannot be given a certificate authority. */
  async call<T>(method: string, path: string, body?: unknown): Promise<T> {
    const { url, ca } = this;
    // Each time, since an orchestrator that is restarted has a new key.
    const { token, lookup } = this.options.token
      ? { token: this.options.token }
      : await localKey(url);
    const headers = {
      ...bearer(token),
      ...(body ? { 'content-type': 'application/json' } : {}),
    };
    let response: IncomingMessage, answer: string;
    try {
      response = await new Promise((resolve, reject) => {
        const timeout = method === 'GET' ? PATIENCE_MS : 0;
        const request = (url.startsWith('https') ? https : http).request(url + path, {
          method,
          headers,
          ca,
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
      throw new Unreachable(
        `cannot reach the orchestrator at ${url}: ${messageOf(error) || (error as NodeJS.ErrnoException).code}`,
      );
    }
    if (!response.headers['content-type']?.includes('json')) {
      throw new Unreachable(
        `${url} answered ${response.statusCode}, and not as an orchestrator would`,
      );
    }
    if (response.statusCode! < 300) return JSON.parse(answer);
    const { status, detail }: ProblemDetails = JSON.parse(answer);
    if (status === 401 && !this.options.token && (await localKey(url)).token !== token)
      return this.call(method, path, body);
    if (status === 401)
      throw new InputError(
        `the orchestrator needs its token, by --token or PEERGRAD_TOKEN. Over REST, ${detail}`,
      );
    throw status === 400 || status === 413 ? new InputError(detail) : new Error(detail);
  }

  private async patiently<T>(path: string, signal?: AbortSignal): Promise<T> {
    for (const began = performance.now(); ; await sleep(POLL_MS)) {
      try {
        return await this.call<T>('GET', path);
      } catch (error) {
        if (
          !(error instanceof Unreachable) ||
          signal?.aborted ||
          performance.now() - began > PATIENCE_MS
        )
          throw error;
      }
    }
  }

  async run(file: string, options: Options): Promise<Outcome> {
    const { signal, onProgress, onWarning } = options;
    if (options.plugins)
      onWarning?.('No code is sent with --url: give --plugin to the orchestrator and its nodes.');
    const { input, folder, notes } = await read(file, options);
    let summary = await this.call<ExperimentSummary>('POST', '/api/experiments', input);
    for (const warning of summary.warnings) onWarning?.(warning);
    const path = `/api/experiments/${summary.id}`;
    while (summary.status === 'queued' || summary.status === 'running') {
      await sleep(POLL_MS);
      summary = await (signal?.aborted
        ? this.call<ExperimentSummary>('POST', `${path}/cancel`)
        : this.patiently<ExperimentSummary>(path, signal));
      onProgress?.({ progress: summary.progress, detail: summary.detail ?? summary.status });
    }
    if (summary.field !== undefined) throw new InputError(summary.detail!);
    const result = await this.patiently<Result>(`${path}/result`);
    result.notes.unshift(...notes);
    return { result, record: await this.patiently<ReplayRecord>(`${path}/replay`), folder };
  }
}
