/** An experiment's result and its reports. */
import type { FastifyInstance, FastifyReply } from 'fastify';
import { z } from 'zod';
import { REPORT_KINDS } from '../../report/curves.js';
import type { DocumentKind } from '../documents.js';
import { paced, split } from '../json-parts.js';
import type { Queue } from '../queue.js';
import { Refusal } from '../refusal.js';
import { Renderer, type ReportRequest } from '../renderer.js';
import type { ById, WithQuery } from './requests.js';
import { anObject, many, one, operation, served } from './schemas.js';
import { sendParts } from './stream.js';

const FORMATS = ['json', 'csv', 'svg'] as const;
const reportQuery = z.strictObject({ format: z.enum(FORMATS).default('json') });
/** Reports hold users' text, so nothing in them may run or load. */
const INERT = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";
const TYPES = {
  json: 'application/json; charset=utf-8',
  csv: 'text/csv; charset=utf-8',
  svg: 'image/svg+xml',
  html: 'text/html; charset=utf-8',
  pdf: 'application/pdf',
  tex: 'application/x-tex; charset=utf-8',
  yaml: 'application/yaml; charset=utf-8',
};

export function resultRoutes(app: FastifyInstance, queue: Queue): void {
  const documentOf = (id: string, kind: DocumentKind) => {
    const { status, progress, detail } = queue.summary(id);
    const json = queue.document(id, kind);
    if (json !== undefined) return json;
    const sentence = `there is no ${kind}: the experiment is ${status}${detail ? `: ${detail}` : '.'}`;
    throw new Refusal(409, sentence, { experimentStatus: status, progress });
  };
  const renderer = new Renderer();
  app.addHook('onClose', () => renderer.close());
  const sendReport = async (reply: FastifyReply, id: string, request: ReportRequest) => {
    const { bytes, refusal } = await renderer.render(id, request, documentOf(id, 'result'));
    if (refusal) throw new Refusal(404, refusal);
    reply.header('content-security-policy', INERT);
    const ending = 'file' in request ? request.file.split('.').at(-1) : request.format;
    return sendParts(
      reply,
      TYPES[ending as keyof typeof TYPES],
      paced(split(Buffer.from(bytes.buffer))),
    );
  };

  const documents = {
    experiment: operation(
      'getExperiment',
      'The experiment, with every default filled in',
      one('Experiment', 'It can be posted again.'),
    ),
    source: operation(
      'getSource',
      'The experiment as it was sent',
      one('Source', 'With its files.'),
    ),
    result: operation(
      'getResult',
      'The result; 409 with the progress until there is one',
      one('Result', 'As in result.json.'),
    ),
    replay: operation(
      'getReplayRecord',
      'The record that `peergrad replay` repeats',
      anObject('As in replay.json.'),
    ),
  };
  for (const [kind, options] of Object.entries(documents)) {
    app.get<ById>(`/api/experiments/:id/${kind}`, options, async ({ params }, reply) =>
      sendParts(reply, TYPES.json, documentOf(params.id, kind as DocumentKind)),
    );
  }

  for (const kind of REPORT_KINDS) {
    const formats = served('Its curves.', 'application/json', 'text/csv', 'image/svg+xml');
    const id = `get${kind[0].toUpperCase()}${kind.slice(1)}Report`;
    app.get<ById & WithQuery<typeof reportQuery>>(
      `/api/experiments/:id/reports/${kind}`,
      operation(id, `The ${kind} report`, formats, { query: reportQuery }),
      ({ params, query }, reply) => sendReport(reply, params.id, { format: query.format, kind }),
    );
  }

  app.get<ById>(
    '/api/experiments/:id/report.html',
    operation('getHtmlReport', 'The whole report', served('One file.', 'text/html')),
    ({ params }, reply) => sendReport(reply, params.id, { file: 'report.html' }),
  );

  app.get<ById>(
    '/api/experiments/:id/files',
    operation(
      'listFiles',
      'Its figures, tables and exports',
      many('ListedFile', 'Those that its result has.'),
    ),
    ({ params }, reply) => sendReport(reply, params.id, { format: 'json', kind: 'files' }),
  );
  const types = Object.values(TYPES).map((type) => type.split(';')[0]);
  app.get<{ Params: { id: string; name: string } }>(
    '/api/experiments/:id/files/:name',
    operation('getFile', 'One of those files', served('By the ending of its name.', ...types)),
    ({ params }, reply) => sendReport(reply, params.id, { file: params.name }),
  );
}
