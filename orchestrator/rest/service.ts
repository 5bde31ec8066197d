/** The calls that are about the orchestrator itself. */
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { FastifyInstance } from 'fastify';
import { collectDefaultMetrics, Gauge, Registry } from 'prom-client';
import { experimentJsonSchema } from '../../core/experiment/schema.js';
import type { Example } from '../../core/status.js';
import { trafficOf } from '../../runner/traffic.js';
import { packagePath, VERSION } from '../../system/package.js';
import type { Queue } from '../queue.js';
import { anObject, many, operation, served } from './schemas.js';

function metricsOf(queue: Queue): Registry {
  const register = new Registry();
  collectDefaultMetrics({ register });
  const byStatus = (
    name: string,
    help: string,
    statuses: string[],
    all: () => { status: string }[],
  ) =>
    new Gauge({
      ...{ name: `peergrad_${name}`, help, labelNames: ['status'], registers: [register] },
      collect() {
        const items = all();
        for (const status of statuses)
          this.set({ status }, items.filter((it) => it.status === status).length);
      },
    });
  byStatus('nodes', 'Nodes, by status.', ['idle', 'busy', 'lost'], () => queue.nodes());
  const statuses = ['queued', 'running', 'completed', 'failed', 'cancelled'];
  byStatus('experiments', 'Stored experiments, by status.', statuses, () => queue.summaries());

  const runner = () => queue.onNodes?.runner;
  const run = () => queue.onNodes?.backend?.supervisor?.run;
  const sent = (what: 'messages' | 'wireBytes') => run() && trafficOf(run()!)[what].at(-1);
  const running = {
    experiment_progress: ['Of the running experiment, from 0 to 1.', () => runner()?.progress],
    run_iteration: [
      "That every agent of the running run has reached, or if it is asynchronous the agents' mean count.",
      () => run()?.reached,
    ],
    run_messages: ['Sent between neighbours in the running run.', () => sent('messages')],
    run_bytes: [
      'Sent between neighbours in the running run, for all trials together.',
      () => sent('wireBytes'),
    ],
  } as const;
  for (const [name, [help, value]] of Object.entries(running)) {
    new Gauge({
      ...{ name: `peergrad_${name}`, help, registers: [register] },
      collect() {
        this.set(value() ?? 0);
      },
    });
  }
  return register;
}

/** The shipped experiments that need no file and no plugin. Each starts with a comment about itself. */
async function examples(): Promise<Example[]> {
  const all = [];
  for (const folder of ['', 'networks', 'lecture', 'talk']) {
    const files = await readdir(packagePath(join('examples', folder)));
    for (const file of files.filter((it) => it.endsWith('.yaml')).sort()) {
      const yaml = await readFile(packagePath(join('examples', folder, file)), 'utf8');
      const description = (/^(#.*\n)+/.exec(yaml)?.[0] ?? '')
        .replace(/#\s*/g, '')
        .replace(/\s+/g, ' ')
        .trim();
      all.push({ name: [folder, file.slice(0, -5)].filter(Boolean).join('/'), description, yaml });
    }
  }
  return all;
}

export function serviceRoutes(app: FastifyInstance, queue: Queue): void {
  const metrics = metricsOf(queue);
  const schema = experimentJsonSchema(queue.catalogue);

  const health = operation('getHealth', 'Liveness', anObject('It is up.')).schema;
  app.get('/healthz', { schema: { ...health, security: [] }, logLevel: 'warn' }, async () => ({
    status: 'ok',
    version: VERSION,
  }));
  app.get(
    '/metrics',
    operation('getMetrics', 'Prometheus metrics', served('In its text format.', 'text/plain')),
    async (_, reply) => reply.type(metrics.contentType).send(await metrics.metrics()),
  );
  app.get(
    '/api/nodes',
    operation('listNodes', 'The nodes', many('NodeSummary', 'In name order.')),
    async () => queue.nodes(),
  );
  app.delete<{ Params: { name: string } }>(
    '/api/nodes/:name',
    operation('forgetNode', 'Forget a lost node'),
    async ({ params }, reply) => {
      queue.nodeList.forget(params.name);
      return reply.code(204).send();
    },
  );
  app.get(
    '/api/schema',
    operation('getSchema', "An experiment's JSON Schema", anObject('With what plugins add.')),
    async () => schema,
  );
  app.get(
    '/api/examples',
    operation('listExamples', 'The shipped examples', many('Example', 'They need no file.')),
    examples,
  );
}
