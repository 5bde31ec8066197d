import { once } from 'node:events';
import type { Worker } from 'node:worker_threads';
import type { ReportKind } from '../report/curves.js';
import { Serial } from '../system/serial.js';
import { startThread } from '../system/start-thread.js';
import type { JsonParts } from './json-parts.js';

export type ReportRequest =
  | { file: string }
  | { format: 'json'; kind: 'files' }
  | { format: 'json' | 'csv' | 'svg'; kind: ReportKind };

export interface Rendered {
  bytes: Uint8Array;
  /** Why the result has no such report. */
  refusal?: string;
}

/** Of the reports that are kept for the next request, beside the newest. */
const KEPT_BYTES = 32 * 2 ** 20;
const MOST_KEPT = 64;
const IDLE_MS = 10_000;

/** Makes reports one at a time on a thread of its own, so that the server goes on answering. */
export class Renderer {
  private readonly serial = new Serial();
  /** The oldest first. */
  private readonly kept = new Map<string, Rendered>();
  private worker?: Worker;
  private idle?: NodeJS.Timeout;

  /** `result` is that of experiment `id`, which has ended. */
  async render(id: string, request: ReportRequest, result: JsonParts): Promise<Rendered> {
    const key = JSON.stringify([id, request]);
    return (
      this.kept.get(key) ??
      this.serial.run(
        async () => this.kept.get(key) ?? this.keep(key, await this.onThread(request, result)),
      )
    );
  }

  private keep(key: string, rendered: Rendered): Rendered {
    let room = KEPT_BYTES;
    for (const [i, [older, { bytes }]] of [...this.kept].reverse().entries())
      if ((room -= bytes.length) < 0 || i >= MOST_KEPT) this.kept.delete(older);
    this.kept.set(key, rendered);
    return rendered;
  }

  private async onThread(request: ReportRequest, result: JsonParts): Promise<Rendered> {
    clearTimeout(this.idle);
    const worker = (this.worker ??= startThread(new URL('./render-thread.js', import.meta.url)));
    const send = async () => {
      for await (const part of result) worker.postMessage(part);
      worker.postMessage(request);
    };
    try {
      const [[rendered]] = await Promise.all([once(worker, 'message'), send()]);
      this.idle = setTimeout(() => this.close(), IDLE_MS).unref();
      return rendered;
    } catch (error) {
      await this.close();
      throw error;
    }
  }

  async close(): Promise<void> {
    const { worker } = this;
    this.worker = undefined;
    await worker?.terminate();
  }
}
