/** An experiment as it happens, in server-sent events. */
import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import type { ExperimentEvents } from '../../core/status.js';
import type { Job } from '../job.js';
import { jsonParts, type JsonParts } from '../json-parts.js';
import type { Queue } from '../queue.js';
import { flag, type ById, type WithQuery } from './requests.js';
import { operation, served } from './schemas.js';
import { sendParts } from './stream.js';

const EVERY_MS = 400;
const NAMES = ['status', 'result', 'run', 'live'] as const;
const eventsQuery = z.strictObject({
  only: z.enum(NAMES).optional(),
  incremental: flag(
    false,
    'true sends the result only first and last, and between them each run as a `run`.',
  ),
});
/** Proxies drop a connection that is quiet for long. */
const KEEP_ALIVE_MS = 10_000;

/** An event's data is made only if it is sent. */
type Event = [name: keyof ExperimentEvents, data: () => JsonParts | undefined];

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
async function* eventsOf(
  queue: Queue,
  id: string,
  incremental: boolean,
  left: () => boolean,
): AsyncGenerator<Event> {
  const job = queue.jobs.get(id);
  const stored = queue.summary(id);
  const runAt = (index: number) => {
    const { runner } = job!;
    const run =
      runner?.finished[index]?.result ?? (runner?.runningIndex === index && runner.running);
    return run ? { index, run } : undefined;
  };
  for (let shown; job && !job.ended && !left(); await pause(job)) {
    yield event('status', () => job.summary);
    const index = job.runner?.runningIndex;
    if (index === undefined) continue;
    if (shown === undefined || (index !== shown && !incremental))
      yield event('result', () => job.runner?.result);
    else for (let i = shown; i <= index; i++) yield event('run', () => runAt(i));
    shown = index;
    yield event('live', () => job.live);
  }
  yield ['result', () => queue.document(id, 'result')];
  yield event('status', () => job?.summary ?? stored);
}

async function* framed(events: AsyncIterable<Event>, only?: Event[0]) {
  let sentMs = -Infinity;
  for await (const [name, data] of events) {
    const parts = only && only !== name ? undefined : data();
    if (!parts && performance.now() - sentMs < KEEP_ALIVE_MS) continue;
    yield parts ? `event: ${name}\ndata: ` : ': waiting';
    yield* parts ?? [];
    yield '\n\n';
    sentMs = performance.now();
  }
}

export function eventRoutes(app: FastifyInstance, queue: Queue): void {
  const about = operation(
    'followExperiment',
    'Live events: status, result, run and live. The stream ends with the experiment',
    served('Server-sent events.', 'text/event-stream'),
    { query: eventsQuery },
  );
  app.get<ById & WithQuery<typeof eventsQuery>>(
    '/api/experiments/:id/events',
    { ...about, exposeHeadRoute: false },
    (request, reply) => {
      const { only, incremental } = request.query;
      const { id } = queue.summary(request.params.id);
      const events = eventsOf(queue, id, incremental, () => reply.raw.destroyed);
      reply.headers({ 'cache-control': 'no-store', 'x-accel-buffering': 'no' });
      return sendParts(reply, 'text/event-stream', framed(events, only));
    },
  );
}
