/** An experiment as it happens, in server-sent events. */
import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import { parseWith } from '../../core/experiment/explain.js';
import type { ExperimentEvents } from '../../core/status.js';
import type { Job } from '../job.js';
import { jsonParts, type Parts } from '../json-parts.js';
import type { Queue } from '../queue.js';
import type { ById } from './experiments.js';
import { byId, jsonSchemaOf, problem, served } from './schemas.js';
import { sendParts } from './stream.js';

const EVERY_MS = 400;
const NAMES = ['status', 'result', 'run', 'live'] as const;
const eventsQuery = z.strictObject({ only: z.enum(NAMES).optional() });

/** An event's data is made only if it is sent. */
type Event = [name: keyof ExperimentEvents, data: () => Parts | undefined];

const event = (name: Event[0], value: () => unknown): Event => [
  name,
  () => {
    const data = value();
    return data === undefined ? undefined : jsonParts(data);
  },
];

/** Until the next update is due, or the experiment ends. */
function pause(job: Job): Promise<void> {
  return new Promise((resolve) => {
    const changed = () => job.ended && wake();
    const wake = () => {
      clearTimeout(timer);
      job.off('changed', changed);
      resolve();
    };
    const timer = setTimeout(wake, EVERY_MS);
    job.on('changed', changed);
    changed();
  });
}

/** Its reader pulls the events, so one that does not keep up misses updates, and never makes a queue. */
async function* eventsOf(queue: Queue, id: string, left: () => boolean): AsyncGenerator<Event> {
  const job = queue.jobs.get(id);
  const stored = queue.summary(id);
  const running = () => job?.runner?.current?.run.index;
  for (let shown; job && !job.ended && !left(); await pause(job)) {
    yield event('status', () => job.summary);
    const index = running();
    if (index === undefined) continue;
    if (index === shown)
      yield event('run', () =>
        running() === index ? { index, run: job.runner!.running } : undefined,
      );
    else yield event('result', () => job.runner?.result);
    shown = index;
    yield event('live', () => job.backend?.supervisor?.live);
  }
  yield ['result', () => queue.document(id, 'result')];
  yield event('status', () => job?.summary ?? stored);
}

async function* framed(events: AsyncIterable<Event>, only?: Event[0]) {
  for await (const [name, data] of events) {
    const parts = only && only !== name ? undefined : data();
    if (!parts) continue;
    yield `event: ${name}\ndata: `;
    yield* parts;
    yield '\n\n';
  }
}

export function eventRoutes(app: FastifyInstance, queue: Queue): void {
  const schema = {
    summary: 'Live events: status, result, run and live. The stream ends with the experiment',
    params: byId,
    querystring: jsonSchemaOf(eventsQuery),
    response: { 200: served('Server-sent events.', 'text/event-stream'), default: problem },
  };
  app.get<ById>(
    '/api/experiments/:id/events',
    { schema, exposeHeadRoute: false },
    (request, reply) => {
      const { only } = parseWith(eventsQuery, { ...(request.query as object) }, 'query');
      const { id } = queue.summary(request.params.id);
      const events = eventsOf(queue, id, () => reply.raw.destroyed);
      reply.header('cache-control', 'no-store');
      return sendParts(reply, 'text/event-stream', framed(events, only));
    },
  );
}
