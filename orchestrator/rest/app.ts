import { STATUS_CODES, type IncomingMessage } from 'node:http';
import serveFiles from '@fastify/static';
import fastify, {
  LogController,
  type FastifyBaseLogger,
  type FastifyInstance,
  type FastifyReply,
} from 'fastify';
import { ControlUpgradesOnly } from '../../backends/cluster/accept.js';
import { InputError, messageOf } from '../../core/errors.js';
import { LIMITS } from '../../core/limits.js';
import type { ProblemDetails } from '../../core/status.js';
import { plainJson } from '../../core/text.js';
import { packagePath } from '../../system/package.js';
import { isAdmitted } from '../../system/token.js';
import { StoreError } from '../database.js';
import type { Queue } from '../queue.js';
import { Refusal } from '../refusal.js';
import { disturbanceRoutes } from './disturbances.js';
import { eventRoutes } from './events.js';
import { experimentRoutes } from './experiments.js';
import { describeApi } from './openapi.js';
import { validatorOf } from './requests.js';
import { resultRoutes } from './results.js';
import { serviceRoutes } from './service.js';

const DETAILS: Record<number, string> = {
  413: `the body is larger than the limit of ${LIMITS.bodyBytes / 2 ** 20} MiB.`,
  415: 'send the header "Content-Type: application/json" or "Content-Type: application/yaml".',
};
const NEEDS_TOKEN =
  'send the header "Authorization: Bearer TOKEN". An orchestrator that was given no token keeps its own ' +
  'in the file "token" under --state-dir. Under Compose: ' +
  'docker compose exec orchestrator cat /token/token';
const NEEDS_TLS =
  'this orchestrator serves only /healthz over plain HTTP: use https://. As it starts, it prints how to verify a ' +
  'certificate of its own making. Behind a proxy or on a private network, start it with --plain-http.';
const DASHBOARD_POLICY =
  "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; frame-ancestors 'none'";

function statusOf(error: unknown): number {
  if (error instanceof InputError) return 400;
  if (error instanceof StoreError) return 507;
  return (error as { statusCode?: number }).statusCode ?? 500;
}

function sendProblem(error: unknown, reply: FastifyReply) {
  const status = statusOf(error);
  if (status >= 500) reply.log.error({ err: error }, 'a request failed');
  // A client that is still sending would get a broken pipe, and never read the reason.
  if (status === 413) reply.removeHeader('connection');
  if (status === 401) reply.header('www-authenticate', 'Bearer');
  const problem: ProblemDetails = {
    type: 'about:blank',
    title: STATUS_CODES[status] ?? 'Error',
    status,
    detail: DETAILS[status] ?? messageOf(error),
    field: error instanceof InputError ? error.field : undefined,
  };
  const more = error instanceof Refusal ? error.more : {};
  return reply
    .code(status)
    .type('application/problem+json')
    .send({ ...problem, ...more });
}

export interface AppOptions {
  queue: Queue;
  /** Any of them lets a request in. */
  tokens: string[];
  /** Whether a request came without TLS where it needs it. */
  isExposed(request: IncomingMessage): boolean;
  logger?: FastifyBaseLogger;
}

/** The REST API and the dashboard, not yet listening. */
export async function buildApp({
  queue,
  tokens,
  isExposed,
  logger,
}: AppOptions): Promise<FastifyInstance> {
  const app = fastify({
    http: { IncomingMessage: ControlUpgradesOnly },
    loggerInstance: logger,
    // Its own request log would hold query strings, where a careless client may put the token.
    logController: new LogController({ disableRequestLogging: true }),
    bodyLimit: LIMITS.bodyBytes,
    forceCloseConnections: true,
    // A node's name, with every character escaped.
    routerOptions: { maxParamLength: 2400 },
    frameworkErrors: (_error, _request, reply) =>
      sendProblem(new Refusal(400, 'the URL is malformed.'), reply),
  });
  app.setValidatorCompiler(validatorOf);
  app.setSerializerCompiler(() => (data) => plainJson(JSON.stringify(data)));
  app.removeAllContentTypeParsers();
  // Each route reads its own, so one that takes no body minds no type.
  app.addContentTypeParser('*', { parseAs: 'buffer' }, (_, bytes, done) => done(null, bytes));
  app.setErrorHandler((error, _, reply) => sendProblem(error, reply));
  app.setNotFoundHandler((_, reply) =>
    sendProblem(new Refusal(404, 'there is no such call. /docs lists them.'), reply),
  );

  app.addHook('onRequest', async (request, reply) => {
    reply.header('x-content-type-options', 'nosniff');
    // By the route that matched, since a URL can be spelled in many ways.
    const route = request.routeOptions.url ?? '';
    if (route !== '/healthz' && isExposed(request.raw)) throw new Refusal(403, NEEDS_TLS);
    const guarded = /^\/(api|metrics)/.test(route);
    if (guarded && !isAdmitted(request, tokens)) throw new Refusal(401, NEEDS_TOKEN);
  });
  app.addHook('onResponse', async ({ method, routeOptions, log }, { statusCode, elapsedTime }) => {
    const fields = {
      method,
      route: routeOptions.url,
      status: statusCode,
      ms: Math.round(elapsedTime),
    };
    log[method === 'GET' && statusCode < 400 ? 'debug' : 'info'](fields, 'request');
  });

  await describeApi(app, queue.catalogue);
  await app.register(serveFiles, {
    root: packagePath('dist/dashboard'),
    wildcard: false,
    setHeaders: (reply) => reply.header('content-security-policy', DASHBOARD_POLICY),
  });
  for (const routes of [
    serviceRoutes,
    experimentRoutes,
    disturbanceRoutes,
    resultRoutes,
    eventRoutes,
  ])
    routes(app, queue);
  return app;
}
