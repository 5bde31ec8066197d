/** Submitting, listing and steering experiments. */
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { InputError } from '../../core/errors.js';
import { parseWith } from '../../core/experiment/explain.js';
import { changeSchema } from '../../core/experiment/network-schema.js';
import { experimentJsonSchema } from '../../core/experiment/schema.js';
import { parseExperimentText } from '../../formats/experiment-text.js';
import { BackendLost } from '../../runner/backend.js';
import { predictExperiment, type WithAgents } from '../../runner/predict.js';
import { validationReportOf } from '../../runner/validation-report.js';
import { yielder } from '../../system/yielder.js';
import type { Queue } from '../queue.js';
import { Refusal } from '../refusal.js';
import {
  anObject,
  byId,
  problem,
  jsonSchemaOf,
  validation,
  SMALL_EXPERIMENT,
  summaries,
  summary,
  takesYamlOrJson,
} from './schemas.js';

export type ById = { Params: { id: string } };

const bodyOf = ({ body }: FastifyRequest) =>
  parseExperimentText((body as string | undefined) ?? '', 'the body');
const predictQuery = z.strictObject({
  targetDb: z.coerce
    .number()
    .min(-3000)
    .max(3000)
    .optional()
    .describe('Find the step that reaches this MSD soonest.'),
  nodes: z
    .stringbool()
    .default(true)
    .describe('Whether idle nodes read its files, for the approximate steady state.'),
});
const validateQuery = z.strictObject({
  nodes: z.stringbool().default(false).describe('true has the nodes read its files too.'),
});

export function experimentRoutes(app: FastifyInstance, queue: Queue): void {
  const experiment = takesYamlOrJson(experimentJsonSchema(queue.catalogue), SMALL_EXPERIMENT);
  const one = (title: string, response: object, more = {}) => ({
    schema: { summary: title, params: byId, response: { ...response, default: problem }, ...more },
  });

  app.post(
    '/api/experiments',
    {
      schema: {
        summary: 'Queue an experiment',
        ...experiment,
        response: { 202: summary, default: problem },
      },
    },
    async (request, reply) => {
      const job = await queue.submit(bodyOf(request));
      return reply.code(202).header('location', `/api/experiments/${job.id}`).send(job.summary);
    },
  );

  app.get(
    '/api/experiments',
    { schema: { summary: 'All experiments', response: { 200: summaries } } },
    async () => queue.summaries(),
  );

  app.get<ById>(
    '/api/experiments/:id',
    one("An experiment's state", { 200: summary }),
    async ({ params }) => queue.summary(params.id),
  );

  app.post<ById>(
    '/api/experiments/:id/cancel',
    one('Cancel it, keeping its curves so far', { 200: summary }),
    async ({ params }) => {
      const { id, status } = queue.summary(params.id);
      if (status === 'completed' || status === 'failed')
        throw new Refusal(409, `the experiment has already ${status}.`);
      await queue.cancel(id);
      return queue.summary(id);
    },
  );

  app.delete<ById>(
    '/api/experiments/:id',
    one('Cancel it, and delete it with its result', {
      204: { type: 'null', description: 'Deleted.' },
    }),
    async ({ params }, reply) => {
      await queue.delete(queue.summary(params.id).id);
      return reply.code(204).send();
    },
  );

  app.put<ById>(
    '/api/experiments/:id/network',
    one(
      'Change the injected conditions of a running experiment',
      { 200: anObject('The conditions now in force.') },
      takesYamlOrJson(jsonSchemaOf(changeSchema), { delay: { kind: 'constant', ms: 10 } }),
    ),
    async (request) => {
      const { id, status, runs } = queue.summary(request.params.id);
      const { backend, runner } = queue.jobs.get(id) ?? {};
      if (!backend || !runner || runner.finished.length === runs) {
        throw new Refusal(
          409,
          `the experiment is ${status}, and only a running one can be changed.`,
        );
      }
      return backend.change(bodyOf(request), runner.finished.length);
    },
  );

  app.post(
    '/api/validate',
    {
      schema: {
        summary: 'Check an experiment, and say what was understood',
        ...experiment,
        querystring: jsonSchemaOf(validateQuery),
        response: {
          200: validation,
          default: problem,
        },
      },
    },
    async (request) => {
      const { nodes } = parseWith(validateQuery, { ...(request.query as object) }, 'query');
      const planned = await queue.plan(bodyOf(request));
      return nodes ? queue.askNodes(planned) : validationReportOf(planned);
    },
  );

  app.post(
    '/api/predict',
    {
      schema: {
        summary: 'Predict an experiment, and run nothing',
        ...experiment,
        querystring: jsonSchemaOf(predictQuery),
        response: {
          200: anObject("Each run's curves, steady state and largest stable step."),
          default: problem,
        },
      },
    },
    async (request, reply) => {
      const { targetDb, nodes } = parseWith(
        predictQuery,
        { ...(request.query as object) },
        'query',
      );
      const left = new AbortController();
      reply.raw.once('close', () => left.abort(new Refusal(499, 'the client has left.')));
      const maybeYield = yielder(left.signal);
      const withAgents: WithAgents = async (runs, work) => {
        if (!nodes)
          throw new InputError(
            'the nodes were not asked. A run gives it, and so does peergrad predict',
          );
        return queue.lendNodes(runs, work).catch((error) => {
          throw error instanceof Refusal || error instanceof BackendLost
            ? new InputError(error.message)
            : error;
        });
      };
      return predictExperiment(
        await queue.plan(bodyOf(request), maybeYield, false),
        targetDb,
        withAgents,
        maybeYield,
      );
    },
  );
}
