/** Draws reports, which takes seconds for a large result. It is sent a result's parts, and then what to make of them. */
import { parentPort } from 'node:worker_threads';
import type { Result } from '../core/result.js';
import { reportCsv, reportJson, whyNoReport } from '../report/curves.js';
import type { Rendered, ReportRequest } from './renderer.js';

async function render(result: Result, request: ReportRequest): Promise<string> {
  if (request.format === 'html') return (await import('../report/index.js')).reportHtml(result);
  const { kind, format } = request;
  if (format === 'svg') return (await import('../report/index.js')).reportSvg(result, kind);
  return format === 'csv' ? reportCsv(result, kind) : JSON.stringify(reportJson(result, kind));
}

const parts: Uint8Array[] = [];
parentPort!.on('message', async (message: Uint8Array | ReportRequest) => {
  if (message instanceof Uint8Array) return void parts.push(message);
  const result: Result = JSON.parse(Buffer.concat(parts.splice(0)).toString());
  const refusal = message.format === 'html' ? undefined : whyNoReport(result, message.kind);
  const bytes = new TextEncoder().encode(refusal ? '' : await render(result, message));
  parentPort!.postMessage({ bytes, refusal } satisfies Rendered, [bytes.buffer]);
});
