/** Submitting, listing and steering experiments. */
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { InputError } from '../../core/errors.js';
import { BackendLost } from '../../runner/backend.js';
import { predictExperiment, type WithAgents } from '../../runner/predict.js';
import { validationReportOf } from '../../runner/validation-report.js';
import { yielder } from '../../system/yielder.js';
import type { Queue } from '../queue.js';
import { Refusal } from '../refusal.js';
import { readSubmission } from '../submission.js';
import { flag, sourceOf, type ById, type WithQuery } from './requests.js';
import { experimentBody as body, many, one, operation } from './schemas.js';

const submissionOf = async (request: FastifyRequest) => readSubmission(await sourceOf(request));
const engineOf = (simulate: boolean) => (simulate ? 'simulator' : 'network');

/** Ends the work for a client that has left, as an editor does with each keystroke. */
function yielderFor(reply: FastifyReply) {
  const left = new AbortController();
  reply.raw.once('close', () => left.abort(new Refusal(499, 'the client has left.')));
  return yielder(left.signal);
}

const submitQuery = z.strictObject({
  simulate: flag(false, 'true is for the simulator, which needs no nodes.'),
});
const predictQuery = z.strictObject({
  targetDb: z.coerce
    .number()
    .min(-3000)
    .max(3000)
    .optional()
    .describe('Find the step that reaches this MSD soonest.'),
  nodes: flag(true, 'Whether idle nodes read its files, for the approximate steady state.'),
});
const validateQuery = z.strictObject({
  ...submitQuery.shape,
  nodes: flag(false, 'true has the nodes read its files too.'),
});

export function experimentRoutes(app: FastifyInstance, queue: Queue): void {
  const state = one('ExperimentSummary', "The experiment's state.");

  app.post<WithQuery<typeof submitQuery>>(
    '/api/experiments',
    operation('submitExperiment', 'Queue an experiment', state, {
      body,
      query: submitQuery,
      status: 202,
    }),
    async (request, reply) => {
      const { simulate } = request.query;
      const job = await queue.submit(await submissionOf(request), engineOf(simulate));
      // Relative, so that it holds under a proxy's prefix.
      return reply.code(202).header('location', `../api/experiments/${job.id}`).send(job.summary);
    },
  );

  app.get(
    '/api/experiments',
    operation('listExperiments', 'All experiments', many('ExperimentSummary', 'The newest first.')),
    async () => queue.summaries(),
  );

  app.get<ById>(
    '/api/experiments/:id',
    operation('getExperimentSummary', "An experiment's state", state),
    async ({ params }) => queue.summary(params.id),
  );

  app.post<ById>(
    '/api/experiments/:id/cancel',
    operation('cancelExperiment', 'Cancel it, keeping its curves so far', state),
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
    operation('deleteExperiment', 'Cancel it, and delete it with its result'),
    async ({ params }, reply) => {
      await queue.delete(queue.summary(params.id).id);
      return reply.code(204).send();
    },
  );

  app.post<WithQuery<typeof validateQuery>>(
    '/api/validate',
    operation(
      'validateExperiment',
      'Check an experiment',
      one('ValidationReport', 'What was understood.'),
      { body, query: validateQuery },
    ),
    async (request, reply) => {
      const { nodes, simulate } = request.query;
      const maybeYield = yielderFor(reply);
      const submission = await submissionOf(request);
      const planned = await queue.check(submission, engineOf(simulate), maybeYield);
      const report = nodes ? await queue.askNodes(planned) : validationReportOf(planned);
      return { ...report, warnings: [...submission.warnings, ...report.warnings] };
    },
  );

  app.post<WithQuery<typeof predictQuery>>(
    '/api/predict',
    operation(
      'predictExperiment',
      'Predict an experiment, and run nothing',
      one('Prediction', 'What theory expects.'),
      { body, query: predictQuery },
    ),
    async (request, reply) => {
      const { targetDb, nodes } = request.query;
      const maybeYield = yielderFor(reply);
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
        await queue.plan((await submissionOf(request)).input, maybeYield, false),
        targetDb,
        withAgents,
        maybeYield,
      );
    },
  );
}
